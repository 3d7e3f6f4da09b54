"""The daemon's regular checks of itself. Each repairs what it can, and raises for the rest."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Thread

from daemon.runtime.stage import Health, describe_error

TICK_SECONDS = 2.0  # waking with cold caches is most of what an idle daemon costs

log = logging.getLogger(__name__)


@dataclass
class RepairCheck:
    name: str
    run: Callable[[], object]
    problem: str = ""

    def perform(self) -> None:
        try:
            self.run()
        except Exception as error:
            if not self.problem:
                self.problem = describe_error(error)
                log.warning("%s: %s", self.name, self.problem)
        else:
            self.problem = ""


class SelfCheck:
    """Runs the checks on its own thread, since the scheduler is one of the things checked."""

    def __init__(self, checks: list[RepairCheck], stopping: Event) -> None:
        self._checks, self._stopping = checks, stopping
        self._last_success: float | None = None
        self._thread = Thread(target=self._loop, name="self-check", daemon=True)

    def __enter__(self) -> "SelfCheck":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(2)

    def health(self) -> Health:
        problem = " ".join(f"{c.name}: {c.problem}" for c in self._checks if c.problem)
        state = "a check fails" if problem else "all checks pass"
        return Health("self-check", state, last_success=self._last_success, problem=problem)

    def _loop(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            for check in self._checks:
                if not self._stopping.is_set():
                    check.perform()
            if not any(check.problem for check in self._checks):
                self._last_success = time.time()
