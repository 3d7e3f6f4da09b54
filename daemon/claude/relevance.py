"""Whether a note bears on a prompt. Search always has a best result; the hook is often silent.

Three logistic models over ranking's signals. `docs/hooks.md` says what they were fitted to.
"""

import math

from indexers.search.searching import Found, Hit
from indexers.search.weights import HYBRID_ENGLISH

_ENGLISH = {
    "bias": -3.6,
    "passage_meaning": 9.8,
    "opening_meaning": 6.2,
    "coverage": 1.4,
    "word_pairs": 2.4,
    "closest_note": 7.4,
    "vault_meaning": 7.1,
    "known_words": 2.3,
    "vault_size": -0.89,
}
_MULTILINGUAL = {
    "bias": -3.9,
    "passage_meaning": 1.6,
    "opening_meaning": 6.5,
    "note_words": 1.8,
    "closest_note": 8.5,
    "known_words": 0.95,
    "vault_size": -0.6,
}
_KEYWORD = {"bias": -1.1, "note_words": 2.5, "known_words": 0.6, "vault_size": -0.32}


def relevance(found: Found, hit: Hit) -> float:
    """From 0 to 1. Above a half, a note is worth its place in the context."""
    is_english = found.weights is HYBRID_ENGLISH
    weights = _KEYWORD if found.mode == "keyword" else _ENGLISH if is_english else _MULTILINGUAL
    closest = max(other.signals.get("note_meaning", 0) for other in found.ranked)
    evidence = hit.signals | {
        "bias": 1,
        # That other notes are close tells that the subject is the vault's. It cannot make up for
        # this one being far.
        "closest_note": min(closest, hit.signals.get("note_meaning", 0) + 0.12),
        "vault_meaning": min(found.vault_meaning, hit.signals.get("passage_meaning", 0)),
        "known_words": found.known_words,
        # Among more passages, one is likelier to be close by chance.
        "vault_size": math.log(min(max(found.passages, 30), 50_000)),
    }
    return 1 / (1 + math.exp(-sum(weight * evidence[name] for name, weight in weights.items())))
