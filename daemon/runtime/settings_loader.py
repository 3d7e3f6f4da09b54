"""Applying the settings file. While it cannot be trusted, nothing goes to Claude or a model."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from glob import escape, glob
from threading import RLock

from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.settings.restrictions import nested_vaults, restricted_folders, save_rules
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.privacy.policy import Policy

_REREAD_SECONDS = 60  # even if no file seems to have changed
_MOVED = (
    "The vault's folder was moved or deleted, so Claude and models get no notes. "
    "Run `notewatch start NEW_FOLDER`: settings, index, service and hooks follow it."
)


class SettingsLoader:
    def __init__(self, runtime: Runtime, policy: Policy) -> None:
        self.listeners: list[Callable[[Settings], None]] = []
        self._runtime, self._policy = runtime, policy
        self._nested: list[VaultPaths] = []
        self._lock = RLock()  # or an older reading of the file could be applied last
        self._problem = ""
        self._stamp: object = ()
        self._applied: Settings | None = None
        self._polls: list[object] = [None]  # what the last three polls found

    def start(self) -> None:
        self.check()
        self._apply(self._runtime.settings)

    def add_listener(self, listener: Callable[[Settings], None]) -> None:
        """For a part that starts late. It is given the current settings at once."""
        with self._lock:
            self.listeners.append(listener)
            listener(self._runtime.settings)

    def reload(self) -> None:
        """If the file is wrong or has gone, this raises, and the earlier settings stay."""
        with self._lock:
            stamp = self._stat()
            try:
                settings = self._load()
            except (NotewatchError, OSError) as error:
                self._problem = str(error)
                self._restrict(self._runtime.settings)
                raise
            else:
                self._problem = ""
                self._restrict(settings)
                self._apply(settings)
            finally:
                self._stamp = stamp

    def check(self) -> None:
        """Reloads the settings. An error is not raised, but shows in `status`."""
        with suppress(NotewatchError, OSError):
            self.reload()

    def check_if_changed(self) -> None:
        """Cheap enough to run before each reply to Claude, so that a new rule holds at once."""
        if self._stat() != self._stamp:
            self.check()

    def needs_check(self) -> bool:
        """For the daemon's poll. It also sees vaults that are added, which may be nested.

        A change counts for two polls, since a second write in the same clock tick leaves no trace.
        """
        paths = self._runtime.paths
        vaults = glob(f"{escape(os.path.dirname(paths.config))}/*")
        stamps = {file: _stamp(file) for file in (paths.saved_rules_file, *vaults)}
        found = (self._stat(), stamps, time.monotonic() // _REREAD_SECONDS)
        self._polls = [*self._polls[-2:], found]
        return bool(self._problem) or any(earlier != found for earlier in self._polls)

    def health(self) -> Health:
        advice = " The earlier settings still apply, but Claude and models get no notes."
        problem = self._problem and self._problem + advice
        return Health("settings", self._runtime.paths.settings_file, problem=problem)

    def _load(self) -> Settings:
        paths = self._runtime.paths
        settings = load_settings(paths)
        # An editor may have emptied the file, and written it again since it was read.
        if lost := paths.lost_rules():
            raise NotewatchError(lost)
        if settings == Settings():
            settings = load_settings(paths)
        with suppress(OSError):  # a full disk must not keep a new rule from applying
            save_rules(paths, settings)
        return settings

    def _restrict(self, settings: Settings) -> None:
        paths = self._runtime.paths
        self._nested = nested_vaults(paths)
        self._policy.restrict(restricted_folders(paths, settings), blocked=self._problem)
        self._policy.set_moved(_MOVED if paths.has_moved() else "")
        if self._runtime.is_daemon and VaultPaths(paths.vault).vault != paths.vault:
            self._runtime.stopping.set()  # a command has found the vault at its new path

    def _apply(self, settings: Settings) -> None:
        if settings != self._applied:
            self._runtime.settings = self._applied = settings
            for listener in self.listeners:
                listener(settings)

    def _stat(self) -> object:
        paths = self._runtime.paths
        return os.path.isdir(paths.vault), [_stamp(v.settings_file) for v in (paths, *self._nested)]


def _stamp(file: str) -> object:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_ino, status.st_ctime_ns, status.st_size
    return None
