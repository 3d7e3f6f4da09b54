"""Finding the later note that changes an earlier one. Most outdated notes carry no mark."""

import datetime
import math
import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from daemon.features.recall.context import source
from daemon.features.recall.cues import SENTENCE_END
from daemon.features.recall.excerpt import body_chunks, sections
from daemon.features.recall.quantities import share_quantity
from daemon.features.recall.relevance import THRESHOLD, embedding_family, probability, with_leads
from daemon.features.recall.scope import Owner, Scope
from daemon.features.recall.successors import amendment, successor
from daemon.features.recall.word_match import WordWeights, passage_text
from daemon.features.recall.wording import wording_signals
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.models.embedder import Vector, unit
from indexers.vault.note import REJECTED, Chunk, Kind, Note

_COMPARED, _COMPARED_WHEN_ASKED = 8, 24  # passages
_SEARCHED, _SEARCHED_WITH_LIBRARY = 48, 400  # passages, of which some may not count
_RIVALS = 5
_WITH_LEAD = ("likeness", "asked_meaning", "shared_words")
_LIKELY, _LIKELY_WHEN_ASKED = 0.25, 0.1  # a needless guess costs less than an outdated answer
_LEAST_LIKENESS = 0.25
_LEAST_WORDS, _LEAST_WORDS_WHEN_ASKED, _LEAST_WORDS_WITH_QUANTITY = 0.9, 0.58, 0.3
_LEAST_FACT_WORDS = 0.1
_LONG_AGO = 365  # days
_NUMBER = re.compile(r"\d")


class LaterPassage(NamedTuple):
    note: Note
    chunk: Chunk
    chance: float  # that it changes the earlier one. It is 1 if a property or the graph says so.
    is_likely: bool = True  # enough to be given for its own sake

    @property
    def warning(self) -> str:
        """What is said with the earlier note."""
        return f"A later note may have changed this ({source(self.note, self.chunk.line)})."


class EmbeddedCue(NamedTuple):
    text: str
    vector: Vector


def later_passages(
    view: VaultView,
    scope: Scope,
    old: NoteChunk,
    question: EmbeddedCue | None,
    may_count: Callable[[Note, Chunk], bool],
) -> list[LaterPassage]:
    """The passages that could change `old`, the likeliest first.

    A question favours changes on its subject. `may_count` passes the passages to guess among.
    Without an embedding model, only stated successors are found.
    """
    if newest := successor(view, old.note):
        return [LaterPassage(newest, newest.chunks[0], 1)]
    if amending := amendment(view, old.note):
        body = body_chunks(amending) or amending.chunks
        return [LaterPassage(amending, (sections(body) or body)[0], _LIKELY)]
    model = change_model(view, question)
    least = _LIKELY_WHEN_ASKED if question else _LIKELY
    found = []
    for passage, signals in change_signals(view, scope, old, question, may_count):
        chance = min(probability(model, signals), 0.99)
        is_likely = chance >= least and _has_same_subject(signals, bool(question))
        found.append(LaterPassage(*passage, chance, is_likely))
    return sorted(found, key=lambda later: -later.chance)


def _has_same_subject(signals: dict[str, float], is_asked: bool) -> bool:
    """Where few notes are later, the best of them leads although it is about something else."""
    words = signals["words_in_old"]
    if is_asked and signals["same_quantity"] and words >= _LEAST_WORDS_WITH_QUANTITY:
        return True
    least_words = _LEAST_WORDS_WHEN_ASKED if is_asked else _LEAST_WORDS
    return signals["likeness"] >= _LEAST_LIKENESS and words >= least_words


def would_change(view: VaultView, statement: str, note: Note, passage: str, cosine: float) -> bool:
    """Whether a statement of today, with this cosine, would be taken to change a note's passage."""
    if not (cosine and view.model):
        return False
    shared = WordWeights(view).match(f"{note.title} {passage}", statement, note.language)
    signals = {
        **wording_signals(statement),
        "bias": 1,
        "likeness": float(view.model.calibration.scaled(np.array(cosine))),
        "shared_words": math.log1p(shared),
        "states_fact": True,
        "same_quantity": share_quantity(statement, passage),
    }
    return probability(f"contradiction, {embedding_family(view)}", signals) >= THRESHOLD


