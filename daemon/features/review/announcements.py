"""The passages that announce a change, each with the earlier passages that are closest to it."""

import heapq
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from indexers.base.patterns import lazy_pattern
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.models.embedder import Vector
from indexers.vault.note import Kind, Note

# One match must be worth following up, so common words such as "new" are not among these.
ANNOUNCEMENT = lazy_pattern(
    r"\b(?:(?<!for )(?<!not )(?<!right )now|no longer|no more|any ?more|instead of"
    r"|from (?:today|here|next)|as of|agreed|decided"
    r"|(?:mov|switch|migrat|chang)(?:ed|ing|es?) (?:\S+ ){0,6}?(?:to|from|off)"
    r"|(?:raised|lowered|increased|reduced|bumped|renamed|upgraded) (?:\S+ ){0,6}?to"
    r"|replac(?:ed|es|ing)|supersedes|takes? over|dead|gone|retired|dropped|removed|terminated"
    r"|decommissioned|turned off|shut down|deprecated|stopp?(?:ed|s) \w+ing|used to"
    r"|agora|já não|não mais|em vez|passa\w* (?:a|para)|a partir|mud[ao]\w*|troc[ao]\w*"
    r"|deixa\w* de|decidi\w+)\b",
    re.IGNORECASE,
)
_DATED_NAME = lazy_pattern(r"\d{4}-\d\d")
_MIN_COSINE = 0.15
_SHORT_NOTE = 4  # passages
# These keep the time linear in the size of the vault, and the memory constant.
_NEWEST_CHANGES, _BATCH, _CLOSEST_PASSAGES, _CLOSEST_NOTES = 1000, 2000, 20, 8
_SMALL_VAULT = 30  # passages. The mean of fewer says little of what all of them have in common.

Neighbours = list[tuple[float, NoteChunk]]  # with their cosines: one a note, the closest first


def is_log(note: Note) -> bool:
    """A daily or meeting note says what happened on its day, so nothing outdates it."""
    return note.has_entries or bool(_DATED_NAME.search(note.stem))


def announcements(view: VaultView, notes: list[Note]) -> Iterator[tuple[NoteChunk, Neighbours]]:
    changes = list(islice(_newest_changes(view, notes), _NEWEST_CHANGES))
    last_day = changes[0].note.date if changes else ""
    older = (note for note in notes if note.date < last_day and not is_log(note))
    earlier = [NoteChunk(note, chunk) for note in older for chunk in note.chunks]
    if not (earlier and view.model):
        return
    # With the mean left in, all the notes in one language or from one template would be close.
    passages = [NoteChunk(note, chunk) for note in notes for chunk in note.chunks]
    sample = view.lookup.vectors(passages[:: len(passages) // _BATCH + 1])
    mean = sample.sum(axis=0) / (len(sample) + _SMALL_VAULT)
    new, new_days = _centred(view, changes, mean), _days(changes)
    close: list[list[tuple[float, int]]] = [[] for _ in changes]
    for start in range(0, len(earlier), _BATCH):
        batch = earlier[start : start + _BATCH]
        cosines = (new @ _centred(view, batch, mean).T) * (_days(batch) < new_days[:, None])
        for found, row in zip(close, cosines, strict=True):
            best = np.argpartition(-row, min(_CLOSEST_PASSAGES, len(row) - 1))[:_CLOSEST_PASSAGES]
            best = best[row[best] > _MIN_COSINE]
            more = zip(row[best].tolist(), (best + start).tolist(), strict=True)
            found[:] = heapq.nlargest(_CLOSEST_PASSAGES, (*found, *more))
    for change, found in zip(changes, close, strict=True):
        by_note: dict[str, tuple[float, NoteChunk]] = {}
        for cosine, number in found:
            by_note.setdefault(earlier[number].note.path, (cosine, earlier[number]))
        if by_note:
            yield change, list(by_note.values())[:_CLOSEST_NOTES]


def _newest_changes(view: VaultView, notes: list[Note]) -> Iterator[NoteChunk]:
    """Outside projects, a plain note that is long or undated is taken for an article."""
    projects = view.projects()
    for note in sorted(notes, key=lambda note: note.date, reverse=True):
        is_short_dated_note = (note.dated or is_log(note)) and len(note.chunks) <= _SHORT_NOTE
        if is_short_dated_note or note.kind is not Kind.NOTE or projects.of(note):
            yield from (NoteChunk(note, c) for c in note.chunks if ANNOUNCEMENT.search(c.text))


def _centred(view: VaultView, passages: list[NoteChunk], mean: Vector) -> Vector:
    """A passage that has no vector yet keeps its zeros."""
    vectors = view.lookup.vectors(passages)
    vectors -= mean * vectors.any(axis=1, keepdims=True)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return vectors


def _days(passages: list[NoteChunk]) -> np.typing.NDArray[np.datetime64]:
    return np.array([passage.note.date for passage in passages], "datetime64[D]")
