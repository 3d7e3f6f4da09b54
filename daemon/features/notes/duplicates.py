"""Finding notes that already say what a new memory says, or that say otherwise."""

import re
from collections.abc import Set
from operator import ne
from typing import Literal, NamedTuple

from daemon.features.notes.claims import content_words, has_other_value, weekdays
from daemon.features.recall.changes import would_change
from daemon.features.recall.cues import SENTENCE_END
from indexers.index.projects import Projects
from indexers.index.query.search import Hit
from indexers.index.view import VaultView
from indexers.models.embedder import unit
from indexers.search.terms import words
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
_HARD_WRAP = re.compile(r"(?<=[^\n]{60})\n[ \t]*(?=[^\W\d])")

Relation = Literal["repeats", "contradicts"]


class NearDuplicate(NamedTuple):
    note: Note
    passage: str
    similarity: float
    relation: Relation  # a guess: no model here can read two statements for their sense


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
        passage = max(_passages(hit), key=lambda other: (overlap(own, _words(other, new)), other))
        shared, cosine = _closeness(view, new, text, note, passage)
        is_alike = _is_alike(shared, cosine)
        are_short = _is_short(new) and _is_short(note)
        if is_other := are_short and has_other_value(text, body_text(note), new.language):
            passage = body_text(note)
        if is_alike or is_other or would_change(view, text, note, passage, cosine):
            adds_nothing = own <= _words(passage, new)
            is_same = (is_alike or adds_nothing) and not (is_other or _differ(text, passage))
            similarity = round(min(1, max(shared, cosine)), 2)
            relation: Relation = "repeats" if is_same else "contradicts"
            found.append(NearDuplicate(note, passage, similarity, relation))
    return sorted(found, key=lambda one: -one.similarity)[:_SHOWN]


def _passages(hit: Hit) -> set[str]:
    """The note, its best passages, and each of their lines and sentences."""
    best = {_HARD_WRAP.sub(" ", chunk.text) for chunk in (hit.chunks[0], hit.chunk)}
    lines = {line for text in best for line in text.split("\n")}
    sentences = {sentence for line in lines for sentence in SENTENCE_END.split(line)}
    return {body_text(hit.note)} | best | lines | sentences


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


def _is_short(note: Note) -> bool:
    return not note.has_entries and len(body_text(note)) <= _SHORT_CHARS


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
    return content_words(text, note.language)


def overlap(first: Set[object], second: Set[object]) -> float:
    return len(first & second) / max(1, len(first | second))
