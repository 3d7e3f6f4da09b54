"""The kinds of value that a text states, such as a duration or a time of day.

A change is often told in other words than the fact that it changes, but with a value of the same
kind: "the trial is 30 days", and later "the evaluation goes down to three weeks".
"""

import re
from functools import lru_cache

_NUMBER = r"(?:\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty)) ?"
_KINDS = {
    "time of day": r"\d[:h]\d\d\b|\d ?[ap]m\b",
    "weekday": r"(?:mon|tues|wednes|thurs|fri)day",
    "short duration": rf"{_NUMBER}(?:m?s\b|se[ckg]|min)",
    "long duration": rf"{_NUMBER}(?:[hd]\b|hour|day|week|month|year|hora|dia|semana|stunde|tag)",
    "percentage": r"\d ?%|per ?cent",
    "size": r"\d ?[kmgt]i?b\b",
    "price": r"[$€£] ?\d|\d ?(?:€|eur|usd)",
    "version": r"\d\.\d",
    "address": r"\w\.\w+\.[a-z]{2}|\w@\w",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_UNIT = re.compile(r"\d ?([^\W\d]{2,})")


@lru_cache(maxsize=2048)
def quantities(text: str) -> frozenset[str]:
    lowered = text.lower()
    return frozenset(kind for kind, pattern in _PATTERNS.items() if pattern.search(lowered))


def share_quantity(first: str, second: str) -> bool:
    """Whether both have a value of one kind, or count the same thing, such as seats."""
    return bool(quantities(first) & quantities(second) or _units(first) & _units(second))


def _units(text: str) -> set[str]:
    return {unit.removesuffix("s") for unit in _UNIT.findall(text.lower())}
