"""Noticing that the installed code is no longer the code that is running.

It imports only the standard library, since it must record the files before the slow imports.
"""

import logging
import os
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from glob import glob

_TOP = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_FULL_CHECK_SECONDS = 60  # between checks of every file, which find an edit to a checkout
_STABLE_CHECKS = 2
_IMPORT_SECONDS = 120

log = logging.getLogger(__name__)


class InstalledCode:
    def __init__(self) -> None:
        self.problem = ""
        self._marker = _stamp(__file__)
        self._running = self._last_seen = _stamps()
        self._stable_checks = 0  # how many checks in a row have found `_last_seen`
        self._next_full_check = time.monotonic() + _FULL_CHECK_SECONDS

    def is_outdated(self) -> bool:
        """Whether a restart is on its way. It costs one `stat`: an installer writes every file."""
        is_usable_change = self._last_seen != self._running and not self.problem
        return is_usable_change or _stamp(__file__) != self._marker

    def has_changed(self) -> bool:
        return _stamps() != self._running

    def is_ready_to_replace(self) -> bool:
        """Whether other code is installed, has stopped changing, and can be imported."""
        if not self.is_outdated() and time.monotonic() < self._next_full_check:
            return False
        self._next_full_check = time.monotonic() + _FULL_CHECK_SECONDS
        marker, now = _stamp(__file__), _stamps()
        if now != self._last_seen:
            self._last_seen, self._stable_checks, self.problem = now, 0, ""
        self._marker = marker
        if now == self._running or self.problem:
            return False
        self._stable_checks += 1
        if self._stable_checks < _STABLE_CHECKS:
            return False
        if failure := _import_failure():
            self.problem = (
                f"The installed notewatch has changed and does not load ({failure}), so the "
                "earlier one runs on and parts of it may fail. Install notewatch again."
            )
            log.warning("code: %s", self.problem)
        return not failure and _stamps() == now

    def await_installer(self) -> None:
        """Called just before the restart, in case an installer had only paused."""
        deadline = time.monotonic() + _IMPORT_SECONDS
        while _stamps() != self._last_seen and _import_failure() and time.monotonic() < deadline:
            time.sleep(1)


def _stamp(file: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_size
    return None


def _stamps() -> object:
    """Returns what identifies our source, the interpreter, and each library's version."""
    sources = {
        (folder, name, _stamp(f"{folder}/{name}"))
        for package in ("daemon", "indexers")
        for folder, _, names in os.walk(f"{_TOP}/{package}")
        for name in names
        if name.endswith(".py")
    }
    libraries = set(glob("*.dist-info", root_dir=sysconfig.get_path("purelib")))
    return sources, libraries, _stamp(sys.executable)


def _import_failure() -> str:
    """Every later version must keep `daemon.app`, or this one would not restart into it."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "daemon.app"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_IMPORT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if not done.returncode:
        return ""
    return done.stderr.strip().rpartition("\n")[2][:200] or f"status {done.returncode}"
