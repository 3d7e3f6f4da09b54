"""What all stages have in common."""

import logging
import time
from collections.abc import Callable
from threading import Condition, Lock, Thread
from typing import Any, Literal

from msgspec import Struct

from daemon.runtime.allocator import releasing_memory
from daemon.runtime.debounce import Debounce
from daemon.runtime.runtime import Runtime
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS, _MAX_RETRY_SECONDS = 2.0, 300.0


class Health(Struct):
    name: str
    state: str  # a few words on what it is doing
    backlog: int = 0
    last_success: float | None = None  # seconds since the epoch
    problem: str = ""  # the cause, and what to do
    path: str = ""  # the file that the problem is with
    mode: Literal["on", "idle", "off"] = "on"  # an idle part starts by itself when it has work


class NotReady(Exception):
    """Raised for `doctor` by a part that cannot be tried yet."""


def describe_error(error: Exception) -> str:
    """Returns a message for `status`. Call it while handling the error."""
    if isinstance(error, NotewatchError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    log.exception("Unexpected failure")
    return f"Internal error ({type(error).__name__}). See `notewatch logs`."


class Stage:
    """Runs `work` once requests have gone quiet, and retries with backoff if it fails."""

    name: str

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.is_daemon = runtime.is_daemon
        self.problem = ""
        self.last_success: float | None = None
        self._wake = Condition()
        self._requests = Debounce[None]()
        self._working = Lock()
        self._retry = _FIRST_RETRY_SECONDS
        self._stopped = False
        self._thread = Thread(target=self._loop, name=self.name, daemon=True)

    @property
    def settings(self) -> Settings:
        return self._runtime.settings

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def work(self) -> None:
        raise NotImplementedError

    def health(self) -> Health:
        raise NotImplementedError

    def configure(self, settings: Settings) -> None:
        """Called before the start, and whenever the settings change."""

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        """By name, an APScheduler trigger and what the daemon runs on it. Follows `configure`."""
        return {}

    def problems(self) -> dict[str, str]:
        """For `status`: by path, what is wrong with single files."""
        return {}

    def catch_up(self) -> bool:
        """Does the part of its work that `sync` waits for. Returns whether that succeeded."""
        return True

    def is_due(self) -> bool:
        """Whether a command that runs with no daemon must wait for `catch_up`."""
        return True

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Asks it to stop, and interrupts what it is waiting for."""
        with self._wake:
            self._stopped = True
            self._wake.notify()

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def close(self) -> None:
        """Called once every stage has stopped, to save what is left and release resources."""

    def wake(self, quiet: float = 0, limit: float = 0) -> None:
        """Like `request`, but only in a daemon: a command does no work in the background."""
        if self.is_daemon:
            self.request(quiet, limit)

    def request(self, quiet: float = 0, limit: float = 0) -> None:
        with self._wake:
            self._requests.touch(None, quiet, max(quiet, limit))
            self._wake.notify()

    def run_now(self, work: Callable[[], None] | None = None) -> bool:
        """Runs `work`, or the given function, on this thread. Returns whether it succeeded."""
        with releasing_memory(), self._working:
            with self._wake:
                self._requests.clear()
            try:
                (work or self.work)()
            except Exception as error:
                self.fail(error)
                return False
            if self.problem:
                log.info("%s: working again", self.name)
            self.problem, self.last_success, self._retry = "", time.time(), _FIRST_RETRY_SECONDS
            return True

    def fail(self, error: Exception, retry: float = 0) -> None:
        problem = describe_error(error)
        if problem != self.problem:
            log.warning("%s: %s", self.name, problem)
        self.problem = problem
        self.request(retry or self._retry)
        self._retry = min(2 * self._retry, _MAX_RETRY_SECONDS)

    def report(self, state: str, backlog: int = 0, path: str = "") -> Health:
        return Health(self.name, state, backlog, self.last_success, self.problem, path)

    def report_idle(self, state: str) -> Health:
        return Health(self.name, state, 0, self.last_success, self.problem, mode="idle")

    def report_off(self, reason: str = "") -> Health:
        """For a part that does nothing until the user turns it on."""
        state = f"off: {reason}" if reason else "off"
        return Health(self.name, state, 0, self.last_success, self.problem, mode="off")

    def _loop(self) -> None:
        while True:
            with self._wake:
                while not self._stopped and not self._requests.pop_due():
                    self._wake.wait(self._requests.seconds_left())
                if self._stopped:
                    return
            self.run_now()