def change_model(view: VaultView, question: EmbeddedCue | None) -> str:
    return f"{'change when asked' if question else 'change'}, {embedding_family(view)}"


def change_signals(
    view: VaultView,
    scope: Scope,
    old: NoteChunk,
    question: EmbeddedCue | None,
    may_count: Callable[[Note, Chunk], bool],
) -> list[tuple[NoteChunk, dict[str, float]]]:
    lookup, (note, chunk) = view.lookup, old
    vector = lookup.vector(note, chunk)
    if vector is None or (question and len(question.vector) != len(vector)):
        return []
    subject = unit(vector + question.vector) if question else vector
    count = _SEARCHED_WITH_LIBRARY if question and scope.has_library else _SEARCHED
    closest = lookup.closest(subject, count, after=note.date)
    counting = (p for p in closest if not p.note.is_retired and may_count(*p))
    later = list(islice(counting, _COMPARED_WHEN_ASKED if question else _COMPARED))
    match, old_text = scope.word_weights.match, passage_text(note, chunk)
    fact = _fact_asked_about(scope, old, question.text) if question else chunk.text
    likenesses = lookup.closeness(later, vector)
    asked_meanings = lookup.closeness(later, question.vector) if question else [0] * len(later)
    durability, table = _durability_signals(old), []
    for passage, likeness, asked_meaning in zip(later, likenesses, asked_meanings, strict=True):
        new, text = passage.note, passage_text(*passage)
        signals = {
            **wording_signals(passage.chunk.text),
            **durability,
            "bias": 1,
            "likeness": likeness,
            "asked_meaning": asked_meaning,
            "shared_words": math.log1p(match(old_text, text, new.language)),
            "words_in_old": math.log1p(match(text, old_text, new.language)),
            "fact_words": math.log1p(match(fact, text, new.language)) if question else 0,
            "same_quantity": share_quantity(fact, passage.chunk.text),
            "numbers": bool(_NUMBER.search(fact) and _NUMBER.search(passage.chunk.text)),
            "this_project": scope.owner(*passage) is Owner.THIS_PROJECT,
            "other_affinity": scope.affinity(*passage).others if question else 0,
            "meeting": new.kind is Kind.MEETING,
            "states_fact": new.has_entries or new.kind is Kind.MEMORY,
            "entry": new.has_entries,
            # Among the many passages of a guide, one fits by chance.
            "passages": 0 if new.has_entries else math.log(len(new.chunks)),
            # Notes that are written close together add to each other.
            "time_between": math.log(7 + min(_days_between(note, new), _LONG_AGO)),
        }
        table.append(signals)
    return list(zip(later, with_leads(table, _WITH_LEAD, table, _RIVALS), strict=True))


def _durability_signals(old: NoteChunk) -> dict[str, float]:
    """A rule or a record of a day stays true for longer than an overview does."""
    note, wording = old.note, wording_signals(old.chunk.text)
    return {
        "old_entry": note.has_entries,
        "old_memory": note.kind is Kind.MEMORY,
        "old_overview": note.kind is Kind.PROJECT,
        "old_rejected": note.status == REJECTED,
        "old_forbids": wording["forbids"],
        "old_demands": wording["demands"],
    }


def _fact_asked_about(scope: Scope, old: NoteChunk, question: str) -> str:
    """A passage states several facts. It is all of them if the question has the words of none."""
    match = partial(scope.word_weights.match, question, language=old.note.language)
    fact = max(SENTENCE_END.split(old.chunk.text), key=match)
    return fact if match(fact) > _LEAST_FACT_WORDS else old.chunk.text


def _days_between(old: Note, new: Note) -> int:
    return (datetime.date.fromisoformat(new.date) - datetime.date.fromisoformat(old.date)).days
