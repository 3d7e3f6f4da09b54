"""Whether a note bears on a prompt. Search always has a best result; the hook is often silent."""

import math
from dataclasses import dataclass

from indexers.search.searching import Found, Hit
from indexers.search.weights import HYBRID_ENGLISH


@dataclass
class Gate:
    """A logistic model. `docs/hooks.md` says what it was fitted to."""

    bias: float
    weights: dict[str, float]


ENGLISH = Gate(-6, {"passage_meaning": 14, "known_words": 4, "vault_size": -0.5})
MULTILINGUAL = Gate(-6, {"passage_meaning": 14, "known_words": 4, "vault_size": -0.5})
KEYWORD = Gate(-4, {"coverage": 6})


def evidence(found: Found, hit: Hit) -> dict[str, float]:
    return hit.signals | {
        "known_words": found.known_words,
        "prompt_length": math.log(len(found.query.words) or 1),
        # Among more passages, one is likelier to be close by chance.
        "vault_size": math.log(min(max(found.passages, 30), 50_000)),
    }


def relevance(found: Found, hit: Hit) -> float:
    """From 0 to 1. Above a half, a note is worth its place in the context."""
    gate = (
        KEYWORD
        if found.mode == "keyword"
        else ENGLISH
        if found.weights is HYBRID_ENGLISH
        else MULTILINGUAL
    )
    facts = evidence(found, hit)
    odds = gate.bias + sum(weight * facts.get(name, 0) for name, weight in gate.weights.items())
    return 1 / (1 + math.exp(-max(odds, -50)))
