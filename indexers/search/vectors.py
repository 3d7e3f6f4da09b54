"""The vector view: one model's vectors as a matrix of bytes, and the chunks that still lack one."""

from collections import deque
from collections.abc import Iterable, Mapping
from itertools import count, groupby
from typing import NamedTuple

import numpy as np
import simsimd

from indexers.base.errors import NotewatchError
from indexers.models.embedder import Embedder, Vector
from indexers.search.column import Column
from indexers.search.layout import Layout
from indexers.search.near_words import NearWords
from indexers.search.second_core import on_second_core
from indexers.search.vector_keys import Keys, among

_MAX_CACHED_QUERIES = 256
_SHARED_SCAN_FROM = 40_000  # vectors. Fewer are scanned before another thread would have woken.
_NOTES_PER_BATCH = 24  # at a time, so that their vectors stay in the processor's cache


class PendingChunk(NamedTuple):
    slot: int
    row: int
    path: str


def quantise(vector: Vector) -> bytes:
    scale = 127 / (float(np.abs(vector).max()) or 1)
    return bytes(np.rint(vector * scale).astype(np.int8).data)


class Vectors:
    def __init__(self, model: Embedder, layout: Layout, known: Mapping[int, bytes]) -> None:
        self.model = model
        self.missing: dict[int, int] = {}  # by slot, how many vectors a note lacks
        # The hook's parts each ask for the prompt's vector, and an endpoint bills each time.
        self._queries: dict[str, Vector] = {}
        self._layout = layout
        self.near_words = NearWords(model.lexicon, layout) if model.lexicon else None
        size = model.calibration.dimensions
        known = {key: vector for key, vector in known.items() if len(vector) == size}
        # A vector outlives its chunk until the next rebuild: a moved note finds it again.
        self._keys = Column(np.int64)  # by position in the matrix
        self._keys.extend(list(known))
        self._matrix = Column(np.int8, size)
        self._matrix.extend(np.frombuffer(b"".join(known.values()), np.int8).reshape(-1, size))
        self._scales = Column(np.float32)  # one over a vector's length; 0 while it is pending
        self._scales.extend(_scales(self._matrix.values))
        self._position_of_row = Column(np.intp)
        self._note_scales = Column(np.float32)  # one over the length of a note's summed vectors
        self._urgent: deque[PendingChunk] = deque()
        self._pending: deque[PendingChunk] = deque()
        self.add_new_notes(urgent=False)

    def add_new_notes(self, urgent: bool) -> None:
        """Takes in the notes that the layout has gained since the last call."""
        layout = self._layout
        first_row, first_slot = len(self._position_of_row), len(self._note_scales)
        keys = layout.keys.values[first_row:]
        positions = self._positions(keys)
        new = [key for key in dict.fromkeys(keys.tolist()) if key not in positions]
        positions.update(zip(new, count(len(self._keys))))
        self._position_of_row.extend([positions[key] for key in keys.tolist()])
        self._keys.extend(new)
        self._matrix.grow(len(new))
        self._scales.grow(len(new))
        self._note_scales.grow(len(layout.notes) - first_slot)
        is_empty = self._scales.values[self._position_of_row.values[first_row:]] == 0
        rows = np.flatnonzero(is_empty) + first_row
        for slot, own in groupby(rows.tolist(), layout.owners.values.item):
            note = layout.notes[slot]
            if note and not self._is_held_back(note.path):
                pending = [PendingChunk(slot, row, note.path) for row in own]
                self.missing[slot] = len(pending)
                # A long note waits its turn, so that it cannot hold up the edits before it.
                (self._urgent if urgent and len(pending) < 100 else self._pending).extend(pending)
        for start in range(first_slot, len(layout.notes), _NOTES_PER_BATCH):
            self._set_note_scales(start, start + _NOTES_PER_BATCH)

    def remove(self, slot: int) -> None:
        self.missing.pop(slot, None)

    def take(self, only_urgent: bool) -> dict[PendingChunk, str]:
        """The next batch of texts to embed."""
        batch: dict[PendingChunk, str] = {}
        while len(batch) < self.model.batch_size:
            queue = self._urgent if self._urgent or only_urgent else self._pending
            if not queue:
                break
            slot, row, path = pending = queue.popleft()
            if slot not in self.missing:
                continue
            # Another chunk may have had this text.
            if self._scales.values[self._position_of_row.values[row]] or self._is_held_back(path):
                self._count_done(slot)
                continue
            batch[pending] = self._layout.text(row, masked=bool(self.model.gate))
        return batch

    def give_back(self, batch: Iterable[PendingChunk]) -> None:
        self._pending.extend(batch)

    def put(self, pending: PendingChunk, vector: bytes) -> None:
        position = self._position_of_row.values[pending.row]
        self._matrix.values[position] = np.frombuffer(vector, np.int8)
        self._scales.values[position] = _scales(self._matrix.values[position : position + 1])[0]
        if pending.slot in self.missing:
            self._count_done(pending.slot)

    def export(self, keys: Keys | None = None) -> dict[int, bytes]:
        """The vectors that it has for these keys, or all that it has."""
        positions = self._positions(self._keys.values if keys is None else keys)
        matrix, scales = self._matrix.values, self._scales.values
        return {key: matrix[at].tobytes() for key, at in positions.items() if scales[at]}

    def embed_query(self, text: str, seconds: float) -> Vector:
        """For any thread, with no lock."""
        if (vector := self._queries.get(text)) is None:
            vector = self.model.embed_query(text, seconds)
            if len(vector) != self.model.calibration.dimensions:
                raise NotewatchError("The model's vectors have changed size. Restart notewatch.")
            if len(self._queries) >= _MAX_CACHED_QUERIES:
                self._queries = {}
            self._queries[text] = vector
        return vector

    def similarities(self, vector: Vector) -> tuple[Vector, Vector]:
        """Cosines with each row's chunk and with each slot's whole note, 0 meaning unrelated."""
        query = np.frombuffer(quantise(vector), np.int8).reshape(1, -1)
        scale, cosines = _scales(query)[0], np.empty(len(self._matrix), np.float32)

        def scan(part: slice) -> None:
            # Not with `out=`: that drops a reference to None, which in time ends Python 3.11.
            products = simsimd.cdist(query, self._matrix.values[part], "dot", out_dtype="float32")
            np.multiply(np.asarray(products).reshape(-1), self._scales.values[part], cosines[part])
            cosines[part] *= scale

        if len(cosines) < _SHARED_SCAN_FROM:
            scan(slice(None))
        else:
            other_half = on_second_core(scan, slice(len(cosines) // 2))
            scan(slice(len(cosines) // 2, None))
            other_half.result()
        chunks = cosines.take(self._position_of_row.values)
        notes = np.zeros(len(self._note_scales), np.float32)
        np.add.at(notes, self._layout.owners.values, chunks)
        notes *= self._note_scales.values
        return self.model.calibration.scaled(chunks), self.model.calibration.scaled(notes)

    def chunk_vectors(self, slot: int) -> Vector:
        """Each of length one, or zero while it is pending."""
        positions = self._position_of_row.values[self._layout.rows(slot)]
        vectors: Vector = self._matrix.values[positions] * self._scales.values[positions, None]
        return vectors

    def note_vector(self, slot: int) -> Vector:
        total: Vector = self.chunk_vectors(slot).sum(axis=0)
        return total

    def _positions(self, keys: Keys) -> dict[int, int]:
        found = np.flatnonzero(among(self._keys.values, keys))
        return dict(zip(self._keys.values[found].tolist(), found.tolist(), strict=True))

    def _is_held_back(self, path: str) -> bool:
        return bool(self.model.gate and not self.model.gate.allows(path))

    def _count_done(self, slot: int) -> None:
        self.missing[slot] -= 1
        if not self.missing[slot]:
            del self.missing[slot]
            self._set_note_scales(slot, slot + 1)

    def _set_note_scales(self, start: int, stop: int) -> None:
        """Sets the scales of these slots' notes, except those that still lack vectors."""
        firsts = self._layout.first_rows.values
        end = firsts[stop] if stop < len(firsts) else len(self._position_of_row)
        positions = self._position_of_row.values[firsts[start] : end]
        owners = self._layout.owners.values[firsts[start] : end]
        is_own = owners == np.arange(start, min(stop, len(firsts)))[:, None]
        vectors = self._matrix.values.take(positions, axis=0).astype(np.float32)
        totals = (is_own * self._scales.values[positions]) @ vectors  # faster than `reduceat`
        lengths = np.sqrt(np.einsum("ij,ij->i", totals, totals))
        is_ready = [slot not in self.missing for slot in range(start, start + len(totals))]
        self._note_scales.values[start:stop] = is_ready / np.where(lengths, lengths, 1)


def _scales(matrix: np.typing.NDArray[np.int8]) -> Vector:
    squares = np.asarray(simsimd.dot(matrix, matrix)).reshape(-1) if len(matrix) else np.zeros(0)
    scales: Vector = (1 / np.sqrt(np.maximum(squares, 1))).astype(np.float32)
    return scales
