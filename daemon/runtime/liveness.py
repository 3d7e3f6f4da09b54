"""Noticing that the daemon has hung, with or without systemd's watchdog."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from daemon.runtime.self_check import TICK_SECONDS
from daemon.runtime.systemd_notify import Notifier
from indexers.base.errors import NotewatchError

PROBE_SECONDS, REPORT_SECONDS, RESTART_SECONDS = 15, 45, 180

log = logging.getLogger(__name__)


class Liveness:
    """`probe` returns a line of status. If it hangs or raises, the daemon counts as stuck."""

    def __init__(
        self, probe: Callable[[], str], restart: Callable[[], None], notifier: Notifier
    ) -> None:
        self._probe, self._restart, self._notifier = probe, restart, notifier
        # Counted in checks and not by a clock, so that a laptop's sleep is no hang.
        self._silent_seconds = 0.0

    def start(self, stopping: Event) -> None:
        Thread(target=self._loop, args=[stopping], name="liveness", daemon=True).start()

    def check(self) -> None:
        self._silent_seconds += TICK_SECONDS
        if self._silent_seconds >= RESTART_SECONDS:
            log.error("No progress for %d seconds, so the daemon restarts", RESTART_SECONDS)
            self._restart()
        if self._silent_seconds >= REPORT_SECONDS:
            raise NotewatchError(
                "It is stuck, perhaps on a drive or a dialog that does not answer. The daemon "
                f"restarts after {RESTART_SECONDS // 60} minutes of this."
            )

    def _loop(self, stopping: Event) -> None:
        while not stopping.wait(min(PROBE_SECONDS, self._notifier.interval)):
            try:
                self._notifier.send("WATCHDOG=1", f"STATUS={self._probe()}")
                self._silent_seconds = 0
            except (NotewatchError, OSError):  # what failed reports it
                pass
