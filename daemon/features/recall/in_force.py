"""The statements that still bind a project, wherever they were written down.

People seldom update a runbook. They write "we deploy with Argo now" in that day's note, or "never
cache the seat count" at the end of an incident, and often do not name the project. A prompt that
runs into such a rule seldom shares a word with it, so the brief carries the likeliest ones.
"""

import heapq
import math
import re
from collections.abc import Callable, Iterator
from itertools import compress, islice, pairwise
from typing import NamedTuple

import numpy as np

from daemon.features.recall.excerpt import body_chunks, is_properties
from daemon.features.recall.quantities import quantities
from daemon.features.recall.relevance import THRESHOLD, embedding_family, probability
from daemon.features.recall.scope import Owner, Scope, has_globs
from daemon.features.recall.vocabulary import Affinity
from daemon.features.recall.wording import wording_signals
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.vault.kinds import DECISION_HEADINGS
from indexers.vault.names import name_key
from indexers.vault.note import UNDECIDED, Chunk, Kind, Note

_MAX_PASSAGES = 300  # of the project's notes, and as many again of the latest other notes
_MAX_NOTE_PASSAGES = 20
_MIN_CHARS, _MAX_CHARS = 25, 300  # of a sentence
_WHOLE_ENTRY_CHARS = 160
_NEARLY_AS_GOOD = 0.4  # a passage's other sentences come along from this share of the best's worth
_SAME_SUBJECT = 0.28  # a cosine
_BINDING = ("forbids", "demands", "announces")
_GUIDE_CHARS = 2500  # a longer note explains something, and its sentences do not stand alone
# A list stays with the line that announces it, and a hard-wrapped sentence stays whole.
_STATEMENT_END = re.compile(r"(?<=[.!?])(?:\s+(?=[^\sa-z])|\n)|\n\s*\n|(?<!:)\n(?=[-*>] |\d+\. )")
# Commands, tables, tasks and questions.
_NO_STATEMENT = re.compile(r"^\$ | # |\|.*\||^- \[.\]|\?$|:\n(?![-*] )")
_REFERS_BACK = re.compile(r"(?:That|This|These|Those|It|They|One|So|But|Then|Otherwise)\b")


class BindingText(NamedTuple):
    note: Note
    chunk: Chunk
    text: str  # the whole passage, or some of its sentences


def statements_in_force(
    view: VaultView, scope: Scope, may_count: Callable[[Note, Chunk], bool]
) -> list[BindingText]:
    """Those that are likeliest to be needed, for the room that they take, come first."""
    model = f"in force, {embedding_family(view)}"
    found = []
    for note, chunk, sentences in sentence_signals(view, scope, may_count):
        chances = {text: probability(model, signals) for text, signals in sentences.items()}
        # Odds, since a probability is near its ceiling for all that pass the threshold.
        odds = {text: p / (1.001 - p) for text, p in chances.items() if p >= THRESHOLD}
        best = max((value / len(text) for text, value in odds.items()), default=0)
        kept = [text for text, value in odds.items() if value / len(text) >= _NEARLY_AS_GOOD * best]
        if kept:
            text = _joined(_sentences(note, chunk), kept)
            worth = sum(map(odds.__getitem__, kept)) / (len(text) + len(note.path))
            found.append((worth, BindingText(note, chunk, text)))
    return [statement for _, statement in sorted(found, key=lambda pair: -pair[0])]


