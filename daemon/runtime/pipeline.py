"""The one thread that changes the index. Fresh edits overtake a bulk import."""

import logging
import time
from collections.abc import Collection
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from threading import Condition, Event, Thread

from daemon.runtime.allocator import release_memory, releasing_memory
from daemon.runtime.debounce import Debounce
from daemon.runtime.stage import Health, describe_error
from indexers.base.errors import NotewatchError
from indexers.index.index import Index
from indexers.index.reconcile import Reconciler
from indexers.vault.ignore_files import IGNORE_FILE
from indexers.vault.scan import check_present

QUIET_SECONDS, LIMIT_SECONDS = 0.025, 0.5
_EMPTY_SECONDS = 1.0
_MAX_EDIT_FILES = 32  # more changes than this at once are an import, not an edit
_DEAD_ROWS = 2000
_STOPPING = "The daemon is stopping."

log = logging.getLogger(__name__)


class RefreshError(NotewatchError):
    """The index may not have the files as they are now."""


@dataclass(eq=False)
class _Request:
    paths: Collection[str]
    from_scratch: bool = False
    tidy: bool = False
    awaits_backlog: bool = False
    done: Event = field(default_factory=Event)
    failure: str = ""


class Pipeline:
    def __init__(self, index: Index, reconciler: Reconciler) -> None:
        self.problem = ""
        self.last_success: float | None = None
        self.last_change = 0.0  # by the monotonic clock
        self._index, self._reconciler = index, reconciler
        self._wake = Condition()
        self._hints = Debounce[str]()
        self._requests = [_Request({""}, awaits_backlog=True)]
        self._waiting: list[_Request] = []  # for the backlog to empty
        self._busy = True
        self._stopped = False
        self._thread = Thread(target=self._loop, name="pipeline", daemon=True)
        index.listeners.append(self._on_change)

    @property
    def backlog(self) -> int:
        """How many files of a bulk import are yet to be read."""
        return len(self._reconciler.backlog)

    @property
    def halted(self) -> str:
        """Why nothing is indexed, such as a vault that is not mounted."""
        return self._reconciler.halted[1] if self._reconciler.halted else ""

    @property
    def is_settled(self) -> bool:
        """Whether a file that is not in the index is really not in the vault."""
        return bool(self.last_success) and not (self.halted or self.backlog)

    def warnings(self) -> list[str]:
        """Returns a warning for replies while notes are still unread."""
        return [f"{unread:,} notes are not indexed yet."] if (unread := self.backlog) else []

    def problem_paths(self) -> list[str]:
        """The files and folders that the last scan could not read."""
        with self._index.lock:
            return list(self._reconciler.problems)

    def check_present(self) -> None:
        """Raises if the vault looks unmounted. Call it before writing there."""
        check_present(self._reconciler.root, expect_files=bool(self._index.notes))

    def start(self) -> None:
        with self._wake:
            self._hints.clear()  # the first scan covers them
        self._thread.start()

    def stop(self) -> None:
        with self._wake:
            self._stopped = True
            self._wake.notify()
        self._thread.join(10)

    def hint(self, path: str, quiet: float = QUIET_SECONDS) -> None:
        """Reports that a file or folder may have changed. The empty path is the whole vault."""
        with self._wake:
            idle = not self._hints
            self._hints.touch(path, quiet, max(quiet, LIMIT_SECONDS))
            if idle or len(self._hints) < _MAX_EDIT_FILES:
                self._wake.notify()

    def refresh(self, paths: Collection[str], from_scratch: bool = False) -> None:
        """Returns once the index has these files and folders as they are now, or raises."""
        self._submit(
            _Request(
                paths, from_scratch, tidy=from_scratch, awaits_backlog=from_scratch or "" in paths
            )
        )

    def await_backlog(self) -> None:
        """Returns once every file that has been found so far is read, or raises."""
        self._submit(_Request((), awaits_backlog=True))

    def refresh_or_raise(self, paths: Collection[str]) -> None:
        """Like `refresh`, with the exclusions read again. It also raises while halted."""
        self.refresh([*paths, IGNORE_FILE])
        if halted := self.halted:
            raise RefreshError(halted)

    def tidy_if_idle(self, seconds: float) -> None:
        dead, live = self._index.dead_and_live_rows()
        if time.monotonic() - self.last_change > seconds and dead > live / 100:
            self.tidy()

    def tidy(self) -> None:
        """Rebuilds the search index if edits have left dead rows, which skew word statistics."""
        self._submit(_Request((), tidy=True, awaits_backlog=True))

    def pending(self) -> int:
        """How many files are yet to be read. It is at least one while a scan is under way."""
        unscanned = self._busy or bool(self._requests or self._hints)
        return len(self._reconciler.backlog) or int(unscanned)

    def health(self) -> Health:
        path, problem = self._reconciler.halted or ("", self.problem)
        backlog = len(self._reconciler.backlog)
        state = "paused" if problem else "reading" if backlog else "current"
        return Health("notes", state, backlog, self.last_success, problem, path)

    def _on_change(self, _: object) -> None:
        self.last_change = time.monotonic()

    def _submit(self, request: _Request) -> None:
        with self._wake:
            if self._stopped:
                raise RefreshError(_STOPPING)
            self._requests.append(request)
            self._wake.notify()
        request.done.wait()
        if request.failure:
            raise RefreshError(request.failure)

    def _loop(self) -> None:
        while taken := self._next_work():
            try:
                with nullcontext() if self.backlog else releasing_memory():
                    self._step(*taken)
            except Exception as error:
                self.problem = describe_error(error)
                self._reconciler.backlog.clear()
                self._finish_waiting(self.problem)
                self.hint("", quiet=5)
        self._reconciler.close()
        self._waiting += self._requests
        self._finish_waiting(_STOPPING)

    def _next_work(self) -> tuple[set[str], list[_Request]] | None:
        with self._wake:
            while not self._stopped:
                due = self._hints.pop_due()
                self._busy = bool(due or self._requests or self._reconciler.backlog)
                if self._busy:
                    requests, self._requests = self._requests, []
                    self._waiting += requests
                    return due, requests
                left = self._hints.seconds_left()
                self._wake.wait(None if left is None else max(left, 0.002))
            return None

    def _step(self, hinted: set[str], requests: list[_Request]) -> None:
        reconciler = self._reconciler
        if hinted := {path for path in hinted if not self._is_half_written(path)}:
            self._compare(hinted)
        for request in requests:
            read_all = self._compare(request.paths, request.from_scratch) if request.paths else True
            if read_all and not request.awaits_backlog:
                self._waiting.remove(request)
                request.done.set()
        if reconciler.backlog:
            reconciler.read_some()
            if not reconciler.backlog:
                release_memory()
        if not reconciler.backlog:
            self._settle()

    def _compare(self, paths: Collection[str], from_scratch: bool = False) -> bool:
        """Reads a few changes at once and returns True. Many changes go to the backlog."""
        was_idle = not self._reconciler.backlog
        queued = self._reconciler.compare(paths, from_scratch)
        if len(queued) > _MAX_EDIT_FILES:
            if was_idle:
                log.info("Reading %d files", len(queued))
            self._reconciler.mark_stale(queued)
            return False
        self._reconciler.read_now(queued)
        return True

    def _is_half_written(self, path: str) -> bool:
        """Editors empty a file before they write it. A private note must not show in between."""
        with suppress(OSError):
            status = (self._reconciler.root / path).stat()
            age = time.time() - status.st_mtime
            if path.lower().endswith(".md") and not status.st_size and 0 <= age < _EMPTY_SECONDS:
                self.hint(path, quiet=_EMPTY_SECONDS / 4)
                return True
        return False

    def _settle(self) -> None:
        self._reconciler.close()  # its workers
        dead, live = self._index.dead_and_live_rows()
        if dead > max(_DEAD_ROWS, live) or (dead and any(r.tidy for r in self._waiting)):
            self._index.rebuild_search()
        if not self._reconciler.halted:
            self.problem, self.last_success = "", time.time()
        self._busy = False
        self._finish_waiting()

    def _finish_waiting(self, failure: str = "") -> None:
        with self._index.lock:
            self._index.lock.notify_all()  # the embedders wait for the end of an import
        for request in self._waiting:
            request.failure = failure
            request.done.set()
        self._waiting = []
