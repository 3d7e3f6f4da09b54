"""Direct reads of the keyword and vector views, which take a fraction of a search's time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from indexers.index.index import Index
from indexers.models.embedder import Vector, unit
from indexers.privacy.masked_notes import masked_chunk
from indexers.privacy.policy import Visibility
from indexers.search.query import Spellings
from indexers.search.terms import stemmer, words
from indexers.vault.note import Chunk, Note


class NoteChunk(NamedTuple):
    note: Note
    chunk: Chunk


class Lookup:
    """For one audience. Get it from `VaultView.lookup`, and do not keep it."""

    def __init__(self, index: Index, visibility: Visibility) -> None:
        self._index, self._visibility = index, visibility

    @property
    def version(self) -> object:
        """It changes with any note's text, and as vectors arrive."""
        views = self._index.search
        pending = [(vectors.model.fingerprint, len(vectors.missing)) for vectors in views.vectors]
        texts = crc32(views.layout.keys.values.data)
        return self._index.outline_version, self._visibility, texts, pending

    def with_phrase(self, phrase: str, limit: int) -> list[Note]:
        """The notes that have these words in a row. Empty if more than `limit` do."""
        with self._index.lock:
            views = self._index.search
            spellings = self._spellings(words(phrase, in_query=True))
            if not (spellings and len(slots := views.keywords.with_phrases([spellings]))):
                return []
            slots = slots[views.visible_without_journal(self._visibility)[slots]]
            notes = [views.layout.note(slot) for slot in slots] if len(slots) <= limit else []
        return sorted(map(self._visibility.masked, notes), key=lambda note: note.path)

    def rarity(self, word: str, among: int = 0) -> float:
        """From 0 for a word that every note has to 1 for one that no other note has.

        With `among`, a word that so many notes have is already 0.
        """
        with self._index.lock:
            views = self._index.search
            spellings = self._spellings([word])
            count = views.keywords.notes_with(spellings) if spellings else 1
            total = min(len(views.layout.slots), among or len(views.layout.slots))
            return max(0, float(1 - np.log(count) / np.log(total + 2)))

    def vector(self, note: Note, chunk: Chunk | None = None) -> Vector | None:
        """A chunk's vector, or the mean of the note's, at length one. None while it has none."""
        rows = self._chunk_vectors(note)
        vector: Vector = rows[note.chunks.index(chunk)] if chunk else rows.sum(0)
        return vector / np.linalg.norm(vector) if vector.any() else None

    def vectors(self, passages: Sequence[NoteChunk]) -> Vector:
        """Returns a row for each: its vector at length one, or zeros while it has none."""
        matrix, path = np.zeros((len(passages), self._dimensions), np.float32), ""
        rows: dict[Chunk, Vector] = {}
        for number, (note, chunk) in enumerate(passages):
            if note.path != path:
                path = note.path
                rows = dict(zip(note.chunks, self._chunk_vectors(note), strict=True))
            if len(row := rows.get(chunk, ())) == matrix.shape[1]:  # the model may have changed
                matrix[number] = row
        return matrix

    def closeness(self, passages: Sequence[NoteChunk], vector: Vector) -> list[float]:
        """The cosine of each with a vector of length one, 0 meaning unrelated."""
        matrix, models = self.vectors(passages), [v.model for v in self._index.search.vectors]
        if not models or matrix.shape[1] != len(vector):
            return [0] * len(passages)
        return list(map(float, models[0].calibration.scaled(matrix @ vector)))

    def closest(self, vector: Vector, count: int, after: str) -> Iterator[NoteChunk]:
        """The passages closest to a vector, the closest first, in notes dated `after` a day."""
        with self._index.lock:
            views = self._index.search
            layout = views.layout
            if not views.vectors or len(vector) != views.vectors[0].model.calibration.dimensions:
                return
            is_later = layout.days.values > after.encode()
            allowed = views.visible_without_journal(self._visibility) & is_later
            rows = np.flatnonzero(allowed[layout.owners.values])
            if not len(rows):
                return
            cosines = views.vectors[0].similarities(vector)[0][rows]
            best = np.argpartition(-cosines, min(count, len(rows) - 1))[:count]
            rows = rows[best[np.argsort(-cosines[best])]]
            slots = layout.owners.values[rows]
            notes = list(map(layout.note, slots.tolist()))
            numbers = (rows - layout.first_rows.values[slots]).tolist()
        for note, number in zip(notes, numbers, strict=True):  # a caller seldom needs them all
            if self._visibility.masks:
                yield NoteChunk(note.masked or note, masked_chunk(note, note.chunks[number]))
            else:
                yield NoteChunk(note, note.chunks[number])

    @property
    def _dimensions(self) -> int:
        return next((v.model.calibration.dimensions for v in self._index.search.vectors), 0)

    def _chunk_vectors(self, note: Note) -> Vector:
        """A row for each of the note's chunks."""
        with self._index.lock:
            views = self._index.search
            slot = views.layout.slots.get(note.path)
            if slot is None or not views.vectors:
                return np.zeros((len(note.chunks), self._dimensions), np.float32)
            rows = views.vectors[0].chunk_vectors(slot)
        if len(rows) == len(note.chunks):
            return rows
        # Masking can move the cuts between chunks, and the note may have been edited just now.
        return np.tile(unit(rows.sum(0)), (len(note.chunks), 1))

    def _spellings(self, parts: list[str]) -> Spellings:
        """Only those whose every word is in some note."""
        views = self._index.search
        stemmers = map(stemmer, sorted({"english", *views.layout.languages}))
        forms = dict.fromkeys(tuple(map(stem, parts)) for stem in stemmers) if parts else {}
        return tuple(f for f in forms if all(views.keywords.notes_with(((t,),)) for t in f))
