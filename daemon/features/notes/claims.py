"""Telling that two short statements give one subject different values."""

import re
from collections.abc import Iterator, Set
from itertools import product
from typing import NamedTuple

from indexers.search.query import parse_query
from indexers.search.terms import words
from indexers.vault.date_words import MONTHS, is_weekday

_CLAUSE_END = re.compile(r"[.!?;]\s|,?\s(?:because|since|so|but)\s|,\sand\s")
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 2)} | {
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "noon": "12",
}
_QUANTITY = re.compile(
    rf"""(?P<at>\bat\ )?\b(?P<number>\d+(?:[.,:]\d+)*|(?:{"|".join(_NUMBERS)})\b)
    (?:\ ?[ap]m\b|[ -]?(?P<unit>second|minute|hour|day|week|month|year)s?\b)?""",
    re.VERBOSE,
)
_NAME = re.compile(r"\b(on|in|to|with|is|through|uses?) ([A-Z]\w+(?: [A-Z]\w+)*)")
# These say nothing of a statement's subject.
_LIGHT_WORDS = """now always usually every happen take place go run held hold use set done start
    moved changed keep kept instead onwards morning afternoon evening utc"""


class _Claim(NamedTuple):
    subject: set[object]  # stemmed words
    values: set[tuple[str, str]]  # each with its kind: ("weekday", "friday")


def has_other_value(new: str, old: str, language: str) -> bool:
    """Whether they give one subject different values of the same kind.

    "Deploys happen on Mondays" and "We now deploy on Fridays" have few words in common, since the
    value is most of what they say. So the values are set aside, and what is left is compared.
    """
    own, others = (
        [claim for clause in _CLAUSE_END.split(whole) for claim in _claims(clause, language)]
        for whole in (new, old)
    )
    # A value that the other memory states anywhere is no news: "Tuesdays, and never Fridays".
    stated, known = (set().union(*(c.values for c in claims)) for claims in (own, others))
    return any(
        _is_same_subject(first.subject, second.subject)
        and {kind for kind, _ in first.values - known} & {k for k, _ in second.values - stated}
        for first, second in product(own, others)
    )


def _claims(clause: str, language: str) -> Iterator[_Claim]:
    """A name can be the subject, as in "we run on Node 22", or the value: "CI runs on Jenkins"."""
    yield (whole := _claim(clause, language))
    if not whole.values and (name := _NAME.search(clause)):
        rest = _claim(clause.replace(name[0], " "), language)
        yield _Claim(rest.subject, {(f"name after {name[1]}", name[2].lower())})


def _claim(sentence: str, language: str) -> _Claim:
    values, rest = set(), []
    sentence = sentence.lower()
    for found in _QUANTITY.finditer(sentence):
        number, unit = found["number"], found["unit"] or ""
        kind = "duration" if unit else "number"
        if found["at"] or ":" in number:
            kind = "time"
        values.add((kind, f"{_NUMBERS.get(number, number.removesuffix(':00'))} {unit}"))
    for word in words(_QUANTITY.sub(" ", sentence)):
        if days := weekdays([word]):
            values.add(("weekday", days.pop()))
        elif word in MONTHS and word != "may":
            values.add(("month", word))
        else:
            rest.append(word)
    return _Claim(
        content_words(" ".join(rest), language) - content_words(_LIGHT_WORDS, language), values
    )


def _is_same_subject(first: Set[object], second: Set[object]) -> bool:
    """If each has a word of its own, they may be "staging deploys" and "production deploys"."""
    fewer, more = sorted((first, second), key=len)
    return bool(fewer) and fewer <= more and len(more) <= 2 * len(fewer) + 1


def weekdays(text: list[str]) -> set[str]:
    """Returns the weekdays among these words. Abbreviations such as "we" and "so" do not count."""
    named = (word for word in text if is_weekday(word) or is_weekday(word.removesuffix("s")))
    return {word.removesuffix("s") for word in named if len(word) > 4}


def content_words(text: str, language: str) -> set[object]:
    """Returns the words, stemmed and without stop words."""
    return set(parse_query(text, filter(None, [language]), phrases=False).words.values())