def sentence_signals(
    view: VaultView, scope: Scope, may_count: Callable[[Note, Chunk], bool]
) -> Iterator[tuple[Note, Chunk, dict[str, dict[str, float]]]]:
    """Each passage that could hold such a statement, with the signals of each of its sentences."""
    for note, chunk in _own_passages(view, scope, may_count):
        sentences = _sentences(note, chunk)
        is_own = scope.owner(note, chunk) is Owner.THIS_PROJECT
        others = len(sentences) * (1 if note.has_entries else len(note.chunks))
        affinity = Affinity(0, 0) if is_own else scope.affinity(note, chunk)
        shared = {
            "bias": 1,
            "own_affinity": affinity.own,
            "other_affinity": affinity.others,
            "whole_entry": note.has_entries and len(sentences) == 1,
            "sentences": math.log(others or 1),
        }
        found: dict[str, dict[str, float]] = {}
        for text in sentences:
            wording = wording_signals(text)
            is_private = wording["narrates"] and note.kind is Kind.DAILY and not is_own
            is_statement = not (wording["doubts"] or is_private or _NO_STATEMENT.search(text))
            # Unlike an entry, a note is mostly description, such as an error and its fix.
            may_bind = note.has_entries or any(wording[name] for name in _BINDING)
            if is_statement and may_bind and _MIN_CHARS <= len(text) <= _MAX_CHARS:
                found[text] = {
                    **shared,
                    **wording,
                    "entry_announces": note.has_entries and wording["announces"],
                    "entry_changes": wording["change_words"] if note.has_entries else 0,
                    "quantity": bool(quantities(text)),
                    # A passage opens with what happened, and ends with what follows from it.
                    "opening": len(sentences) > 1 and text == sentences[0],
                    "length": math.log(len(text)),
                }
        yield note, chunk, found


def _own_passages(
    view: VaultView, scope: Scope, may_count: Callable[[Note, Chunk], bool]
) -> list[NoteChunk]:
    """Those that seem the project's, and the entries that take up the subject of one of them.

    "We push to the live branch now" names no project and no file, but is close to the runbook.
    """
    own, entries = [], []
    for passage in _latest_passages(view, scope, may_count):
        if scope.seems_own(*passage):
            own.append(passage)
        elif passage.note.has_entries and scope.may_be_own(*passage):
            entries.append(passage)
    subjects = [passage for passage in own if not passage.note.has_entries]
    if not (view.model and subjects and entries):
        return own
    cosines = view.lookup.vectors(entries) @ view.lookup.vectors(subjects).T
    is_later = np.array([[new.note.date > old.note.date for old in subjects] for new in entries])
    is_close = view.model.calibration.scaled(cosines) > _SAME_SUBJECT
    return [*own, *compress(entries, (is_close & is_later).any(axis=1))]


def _latest_passages(
    view: VaultView, scope: Scope, may_count: Callable[[Note, Chunk], bool]
) -> Iterator[NoteChunk]:
    def latest(notes: Iterator[Note]) -> Iterator[NoteChunk]:
        passages = (
            NoteChunk(note, chunk)
            for note in heapq.nlargest(_MAX_PASSAGES, notes, lambda n: (n.date, n.path))
            if _may_bind(note, scope)
            for chunk in _binding_chunks(note)[:_MAX_NOTE_PASSAGES]
            if not is_properties(note, chunk) and may_count(note, chunk)
        )
        return islice(passages, _MAX_PASSAGES)

    if scope.members:
        yield from latest(filter(None, map(view.note, scope.members)))
        yield from latest(n for n in scope.outside_libraries if n.path not in scope.members)


def _binding_chunks(note: Note) -> list[Chunk]:
    """A decision's context says what held before it, and its consequences what was expected."""
    body = body_chunks(note)
    if note.kind is not Kind.DECISION:
        return body
    return [c for c in body if not DECISION_HEADINGS.isdisjoint(map(name_key, c.headings))] or body


def _may_bind(note: Note, scope: Scope) -> bool:
    """Claude can read a repository's own documentation, apart from finding what was decided."""
    if note.is_retired or note.status in UNDECIDED or has_globs(note):
        return False
    if note.has_entries:
        return True
    is_documentation = scope.holds_vault and note.kind is Kind.NOTE
    return not is_documentation and sum(len(chunk.text) for chunk in note.chunks) <= _GUIDE_CHARS


def _sentences(note: Note, chunk: Chunk) -> list[str]:
    if note.has_entries and len(chunk.text) <= _WHOLE_ENTRY_CHARS:
        return [chunk.text]
    return [text for part in _STATEMENT_END.split(chunk.text) if (text := part.strip())]


def _joined(sentences: list[str], kept: list[str]) -> str:
    """With any sentence that a kept one refers back to. `…` marks what is left out."""
    pairs = pairwise([*sentences, ""])
    parts = (s if s in kept or (n in kept and _REFERS_BACK.match(n)) else "…" for s, n in pairs)
    return re.sub("(?:… )+…", "…", " ".join(parts))
