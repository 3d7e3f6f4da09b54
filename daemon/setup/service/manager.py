"""What systemd and launchd have in common."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from daemon.runtime.process import daemon_command
from daemon.settings.moved_vaults import checksum
from daemon.settings.paths import VaultPaths, home_variable
from indexers.base.errors import NotewatchError

TEMPLATES = Path(__file__).parent / "templates"
_SECONDS = 120


class ManagerError(NotewatchError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Service(ABC):
    platform: str
    name: str
    file: Path

    def __init__(self, paths: VaultPaths) -> None:
        self.paths = paths
        # Another NOTEWATCH_HOME is another installation, with its own index and socket.
        self.id = f"{paths.id}-{checksum(paths.state)}" if home_variable() else paths.id
        self.command = daemon_command(paths)

    @abstractmethod
    def render(self) -> str: ...

    @abstractmethod
    def program(self) -> str:
        """The interpreter that the installed file names."""

    @abstractmethod
    def is_reachable(self) -> bool:
        """Whether the manager answers. In a container or a bare ssh login it may not."""

    @abstractmethod
    def enable(self) -> None:
        """Loads the service file, and has it start at each login."""

    @abstractmethod
    def disable(self) -> None: ...

    @abstractmethod
    def start(self) -> None:
        """Starts the service, without waiting for the daemon."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def is_active(self) -> bool:
        """Starting or running, and not waiting to be restarted."""

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def log_location(self) -> str: ...

    def forget(self, is_reachable: bool) -> None:  # noqa: B027
        """Called once the file is removed."""

    def caveats(self) -> list[str]:
        return []


def run_manager(*command: str, environment: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
            env=environment,
        )
    except FileNotFoundError:
        raise ManagerError(f"There is no `{command[0]}` on this machine.") from None
    except subprocess.TimeoutExpired:
        raise ManagerError(f"`{' '.join(command)}` does not answer.") from None
    if done.returncode:
        output = done.stderr.strip().rstrip(".") or f"status {done.returncode}"
        raise ManagerError(f"`{' '.join(command)}` failed: {output}.", done.returncode)
    return done.stdout


def succeeds(*command: str, environment: dict[str, str] | None = None) -> bool:
    try:
        run_manager(*command, environment=environment)
    except ManagerError:
        return False
    return True
