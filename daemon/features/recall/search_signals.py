"""The evidence that one search gives for each of its hits, without the conversation."""

import math
import re
from collections.abc import Iterator

from daemon.features.recall.cues import Search
from daemon.features.recall.scope import Owner, Scope
from indexers.index.query.search import Hit, SearchOutcome
from indexers.search.terms import words

RIVALS = 8  # notes
_BEST = 4
_QUESTION = re.compile(
    r"[?？吗么何哪]|\b(?:(?:how|what|where|who)s?|which|why|when|como|qual|quais|onde|quem|quando)\b"
    r"|(?:^|[.,!] )(?:(?:is|are) there|(?:do|did|didn['’]?t|have|can|should) (?:we|i))\b",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\W*(?:(?:ok|and|then|now|please|can you|just|also)\W+)*"
    r"(?:[a-z]+(?:\(.{1,40}\))?!?: |(?:add|fix"
    r"|update|remove|rename|refactor|bump|revert|merge|implement|improve|move|use|make|write|create"
    r"|delete|replace|run|clean|split|handle|prevent|allow|support|test|release|commit|change|set"
    r"|drop|build|extract|simplify|migrate|upgrade|enable|disable|avoid|ensure|skip)(?:e?[ds])?\b)",
    re.IGNORECASE,
)


def search_signals(
    found: SearchOutcome, hits: list[Hit], search: Search, scope: Scope, error: str
) -> Iterator[dict[str, float]]:
    """`hits` are those of `found` that may be given."""
    shared, triples = _shared_signals(found, search, scope), _triples(error or found.text)
    # How far a note stands out from the next best sets the bar by the vault itself. In a vault of
    # a few notes, the missing ones count as unrelated.
    usual = sum(hit.score for hit in hits[:RIVALS]) / RIVALS
    shared["best_meaning"] = sum(h.signals.get("passage_meaning", 0) for h in hits[:_BEST]) / _BEST
    for hit in hits:
        note, chunk = hit.note, hit.chunks[0]
        is_own = scope.owner(note, chunk) is Owner.THIS_PROJECT
        signals = shared | hit.signals
        signals |= {
            "lead": hit.score - usual,
            "behind_best": hits[0].score - hit.score,
            "quoted": math.log1p(len(triples & _triples(chunk.text))),
            "this_project": is_own,
            "library": 0 if is_own else scope.library_size(note),
        }
        if found.topic:  # that other passages are close cannot make up for this one being far
            signals["closest_passages"] = min(
                signals["closest_passages"], signals["passage_meaning"]
            )
        yield signals


def _shared_signals(found: SearchOutcome, search: Search, scope: Scope) -> dict[str, float]:
    is_question = search.kind == "prompt" and bool(_QUESTION.search(found.text))
    # A question may be for the vault. A task is about the code, whatever words it uses.
    is_at_work = scope.is_repository or search.kind != "prompt" or bool(_ORDER.match(found.text))
    return {
        "bias": 1,
        "error": search.kind == "error",
        "question": is_question,
        "task": is_at_work and not is_question,
        "known_words": found.known_words,
        # Among more passages, one is likelier to be close by chance.
        "vault_size": math.log(min(max(found.passages, 30), 50_000)),
        **(found.topic._asdict() if found.topic else {}),
    }


def _triples(text: str) -> set[tuple[str, ...]]:
    """Each three words in a row. Numbers and ids differ each time that an error recurs."""
    kept = [word for word in words(text) if word.isalpha()]
    return set(zip(kept, kept[1:], kept[2:], strict=False))
