"""`--mode deep`: a cross-encoder reads the best results again."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from indexers.index import Index
from indexers.search.ranking import in_order
from indexers.search.searching import Found, retire
from indexers.vault.chunks import embedded_text
from indexers.vault.language import detect_language

if TYPE_CHECKING:
    from indexers.models.reranker import Reranker

DEPTH = 12
WEIGHT = 0.2


def rerank(found: Found, index: Index, load: Callable[[], "Reranker"]) -> bool:
    """Returns False, and leaves the order alone, where the reranker does not know the language."""
    best = found.ranked[:DEPTH]
    if not best or not _is_english(found):
        return not best
    texts = [embedded_text(hit.note, hit.chunk) for hit in best]
    odds = load().scores(found.text, texts)
    for hit, value in zip(best, odds, strict=True):
        # Never below zero, so that those that were read again stay above the rest.
        hit.signals["reranker"] = WEIGHT * (value - min(odds))
        hit.score += hit.signals["reranker"]
    with index.lock:
        found.ranked = retire(in_order(best), index) + found.ranked[DEPTH:]
    return True


def _is_english(found: Found) -> bool:
    if any(hit.note.language not in ("english", "") for hit in found.ranked[:3]):
        return False
    if language := detect_language(found.text):
        return language == "english"
    # Too short to tell by its grammar. But do the English notes know its words?
    return found.text.isascii() and found.known_words >= 0.5
