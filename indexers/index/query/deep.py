"""`--mode deep`: slower models read the best results again."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from indexers.index.index import Index
from indexers.index.query.search import (
    Hit,
    SearchOutcome,
    demote_images,
    demote_journal,
    demote_outdated,
)
from indexers.search.ranking import in_order
from indexers.search.short_notes import lift_short_notes
from indexers.vault.chunks import embedded_text
from indexers.vault.language import detect_language

if TYPE_CHECKING:
    from indexers.models.reranker import Reranker

DEPTH = 20
_ODDS, _MEANING, _DESCRIPTION = 1.4, 20.0, 10.0  # weights
_ODDS_ALONE = 0.6  # with no second embedding model
_DATE = 6.0  # added to hybrid's weight, so that a date keeps its say beside these
_MIN_USEFUL_ODDS = -5  # in log-odds. Below it, the cross-encoder's order says little.


def rerank(found: SearchOutcome, index: Index, load: Callable[[], "Reranker"]) -> bool:
    """Returns False, and leaves the order alone, where the reranker does not know the language."""
    best = found.ranked[:DEPTH]
    if not best or not _is_english(found):
        return not best
    reranker = load()
    meanings = _meanings(reranker, found.text, best)
    answers = _read_passages(reranker, found.text, best)
    odds_weight = _ODDS if any(meanings) else _ODDS_ALONE
    for hit, meaning, answer in zip(best, meanings, answers, strict=True):
        # No part is below zero, so reading a note again never lowers it.
        date = _DATE * hit.signals.get("date", 0)
        hit.signals["reranker"] = odds_weight * answer + meaning - min(meanings) + date
    for hit in found.ranked:  # the rules below are applied afresh, to the new sums
        if "short_note" in hit.signals:
            hit.signals["short_note"] = 0
        hit.score = sum(found.weights.get(name, 0) * value for name, value in hit.signals.items())
    with index.lock:
        model = next((vectors.model for vectors in index.search.vectors), None)
        ranked = demote_images(demote_journal(in_order(found.ranked), found.passages, model))
        found.ranked = demote_outdated(lift_short_notes(ranked), index)
    return True


def _meanings(reranker: "Reranker", query: str, hits: list[Hit]) -> list[float]:
    """A description says what a note is about, without the boilerplate that blurs a passage."""
    passages = [embedded_text(hit.note, hit.chunks[0]) for hit in hits]
    descriptions = [f"{hit.note.title}\n{hit.note.description}" for hit in hits]
    cosines = reranker.cosines(query, passages + descriptions)
    return [
        _MEANING * max(passage, description) + _DESCRIPTION * description
        for passage, description in zip(cosines[: len(hits)], cosines[len(hits) :], strict=True)
    ]


def _read_passages(reranker: "Reranker", query: str, hits: list[Hit]) -> list[float]:
    """Puts each hit's best passage first, and returns how well that one answers, from 0 up."""
    texts = [embedded_text(hit.note, chunk) for hit in hits for chunk in hit.chunks]
    odds, answers = iter(reranker.odds(query, texts)), []
    for hit in hits:
        read = sorted(zip(hit.chunks, odds, strict=False), key=lambda pair: -pair[1])
        hit.chunks = [chunk for chunk, _ in read]
        answers.append(math.log1p(math.exp(read[0][1] - _MIN_USEFUL_ODDS)))
    return answers


def _is_english(found: SearchOutcome) -> bool:
    if any(hit.note.language not in ("english", "") for hit in found.ranked[:3]):
        return False
    if language := detect_language(found.text):
        return language == "english"
    # Too short to tell by its grammar. But do the English notes know its words?
    return found.text.isascii() and found.known_words >= 0.5
