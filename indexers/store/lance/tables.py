"""The worker that owns the LanceDB tables. Rows go by number, so no text enters a filter."""

import sys
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import pyarrow as pa
from msgspec.structs import asdict

from indexers.base.worker import serve
from indexers.store.lance.messages import (
    Compact,
    Contents,
    NoteRow,
    ReadTables,
    VectorRows,
    Write,
    vector_id,
)
from indexers.store.lance.native import LanceTable

# Lance does not notice a flipped bit, so each row has a checksum of its id and content.
_ROW = {"id": pa.int64(), "checksum": pa.uint32()}
_NOTES = pa.schema({**_ROW, "path": pa.string(), "parser": pa.int32(), "note": pa.string()})
_VECTORS = pa.schema(
    {**_ROW, "model": pa.string(), "key": pa.int64(), "vector": pa.list_(pa.int8())}
)
# The first part is read while the parent is still importing, so it may as well be large.
_VECTORS_PER_PART, _NOTES_PER_PART = 30_000, 500


def _checksum(id: int, content: bytes) -> int:
    return zlib.crc32(content, id & 0xFFFF_FFFF)


def _note_checksum(row: NoteRow) -> int:
    return _checksum(row.id, row.path.encode() + row.note)


class Tables:
    """Each table is opened by its first request, so that a failure reaches the parent."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._parts = self._read()

    @cached_property
    def _notes(self) -> LanceTable:
        return LanceTable(self._folder, "notes", _NOTES)

    @cached_property
    def _vectors(self) -> LanceTable:
        return LanceTable(self._folder, "vectors", _VECTORS)

    def handle(self, request: ReadTables | Write | Compact) -> Contents | None:
        match request:
            case ReadTables():
                return next(self._parts, None)
            case Write():
                self._write(request)
            case Compact():
                self._notes.compact()
                self._vectors.compact()
        return None

    def _read(self) -> Iterator[Contents]:
        """Damage to one table spares the other. Vectors cost the most, so they come first."""
        for parts in (self._read_vectors(), self._read_notes()):
            try:
                yield from parts
            except Exception:
                yield Contents(damaged=True)

    def _read_notes(self) -> Iterator[Contents]:
        for batch in self._notes.batches(_NOTES_PER_PART):
            columns = batch["id"], batch["path"], batch["parser"], batch["note"].view(pa.binary())
            rows = list(map(NoteRow, *(column.to_pylist() for column in columns)))
            checked = zip(rows, batch["checksum"].to_pylist(), strict=True)
            intact = [row for row, checksum in checked if checksum == _note_checksum(row)]
            yield Contents(notes=intact, damaged=len(intact) < len(rows))
        yield Contents(compact=not self._notes.has_old_versions())

    def _read_vectors(self) -> Iterator[Contents]:
        for batch in self._vectors.batches(_VECTORS_PER_PART):
            column = batch["vector"]
            data, ends = _bytes_of(column.values), column.offsets.to_pylist()
            names = ("id", "checksum", "model", "key")
            models: dict[str, VectorRows] = {}
            damaged = False
            for i, (id, checksum, model, key) in enumerate(
                zip(*(batch[name].to_pylist() for name in names), strict=True)
            ):
                vector = data[ends[i] : ends[i + 1]]
                if id != vector_id(model, key) or checksum != _checksum(id, vector):
                    damaged = True
                    continue
                rows = models.get(model) or models.setdefault(model, VectorRows(model, [], []))
                rows.keys.append(key)
                rows.vectors.append(vector)
            yield Contents(vectors=list(models.values()), damaged=damaged)
        yield Contents(compact=not self._vectors.has_old_versions())

    def _write(self, request: Write) -> None:
        # Deleting first makes a repeated write harmless. A crash in between only costs a re-read.
        self._notes.delete([*request.dropped_notes, *(row.id for row in request.notes)])
        if request.notes:
            notes = [asdict(row) | {"checksum": _note_checksum(row)} for row in request.notes]
            self._notes.add(pa.Table.from_pylist(notes, _NOTES))
        rows = request.vectors or VectorRows("", [], [])
        ids = [vector_id(rows.model, key) for key in rows.keys]
        self._vectors.delete([*request.dropped_vectors, *ids])
        if ids:
            data = b"".join(rows.vectors)
            values = pa.Array.from_buffers(pa.int8(), len(data), [None, pa.py_buffer(data)])
            ends = pa.array([0, *accumulate(map(len, rows.vectors))], pa.int32())
            vectors = pa.ListArray.from_arrays(ends, values)
            checksums = list(map(_checksum, ids, rows.vectors))
            columns = [ids, checksums, [rows.model] * len(ids), rows.keys, vectors]
            self._vectors.add(pa.table(columns, schema=_VECTORS))


def _bytes_of(values: pa.Int8Array) -> bytes:
    return bytes(values.buffers()[1].slice(values.offset, len(values))) if len(values) else b""


def main() -> None:
    serve(ReadTables | Write | Compact, Tables(sys.argv[1]).handle)
