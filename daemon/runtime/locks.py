"""Kernel locks, which a crash cannot leave behind.

`daemon` is held by the daemon for its whole life. `writer` is held by whoever may change the
index: the daemon, or a command that runs without one.
"""

import fcntl
import os
import time

from daemon.settings.moved_vaults import checksum
from daemon.settings.paths import VaultPaths
from indexers.base.errors import NotewatchError
from indexers.base.platform import process_namespace

TYPE_CHECKING = False  # importing `typing` would slow every command
if TYPE_CHECKING:
    from typing import Self

STARTING, SERVING, STOPPING = "starting", "serving", "stopping"
_INHERITED = "NOTEWATCH_LOCKS"  # from the code that ran in this process before an upgrade


class FileLock:
    def __init__(self, file: str) -> None:
        self.file = file
        self.descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)

    def take(self, timeout: float = 0, mode: int = fcntl.LOCK_EX) -> bool:
        deadline = time.monotonic() + timeout
        while True:
            try:
                fcntl.flock(self.descriptor, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.02)
            else:
                return True

    def is_intact(self) -> bool:
        """A lock whose file was deleted keeps nobody out."""
        try:
            return os.path.samestat(os.stat(self.file), os.fstat(self.descriptor))
        except (FileNotFoundError, NotADirectoryError):
            return False

    def retake(self) -> bool:
        """Locks a new file under the same descriptor. Returns False if another process has it."""
        with FileLock(self.file) as new:
            if is_taken := new.take(timeout=0.3):
                os.dup2(new.descriptor, self.descriptor, inheritable=False)
            return is_taken

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)


class Lock(FileLock):
    def __init__(self, paths: VaultPaths, name: str) -> None:
        super().__init__(f"{paths.state}/{name}.lock")


class DaemonLock:
    """Locks a file in the state folder, and a fallback in /tmp in case that folder is deleted.

    The fallback also says which process holds it, and whether that is starting, serving or
    stopping.
    """

    def __init__(self, paths: VaultPaths, phase: str = "") -> None:
        paths.register()
        self._paths = paths
        self._main = Lock(paths, "daemon")
        self._fallback = FileLock(file) if (file := _fallback_file(paths, create=True)) else None
        self._locks = [self._main, *filter(None, [self._fallback])]
        for descriptor in os.environ.pop(_INHERITED, "").split():
            os.close(int(descriptor))
        if not all(lock.take(timeout=0.3) for lock in self._locks):  # a command may be testing it
            for lock in self._locks:
                os.close(lock.descriptor)
            raise NotewatchError(f"A daemon is already running for {paths.vault}.")
        self.announce(phase)

    def announce(self, phase: str) -> None:
        self._phase = phase
        if self._fallback:
            line = f"{phase} {os.getpid()} {process_namespace()}" if phase else ""
            try:
                os.pwrite(self._fallback.descriptor, line.ljust(80).encode(), 0)
            except OSError:  # a full disk
                os.ftruncate(self._fallback.descriptor, 0)

    def is_intact(self) -> bool:
        return all(lock.is_intact() for lock in self._locks)

    def retake(self) -> bool:
        """Locks deleted files again. Returns False if another daemon has started meanwhile."""
        if not _fallback_file(self._paths, create=True):
            self._fallback, self._locks = None, [self._main]
        is_taken = all(lock.is_intact() or lock.retake() for lock in self._locks)
        self.announce(self._phase)
        return is_taken

    def hand_over(self) -> None:
        """Keeps it held across an exec, so that no other daemon starts in the gap."""
        self.announce(STARTING)
        for lock in self._locks:
            os.set_inheritable(lock.descriptor, True)
        os.environ[_INHERITED] = " ".join(str(lock.descriptor) for lock in self._locks)

    def __enter__(self) -> "DaemonLock":
        return self

    def __exit__(self, *_: object) -> None:
        if self._fallback and self._fallback.is_intact():
            os.unlink(self._fallback.file)
        for lock in self._locks:
            os.close(lock.descriptor)


def daemon_exists(paths: VaultPaths) -> bool:
    """Whether one is starting, running or stopping."""
    return _is_held(f"{paths.state}/daemon.lock") or _is_held(_fallback_file(paths))


def daemon_phase(paths: VaultPaths) -> tuple[str, int | None]:
    """Returns the phase that the daemon last announced, and its process id if valid here."""
    if _is_held(file := _fallback_file(paths)):
        try:
            with open(file) as fallback:
                phase, pid, namespace = fallback.read().split()
            return phase, int(pid) if namespace == process_namespace() else None
        except (OSError, ValueError):
            pass
    return "", None


def _fallback_file(paths: VaultPaths, create: bool = False) -> str:
    """Returns "" if /tmp has no folder that only we can write to."""
    folder = f"/tmp/notewatch-{os.getuid()}"  # not $TMPDIR, which a service may see differently
    try:
        if create:
            os.makedirs(folder, 0o700, exist_ok=True)
        status = os.lstat(folder)
    except OSError:
        return ""
    is_ours = status.st_uid == os.getuid() and status.st_mode == 0o40700
    file = f"{folder}/{checksum(paths.state)}-{paths.id}.lock"
    return file if is_ours and os.access(folder, os.W_OK) else ""


def _is_held(file: str) -> bool:
    try:
        with open(file, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (FileNotFoundError, NotADirectoryError):
        pass
    return False
