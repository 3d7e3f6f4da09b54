"""Purges cached answers whose sources are gone or held back, and copies the cache to Redis."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any

from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.cache import CacheSettings
from daemon.settings.schedule import every
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.index.index import Change, Index
from indexers.privacy.audience import Audience
from indexers.store.cache.cache import Cache
from indexers.store.cache.outbox import count_pending, send_pending
from indexers.store.cache.schema import CacheDatabase
from indexers.store.cache.shared import SharedCache
from indexers.vault.paths import is_note_path, within
from indexers.vault.scan import check_present

_EXPIRY_SECONDS = 3600


class CacheStage(Stage):
    name = "cache"

    def __init__(self, runtime: Runtime, index: Index, pipeline: Pipeline) -> None:
        super().__init__(runtime)
        self._index, self._pipeline = index, pipeline
        database = CacheDatabase(runtime.state)
        self._file = database.file
        self.cache = Cache(database, self._version, self._is_held_back, self._stored)
        self._wanted = CacheSettings()
        self._sweep_due = True  # anything may have happened while we were down
        self._saw_files_go = False
        self._sweeping = Lock()
        # Stages first re-read their answers, so that a moved and edited file keeps its own.
        self.before_sweep: list[Callable[[], object]] = []
        self.after_clear: list[Callable[[], object]] = []
        index.listeners.append(self._changed)

    @property
    def in_use(self) -> bool:
        return bool(self._wanted.url) or self._file.exists()

    def configure(self, settings: Settings) -> None:
        if settings.cache != self._wanted:
            self._wanted = settings.cache
            url, namespace = settings.cache.url, settings.cache.namespace
            self.cache.shared = SharedCache(url, namespace) if url else None
        self._sweep_due = True
        self.wake()

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        expire = partial(self.work, expire=True)
        return {"cache": (every(_EXPIRY_SECONDS), partial(self.run_now, expire))}

    def close(self) -> None:
        self.catch_up()
        self.cache.database.close()

    def catch_up(self) -> bool:
        """Does the pending work, without waiting for a Redis that is known to be down."""
        if not (self.cache.shared and self.cache.shared.problem):
            return self.run_now()
        with suppress(NotewatchError):  # the next `work` reports it
            self.sweep()
        return False

    def work(self, expire: bool = False) -> None:
        if not self.in_use:
            return
        self.sweep()
        self.cache.save()
        if expire:
            self.cache.expire()
        if shared := self.cache.shared:
            send_pending(self.cache.database, shared)

    def health(self) -> Health:
        if not self.in_use:
            return self.report_off()
        if not (shared := self.cache.shared):
            return self.report("SQLite")

        health = self.report(f"SQLite and {shared.address}")
        with suppress(NotewatchError):  # `work` reports it
            health.backlog = count_pending(self.cache.database)
        if shared.problem and not health.problem:  # a lookup failed, but no write yet
            health.problem = shared.problem
            self.request()
        return health

    def _is_held_back(self, path: str) -> bool:
        """No answer is kept about a file that no model may see."""
        return bool(self._index.policy.rule_for(path, Audience.PROVIDER))

    def sweep(self) -> None:
        """Purges answers about files that are held back or gone, and follows files that moved."""
        with self._sweeping:
            if self._sweep_due and self._file.exists():
                self._sweep_due = False
                try:
                    self._sweep()
                except BaseException:
                    self._sweep_due = True
                    raise

    def _sweep(self) -> None:
        index, pipeline, cache = self._index, self._pipeline, self.cache
        sources = cache.sources()
        held_back = set(filter(self._is_held_back, sources))
        cache.purge(held_back)
        with index.lock:
            present, unreadable = {*index.notes, *index.attachments}, pipeline.problem_paths()
            is_settled = bool(pipeline.last_success) and not pipeline.backlog
        if not is_settled or not self._is_vault_there():
            self._sweep_due = True
            self.request(30 if pipeline.halted or is_settled else 0.3)
            return
        now = {path: (path, self._version(path)) for path in sources.keys() & present}
        gone = {
            path
            for path in sources.keys() - present - held_back
            if not any(within(path, folder) for folder in unreadable)
        }
        if gone:
            has_attachments = not all(map(is_note_path, gone))
            candidates = present if has_attachments else filter(is_note_path, present)
            by_version = {self._version(path): path for path in candidates}
            moved = {
                p: (by_version[sources[p]], sources[p]) for p in gone if sources[p] in by_version
            }
            now |= {old: new for old, new in moved.items() if not self._is_held_back(new[0])}
            for listener in self.before_sweep:
                listener()
        cache.follow({old: new for old, new in now.items() if new != (old, sources[old])})
        cache.purge(gone & index.policy.attachments.private)
        cache.purge(gone - now.keys(), may_return=True)

    def _is_vault_there(self) -> bool:
        with suppress(NotewatchError):
            # An index that is new cannot tell an empty vault from a missing drive.
            check_present(self._runtime.root, expect_files=not self._saw_files_go)
            return not self._pipeline.halted
        return False

    def _version(self, path: str) -> int:
        if is_note_path(path):
            note = self._index.notes.get(path)
            return note.digest if note else 0
        with suppress(OSError):
            status = (self._runtime.root / path).stat()
            return digest(b"%d %d" % (status.st_size, status.st_mtime_ns))
        return 0

    def _changed(self, change: Change) -> None:
        if change.dropped or change.detached:
            self._sweep_due = self._saw_files_go = True
            self.request(0.3, 1)

    def _stored(self, paths: Collection[str]) -> None:
        # The answer's source may have gone while the model was at work.
        if not all(path in self._index.notes for path in paths):
            self._sweep_due = True
        self.request(1, 5)
