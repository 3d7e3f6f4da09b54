"""Finding notes that already say what a new memory says, or that say otherwise."""

import re
from collections.abc import Iterator, Set
from itertools import product
from operator import ne
from typing import Literal, NamedTuple

from daemon.features.recall.changes import would_change
from indexers.index.projects import Projects
from indexers.index.query.search import Hit
from indexers.index.view import VaultView
from indexers.models.embedder import unit
from indexers.search.query import parse_query
from indexers.search.terms import words
from indexers.vault.date_words import MONTHS, is_weekday
from indexers.vault.note import Kind, Note
from indexers.vault.paths import is_note_path
from indexers.vault.projects import are_different_projects

# Either most words are shared, or some are and the meaning is close. Some models put all texts
# close together, so meaning alone does not count.
MOST_WORDS, SOME_WORDS, COSINE = 0.6, 0.15, 0.75
_CANDIDATES, _SHOWN = 8, 3
_COMPARED_CHARS = 1000
_VALUE = re.compile(r"\d+|\b(?:no|not|never|instead|não|nunca)\b|n['’]t\b", re.IGNORECASE)
_SHORT_CHARS = 300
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

Relation = Literal["repeats", "contradicts"]


class NearDuplicate(NamedTuple):
    note: Note
    passage: str
    similarity: float
    relation: Relation  # a guess: no model here can read two statements for their sense


class _Claim(NamedTuple):
    subject: set[object]  # stemmed words
    values: set[tuple[str, str]]  # each with its kind: ("weekday", "friday")


def near_duplicates(view: VaultView, new: Note) -> list[NearDuplicate]:
    """Returns the notes that repeat or contradict `new`, the closest first.

    Retired notes and other projects' notes do not count. Search only proposes candidates: its
    vectors include titles and properties, in which all memories are alike, so the bare passages are
    compared.
    """
    text = body_text(new)
    hits = view.search_passage(text, new, _CANDIDATES)
    own = _words(text, new)
    found = []
    for hit in (hit for hit in hits if _may_repeat(new, hit, view.projects())):
        note = hit.note
        passages = {body_text(note), hit.chunk.text, *hit.chunk.text.split("\n")}
        passage = max(passages, key=lambda other: (overlap(own, _words(other, new)), other))
        shared, cosine = _closeness(view, new, text, note, passage)
        is_alike = _is_alike(shared, cosine)
        if has_other_value := _has_other_value(new, text, note):
            passage = body_text(note)
        if is_alike or has_other_value or would_change(view, text, note, passage, cosine):
            is_same = is_alike and not (has_other_value or _differ(text, passage))
            similarity = round(min(1, max(shared, cosine)), 2)
            relation: Relation = "repeats" if is_same else "contradicts"
            found.append(NearDuplicate(note, passage, similarity, relation))
    return sorted(found, key=lambda one: -one.similarity)[:_SHOWN]


def are_alike(view: VaultView, first: Note, second: Note) -> bool:
    return _is_alike(*_closeness(view, first, body_text(first), second, body_text(second)))


def _closeness(
    view: VaultView, note: Note, text: str, other: Note, other_text: str
) -> tuple[float, float]:
    """Returns the share of their words that two texts have in common, and their cosine."""
    if not (shared := overlap(_words(text, note), _words(other_text, note))):
        return 0, 0
    first, second = view.embed_passage(text, note), view.embed_passage(other_text, other)
    return shared, 0 if first is None or second is None else float(unit(first) @ unit(second))


def _is_alike(shared: float, cosine: float) -> bool:
    return shared >= MOST_WORDS or (shared >= SOME_WORDS and cosine >= COSINE)


def _differ(new: str, old: str) -> bool:
    """Whether a number, a weekday, a negation or a single word differs."""
    values = [{"not" if v[-1].isalpha() else v for v in _VALUE.findall(t)} for t in (new, old)]
    own, others = words(new), words(old)
    for found, text in zip(values, (own, others), strict=True):  # "we" is no Wednesday
        found.update(weekdays(text))
    is_swapped = len(own) == len(others) and sum(map(ne, own, others)) == 1
    return values[0] != values[1] or is_swapped


