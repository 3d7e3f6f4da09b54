"""Direct reads of the keyword and vector views, which take a fraction of a search's time."""

from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple
from zlib import crc32

import numpy as np

from indexers.index.index import Index
from indexers.models.embedder import Vector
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
            own = views.visible_without_journal(self._visibility)
            spellings = self._spellings(words(phrase, in_query=True))
            slots = views.keywords.with_phrases([spellings]) if spellings else np.zeros(0, int)
            slots = slots[own[slots]]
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
        with self._index.lock:
            views = self._index.search
            slot = views.layout.slots.get(note.path)
            if slot is None or not views.vectors:
                return None
            rows = views.vectors[0].chunk_vectors(slot)
        # Masking can move the cuts between chunks, and the note may have been edited just now.
        is_aligned = len(rows) == len(note.chunks)
        vector: Vector = rows[note.chunks.index(chunk)] if chunk and is_aligned else rows.sum(0)
        return vector / np.linalg.norm(vector) if vector.any() else None

    def vectors(self, passages: Sequence[NoteChunk]) -> Vector:
        """Returns a row for each: its vector at length one, or zeros while it has none."""
        views = self._index.search
        size = views.vectors[0].model.calibration.dimensions if views.vectors else 0
        matrix, path = np.zeros((len(passages), size), np.float32), ""
        rows: dict[Chunk, Vector] = {}
        for number, (note, chunk) in enumerate(passages if size else ()):
            if note.path != path:
                path = note.path
                with self._index.lock:
                    slot = views.layout.slots.get(path)
                    own = [] if slot is None else list(views.vectors[0].chunk_vectors(slot))
                rows = dict(zip(note.chunks, own, strict=False))
            matrix[number] = rows.get(chunk, 0)
        return matrix

    def closeness(self, passages: Sequence[NoteChunk], vector: Vector) -> float:
        """The highest cosine of any of them with a vector of length one, 0 meaning unrelated."""
        models = [vectors.model for vectors in self._index.search.vectors]
        own = [v for v in starmap(self.vector, passages) if v is not None and len(v) == len(vector)]
        return float(models[0].calibration.scaled(np.stack(own) @ vector).max()) if own else 0

    def closest(self, vector: Vector, count: int, after: str) -> list[tuple[NoteChunk, float]]:
        """The passages closest to a vector, with their cosines, in notes dated `after` a day."""
        with self._index.lock:
            views = self._index.search
            layout = views.layout
            if not views.vectors or len(vector) != views.vectors[0].model.calibration.dimensions:
                return []
            is_later = layout.days.values > after.encode()
            allowed = views.visible_without_journal(self._visibility) & is_later
            rows = np.flatnonzero(allowed[layout.owners.values])
            if not len(rows):
                return []
            cosines = views.vectors[0].similarities(vector)[0][rows]
            best = np.argpartition(-cosines, min(count, len(rows) - 1))[:count]
            best = best[np.argsort(-cosines[best])]
            found = []
            for row in rows[best]:
                slot = layout.owners.values[row]
                note = layout.note(slot)
                found.append(NoteChunk(note, note.chunks[row - layout.first_rows.values[slot]]))
        if self._visibility.masks:
            found = [NoteChunk(note.masked or note, masked_chunk(note, c)) for note, c in found]
        return list(zip(found, cosines[best].tolist(), strict=True))

    def _spellings(self, parts: list[str]) -> Spellings:
        """Only those whose every word is in some note."""
        views = self._index.search
        stemmers = map(stemmer, sorted({"english", *views.layout.languages}))
        forms = dict.fromkeys(tuple(map(stem, parts)) for stem in stemmers) if parts else {}
        return tuple(f for f in forms if all(views.keywords.notes_with(((t,),)) for t in f))
