"""The worker that owns the LanceDB tables. Rows go by number, so no text enters a filter."""

import datetime
import sys
from collections import defaultdict
from collections.abc import Iterator

import lancedb
import pyarrow as pa
from msgspec.structs import asdict

from indexers.store.messages import Compact, Contents, NoteRow, Read, VectorRows, Write, vector_id
from indexers.worker import serve

_NOTES = pa.schema(
    {"id": pa.int64(), "path": pa.string(), "parser": pa.int32(), "note": pa.string()}
)
_VECTORS = pa.schema(
    {"id": pa.int64(), "model": pa.string(), "key": pa.int64(), "vector": pa.list_(pa.int8())}
)


class Tables:
    def __init__(self, folder: str) -> None:
        database = lancedb.connect(folder)
        self._notes = database.create_table("notes", schema=_NOTES, exist_ok=True)
        self._vectors = database.create_table("vectors", schema=_VECTORS, exist_ok=True)
        self._parts = self._read()

    def handle(self, request: Read | Write | Compact) -> Contents | None:
        match request:
            case Read():
                return next(self._parts, None)
            case Write():
                self._write(request)
            case Compact():
                for table in (self._notes, self._vectors):
                    # Safe, because the writer's lock admits nobody else to these tables.
                    table.optimize(
                        cleanup_older_than=datetime.timedelta(0),
                        delete_unverified=True,
                        compaction_options={"materialize_deletions_threshold": 0.0},
                    )
        return None

    def _read(self) -> Iterator[Contents]:
        yield Contents(
            compact=all(len(t.list_versions()) == 1 for t in (self._notes, self._vectors))
        )
        for batch in self._notes.search().to_batches(2000):
            yield Contents(notes=[NoteRow(**row) for row in batch.to_pylist()])
        for batch in self._vectors.search().to_batches(10_000):
            column = batch["vector"]
            data, ends = column.values.to_numpy().tobytes(), column.offsets.to_pylist()
            models: dict[str, VectorRows] = defaultdict(lambda: VectorRows("", [], []))
            for i, (model, key) in enumerate(
                zip(batch["model"].to_pylist(), batch["key"].to_pylist(), strict=True)
            ):
                rows = models[model]
                rows.model = model
                rows.keys.append(key)
                rows.vectors.append(data[ends[i] : ends[i + 1]])
            yield Contents(vectors=list(models.values()))

    def _write(self, request: Write) -> None:
        # Deleting first makes a repeated write harmless. A crash in between only costs a re-read.
        _delete(self._notes, [*request.dropped_notes, *(row.id for row in request.notes)])
        if request.notes:
            self._notes.add(pa.Table.from_pylist([asdict(row) for row in request.notes], _NOTES))
        rows = request.vectors or VectorRows("", [], [])
        ids = [vector_id(rows.model, key) for key in rows.keys]
        _delete(self._vectors, [*request.dropped_vectors, *ids])
        if ids:
            data = b"".join(rows.vectors)
            values = pa.Array.from_buffers(pa.int8(), len(data), [None, pa.py_buffer(data)])
            vectors = pa.FixedSizeListArray.from_arrays(values, len(rows.vectors[0]))
            columns = [ids, [rows.model] * len(ids), rows.keys, vectors.cast(pa.list_(pa.int8()))]
            self._vectors.add(pa.table(columns, schema=_VECTORS))


def _delete(table: lancedb.table.Table, ids: list[int]) -> None:
    if ids and table.count_rows():
        table.delete(f"id IN ({', '.join(map(str, ids))})")


if __name__ == "__main__":
    from functools import cache

    tables = cache(Tables)  # opened on the first request, so that a failure reaches the parent
    serve(Read | Write | Compact, lambda request: tables(sys.argv[1]).handle(request))
