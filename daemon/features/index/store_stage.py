"""Saving the index, some seconds behind. What a crash loses is read from the vault again."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from daemon.features.index.summary import is_summary_behind, read_summary, write_summary
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.runtime.state import DAMAGED_RECORDS
from daemon.settings.schedule import every
from indexers.base.hashing import path_id
from indexers.index.index import Change, Index
from indexers.index.reconcile import Reconciler
from indexers.index.store import Store
from indexers.store.records import Records
from indexers.vault.note import Note

QUIET_SECONDS, LIMIT_SECONDS = 10, 30
_COMPACT_SECONDS = 3600
_MIN_UNSAVED_TO_WAIT = 100  # notes

log = logging.getLogger(__name__)


class StoreStage(Stage):
    name = "store"

    def __init__(
        self, runtime: Runtime, index: Index, store: Store, reconciler: Reconciler, records: Records
    ) -> None:
        super().__init__(runtime)
        self.store = store
        self._index, self._reconciler, self._records = index, reconciler, records
        self.read_only = False  # for a dry run with no daemon
        self._unsaved_vectors = 0
        self._damage_logged = False
        self._dropped = False  # anything, since the last save
        # The paths whose notes may differ from the stored ones. It is used under the index's lock.
        self._touched = {note.path for note in store.unsaved(index.notes)}
        index.listeners.append(self._changed)

    def start(self) -> None:
        super().start()
        self.request(QUIET_SECONDS)  # a killed daemon may have left a purge undone

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        return {"compact": (every(_COMPACT_SECONDS), self.compact)}

    def _changed(self, change: Change) -> None:
        with self._index.lock:
            self._touched.update(note.path for note in (*change.put, *change.restamped))
        if change.dropped:  # it may have become private
            self._dropped = True
            self.request(0.3, 1)
        elif change.put or change.restamped:
            self.request(QUIET_SECONDS, LIMIT_SECONDS)

    def embedded(self) -> None:
        self._unsaved_vectors += 1
        self.request(QUIET_SECONDS, LIMIT_SECONDS)

    def work(self, compact: bool = False) -> None:
        if self.read_only:
            return
        self._unsaved_vectors, dropped, self._dropped = 0, self._dropped, False
        try:
            has_written = self.store.save(self._index, compact)
        finally:
            self._discard_damaged_copy_if_stale(dropped)
        self._count_unsaved()  # which forgets the paths that are saved now
        if has_written or is_summary_behind(self._records, self._index, self._reconciler):
            write_summary(self._records, self._index, self._reconciler)

    def _discard_damaged_copy_if_stale(self, dropped: bool) -> None:
        """The copy cannot be purged in part, so it is deleted once any note in it has gone."""
        if self.store.was_damaged and not self._damage_logged:
            self._damage_logged = True
            log.warning("store: the index was damaged, so it was set aside and is rebuilt")
        if self.store.damaged_folder.exists():
            in_copy = {id for id, entry in read_summary(self._records).items() if entry.chunks}
            if dropped or not in_copy or in_copy - set(map(path_id, self._notes())):
                self.store.discard_damaged()

    def paused(self) -> AbstractContextManager[object]:
        """Keeps the index's files from changing meanwhile."""
        return self._working

    def count_orphans(self) -> int:
        """The stored vectors that no chunk needs."""
        with self.paused():
            return sum(map(len, self.store.orphans(self._index).values()))

    def compact(self) -> bool:
        return self.run_now(lambda: self.work(compact=True))

    def catch_up(self) -> bool:
        """Saves now if a purge is due, or if a crash would lose much work."""
        notes = self._notes()
        at_stake = max(len(self.store.unsaved(notes)), self._unsaved_vectors)
        is_new = notes and not self.store.folder.exists()
        if (
            is_new
            or at_stake >= _MIN_UNSAVED_TO_WAIT
            or self.problem
            or self.store.needs_purge(notes)
        ):
            return self.run_now()
        return True

    def health(self) -> Health:
        state = "LanceDB, rebuilt after damage" if self.store.was_damaged else "LanceDB"
        health = self.report(state, self._count_unsaved())
        if not health.problem and (file := self._runtime.state / DAMAGED_RECORDS).exists():
            health.problem = (
                "Its records, such as promoted skills, were damaged and have been reset. Restore a "
                f"backup, or delete {file} to clear this message."
            )
        return health

    def _count_unsaved(self) -> int:
        with self._index.lock:
            notes = self._index.notes
            unsaved = self.store.unsaved({p: notes[p] for p in self._touched if p in notes})
            self._touched = {note.path for note in unsaved}
            return len(unsaved)

    def _notes(self) -> dict[str, Note]:
        with self._index.lock:
            return dict(self._index.notes)