def _has_other_value(new: Note, text: str, old: Note) -> bool:
    """Whether two short memories give one subject different values of the same kind.

    "Deploys happen on Mondays" and "We now deploy on Fridays" have few words in common, since the
    value is most of what they say. So the values are set aside, and what is left is compared.
    """
    if not (_is_short(new) and _is_short(old)):
        return False
    own, others = (
        [claim for clause in _CLAUSE_END.split(whole) for claim in _claims(clause, new)]
        for whole in (text, body_text(old))
    )
    # A value that the other memory states anywhere is no news: "Tuesdays, and never Fridays".
    stated, known = (set().union(*(c.values for c in claims)) for claims in (own, others))
    return any(
        _is_same_subject(first.subject, second.subject)
        and {kind for kind, _ in first.values - known} & {k for k, _ in second.values - stated}
        for first, second in product(own, others)
    )


def _is_short(note: Note) -> bool:
    return not note.has_entries and len(body_text(note)) <= _SHORT_CHARS


def _claims(clause: str, note: Note) -> Iterator[_Claim]:
    """A name can be the subject, as in "we run on Node 22", or the value: "CI runs on Jenkins"."""
    yield (whole := _claim(clause, note))
    if not whole.values and (name := _NAME.search(clause)):
        rest = _claim(clause.replace(name[0], " "), note)
        yield _Claim(rest.subject, {(f"name after {name[1]}", name[2].lower())})


def _claim(sentence: str, note: Note) -> _Claim:
    values, rest = set(), []
    sentence = sentence.lower()
    for found in _QUANTITY.finditer(sentence):
        number, unit_ = found["number"], found["unit"] or ""
        kind = "time" if found["at"] or ":" in number else "duration" if unit_ else "number"
        values.add((kind, f"{_NUMBERS.get(number, number.removesuffix(':00'))} {unit_}"))
    for word in words(_QUANTITY.sub(" ", sentence)):
        if days := weekdays([word]):
            values.add(("weekday", days.pop()))
        elif word in MONTHS and word != "may":
            values.add(("month", word))
        else:
            rest.append(word)
    return _Claim(_words(" ".join(rest), note) - _words(_LIGHT_WORDS, note), values)


def _is_same_subject(first: Set[object], second: Set[object]) -> bool:
    """If each has a word of its own, they may be "staging deploys" and "production deploys"."""
    fewer, more = sorted((first, second), key=len)
    return bool(fewer) and fewer <= more and len(more) <= 2 * len(fewer) + 1


def weekdays(text: list[str]) -> set[str]:
    """Returns the weekdays among these words. Abbreviations such as "we" and "so" do not count."""
    named = (word for word in text if is_weekday(word) or is_weekday(word.removesuffix("s")))
    return {word.removesuffix("s") for word in named if len(word) > 4}


def body_text(note: Note) -> str:
    """Returns the start of the note, without the chunk that long properties make."""
    chunks = (chunk for chunk in note.chunks[:20] if chunk.line > 1 or not note.properties)
    return " ".join(chunk.text for chunk in chunks)[:_COMPARED_CHARS]


def _may_repeat(new: Note, hit: Hit, projects: Projects) -> bool:
    other = hit.note
    is_other_project = are_different_projects(projects.of(new), projects.of(other, hit.chunk))
    is_current = (
        is_note_path(other.path) and not other.is_retired and other.kind is not Kind.TEMPLATE
    )
    return is_current and other.path != new.path and not is_other_project


def _words(text: str, note: Note) -> set[object]:
    """Returns the words, stemmed and without stop words."""
    return set(parse_query(text, filter(None, [note.language]), phrases=False).words.values())


def overlap(first: Set[object], second: Set[object]) -> float:
    return len(first & second) / max(1, len(first | second))
