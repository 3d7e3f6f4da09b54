"""Loading the index, and saving what it has gained and lost since."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import MsgspecError, json

from indexers.base.errors import NotewatchError
from indexers.base.hashing import path_id
from indexers.base.worker import WorkerError
from indexers.index.index import Index
from indexers.index.old_parser import convert_old_note
from indexers.search.note_terms import TERMS_VERSION, NoteTerms, note_terms
from indexers.search.vector_keys import NO_KEYS, Keys, without
from indexers.store.lance.messages import (
    Compact,
    Contents,
    NoteRow,
    VectorRows,
    Write,
    vector_id,
)
from indexers.store.lance.reader import TableReader, start_worker
from indexers.vault.note import PARSER_VERSION, Note

T = TypeVar("T")

_NOTE, _TERMS = json.Decoder(Note), json.Decoder(NoteTerms)
_TERMS_MARK = f"{TERMS_VERSION}:".encode()
_NOTES_PER_WRITE = 2000
_VECTORS_PER_WRITE = 10_000
_WRITES_BEFORE_COMPACTING = 40
_NO_ROOM = re.compile("No space left|quota exceeded|File too large", re.IGNORECASE)


def _batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Store:
    """The caller holds the writer's lock. Workers inherit it, so one may finish after a kill."""

    def __init__(self, folder: Path, lock_descriptor: int) -> None:
        self.folder = folder
        self.damaged_folder = folder.with_name(folder.name + ".damaged")
        self.was_damaged = False  # and so set aside, since this start
        self.writes_since_compaction = 0
        # By model, vectors loaded for a model that is not in use yet.
        self.unclaimed: dict[str, dict[int, bytes]] = defaultdict(dict)
        self.terms: dict[str, NoteTerms] = {}  # by path, until the search views take them
        self._lock_descriptor = lock_descriptor
        self._notes: dict[str, Note] = {}
        self._keys: dict[str, Keys] = {}  # by model, those of its stored vectors
        self._unusable_rows: list[int] = []  # rows of another parser that cannot be used
        self._attempted: set[str] = set()  # notes that a failed save may have written
        self._needs_purge = False

    def load(self, reader: TableReader | None = None) -> Iterator[Note]:
        """A damaged index is set aside. Its intact rows are kept, and the vault gives the rest."""
        if self.damaged_folder.exists() and not self.folder.exists():
            # A daemon that is upgraded as it runs can take its own failure to read for damage.
            self.damaged_folder.rename(self.folder)
        damaged = False
        self._forget()
        for part in reader or self._parts():
            damaged |= part.damaged
            # Old versions may be what a killed purge left behind.
            self._needs_purge |= not part.compact
            for row in part.notes:
                try:
                    if row.path not in self._notes and (note := self._load_row(row)):
                        yield note
                except MsgspecError:
                    damaged = True
            for rows in part.vectors:
                self._add_keys(rows.model, rows.keys)
                self.unclaimed[rows.model].update(zip(rows.keys, rows.vectors, strict=True))
        if damaged:
            self._set_aside()

    def _load_row(self, row: NoteRow) -> Note | None:
        stored, _, terms = row.note.partition(b"\n")
        note = _NOTE.decode(stored) if row.parser == PARSER_VERSION else convert_old_note(stored)
        if not note:
            self._unusable_rows.append(row.id)
        elif terms.startswith(_TERMS_MARK) and row.parser == PARSER_VERSION:
            self._notes[note.path] = note
            self.terms[note.path] = _TERMS.decode(terms.removeprefix(_TERMS_MARK))
        else:
            # Another object, so that the note counts as unsaved and gets new terms. It has no
            # text, which it would keep in memory beside the note's packed one.
            self._notes[note.path] = Note(note.path, note.stamp, note.digest, "", ())
        return note

    def _add_keys(self, model: str, keys: list[int]) -> None:
        self._keys[model] = np.append(self._keys.get(model, NO_KEYS), np.array(keys, np.int64))

    def fullest_model(self) -> str:
        """The fingerprint that has the most unclaimed vectors, or nothing."""
        counts = {model: len(vectors) for model, vectors in list(self.unclaimed.items())}
        return max(counts, key=counts.__getitem__, default="")

    def verify(self) -> bool:
        """Read every row. If any is damaged, the next save writes the index anew from memory."""
        damaged = sum(part.damaged for part in self._parts())
        if damaged:
            self._set_aside()
        return not damaged

    def _parts(self) -> Iterable[Contents]:
        return TableReader(self.folder, self._lock_descriptor) if self.folder.exists() else ()

    def _set_aside(self) -> None:
        self.discard_damaged()
        self.folder.rename(self.damaged_folder)
        self.was_damaged = True
        self._forget()

    def _forget(self) -> None:
        self._notes, self._keys, self._unusable_rows = {}, {}, []
        self._attempted, self._needs_purge = set(), False

    def discard_damaged(self) -> None:
        shutil.rmtree(self.damaged_folder, ignore_errors=True)

    def unsaved(self, notes: dict[str, Note]) -> list[Note]:
        return [note for path, note in notes.items() if self._notes.get(path) is not note]

    def needs_purge(self, notes: dict[str, Note]) -> bool:
        """Whether the files hold the text of a note that has gone, and not merely moved."""
        gone = {note.digest for path, note in self._notes.items() if path not in notes}
        if self._attempted - notes.keys():
            return True
        return self._needs_purge or bool(gone and gone - {note.digest for note in notes.values()})

    def orphans(self, index: Index) -> dict[str, Keys]:
        """By model, the stored vectors that no chunk needs."""
        with index.lock:
            live = index.search.layout.live_keys()
            in_use = [vectors.model.fingerprint for vectors in index.search.vectors]
            # While any are still to be made, another model's may be needed again.
            settled = len(in_use) == 1 and not index.search.vectors[0].missing
        return {
            model: keys if settled and model not in in_use else without(keys, live)
            for model, keys in list(self._keys.items())
        }

    def save(self, index: Index, compact: bool = False) -> bool:
        """Returns whether anything was written."""
        if not self.folder.exists():  # someone has deleted it
            self._forget()
        try:
            return self._save(index, compact)
        except WorkerError as error:
            if _NO_ROOM.search(str(error)):  # LanceDB gives no error code
                raise NotewatchError(
                    "The disk is full, so the index is not saved. Nothing is lost: search works, "
                    "and it is saved once there is room."
                ) from error
            if self.verify():
                raise NotewatchError(f"The index cannot be saved: {error}") from error
            return self._save(index, compact)

    def _save(self, index: Index, compact: bool) -> bool:
        with index.lock:
            notes = dict(index.notes)
            live = index.search.layout.live_keys()
            fresh = {
                v.model.fingerprint: v.export(
                    without(live, self._keys.get(v.model.fingerprint, NO_KEYS))
                )
                for v in index.search.vectors
            }
            orphans = self.orphans(index)
        self._needs_purge = self.needs_purge(notes) or bool(self._unusable_rows)
        writes = self._writes(notes, fresh, orphans)
        first = next(writes, None)
        if not (first or self._needs_purge or (compact and self.writes_since_compaction)):
            return False
        self._attempted.update(note.path for note in self.unsaved(notes))
        with start_worker(self.folder, self._lock_descriptor) as worker:
            for write in chain([first] if first else [], writes):
                self.writes_since_compaction += 1
                worker.call(write, type(None))
            if (
                compact
                or self._needs_purge
                or self.writes_since_compaction > _WRITES_BEFORE_COMPACTING
            ):
                worker.call(Compact(), type(None))
                self.writes_since_compaction = 0
        self._notes, self._unusable_rows = notes, []
        self._attempted, self._needs_purge = set(), False
        for model, vectors in fresh.items():
            self._add_keys(model, list(vectors))
        for model, keys in orphans.items():
            self._keys[model] = without(self._keys[model], keys)
            if not len(self._keys[model]):
                self.unclaimed.pop(model, None)
        return True

    def _writes(
        self,
        notes: dict[str, Note],
        fresh: dict[str, dict[int, bytes]],
        orphans: dict[str, Keys],
    ) -> Iterator[Write]:
        gone = (self._notes.keys() | self._attempted) - notes.keys()
        dropped = [*self._unusable_rows, *map(path_id, gone)]
        for ids in _batches(dropped, _VECTORS_PER_WRITE):
            yield Write(dropped_notes=list(ids))
        unused = [vector_id(model, key) for model, keys in orphans.items() for key in keys.tolist()]
        for ids in _batches(unused, _VECTORS_PER_WRITE):
            yield Write(dropped_vectors=list(ids))
        for model, vectors in fresh.items():
            for keys in _batches(list(vectors), _VECTORS_PER_WRITE):
                yield Write(vectors=VectorRows(model, list(keys), [vectors[key] for key in keys]))
        for batch in _batches(self.unsaved(notes), _NOTES_PER_WRITE):
            yield Write(list(map(_row, batch)))


def _row(note: Note) -> NoteRow:
    stored = json.encode(note, enc_hook=tuple) + b"\n" + _TERMS_MARK + json.encode(note_terms(note))
    return NoteRow(path_id(note.path), note.path, PARSER_VERSION, stored)
