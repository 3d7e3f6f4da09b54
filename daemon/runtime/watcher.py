"""File events, passed on as hints. When they are not available, the scheduler polls instead."""

import errno
import logging
import os
import warnings
from collections.abc import Callable
from threading import Lock

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from daemon.runtime.stage import Health
from indexers.vault.exclusions import affects_exclusions
from indexers.vault.paths import is_dot_path

log = logging.getLogger(__name__)

# Not opening, closing or changes to a folder's listing: reading notes must cause no work.
_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent),
    *(events.FileMovedEvent, events.DirMovedEvent, events.EventsLostEvent),
]
_LIMITS = {
    errno.ENOSPC: "fs.inotify.max_user_watches=524288",
    errno.EMFILE: "fs.inotify.max_user_instances=1024",
}


class Watcher(events.FileSystemEventHandler):
    def __init__(self, root: str, hint: Callable[[str], None]) -> None:
        self.problem = ""
        self._root, self._hint = root, hint
        self._lock = Lock()
        self._observer: BaseObserver | None = None
        self._identity: tuple[int, int] | None = None
        self._last_failure = ""
        self._incomplete = False
        self.is_suspect = False  # some folders may have lost their watches
        # When a folder made later cannot be watched, watchdog only logs it.
        self._library_log = logging.getLogger("watchdog.observers.inotify")
        self._library_log.addFilter(self._on_library_log)
        # It also warns of a folder that was moved, by name, and that name may be held back.
        warnings.filterwarnings("ignore", category=RuntimeWarning, module="watchdog")

    @property
    def is_watching(self) -> bool:
        return self._observer is not None and not self._incomplete

    def check(self) -> None:
        """Starts watching, or starts again if the watch has died or may have gaps."""
        with self._lock:
            if self._observer and not self._is_healthy(self._observer):
                self._note_failure("The watch ended, and was started again.")
            elif self._observer and not self.is_suspect:
                return
            self.is_suspect = False
            self._stop()
            observer = Observer()
            try:
                self._identity = self._identify()
                observer.schedule(self, self._root, recursive=True, event_filter=_EVENTS)
                observer.start()
            except OSError as error:
                observer.stop()
                self._fail(error.errno, error.strerror)
                return
            self._observer, self.problem, self._incomplete = observer, "", False
        self._hint("")

    def stop(self) -> None:
        with self._lock:
            self._stop()
            self.problem, self.is_suspect = "", False

    def suspect(self) -> None:
        """Makes the next `check` watch every folder anew, and then compare the vault.

        inotify has a watch for each folder, and watchdog loses some when folders are made and moved
        in quick succession. On macOS it does not report lost events. Nothing says which were lost.
        """
        self.is_suspect = True

    def health(self) -> Health:
        state = "file events" if self.is_watching else "polling"
        return Health("watcher", f"{state}. {self._last_failure}".strip(". "), problem=self.problem)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._note_failure("Events overflowed; fs.inotify.max_queued_events allows more.")
            self.suspect()
            self._hint("")
        elif not event.is_synthetic:  # a folder's own event covers what is in it
            for full in filter(None, (event.src_path, event.dest_path)):
                # By depth, not length: macOS may spell the root's accents in another form.
                path = "/".join(os.fsdecode(full).split("/")[self._root.count("/") + 1 :])
                if not is_dot_path(path) or affects_exclusions(path) or path.endswith(".icloud"):
                    self._hint(path)
                    if event.is_directory:
                        self.suspect()

    def _identify(self) -> tuple[int, int]:
        status = os.stat(self._root)
        return status.st_dev, status.st_ino

    def _is_healthy(self, observer: BaseObserver) -> bool:
        threads = [observer, *observer.emitters]
        try:
            same_folder = self._identify() == self._identity
        except OSError:
            return False
        alive = len(threads) > 1 and all(thread.is_alive() for thread in threads)
        return same_folder and alive and not self._incomplete

    def _stop(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None

    def _on_library_log(self, record: logging.LogRecord) -> bool:
        if str(record.msg).startswith("Unable to"):
            self._incomplete = True
            self._fail(errno.ENOSPC, None)
        return False

    def _note_failure(self, message: str) -> None:
        self._last_failure = message
        log.warning("watcher: %s", message)

    def _fail(self, code: int | None, cause: str | None) -> None:
        problem = f"The vault cannot be watched ({cause}), so it is polled."
        if code in _LIMITS:
            fix = f"Run `sudo sysctl {_LIMITS[code]}`."
            problem = f"An inotify limit is reached, so the vault is polled. {fix}"
        if problem != self.problem:
            log.warning("watcher: %s", problem)
        self.problem = problem
