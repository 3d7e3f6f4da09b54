"""Reaching, starting and stopping the daemon from another process."""

import json
import os
import time

from daemon.api.client import Client, DisconnectedError
from daemon.runtime.locks import STARTING, STOPPING, daemon_exists, daemon_phase
from daemon.runtime.process import EarlierDaemonError, NotAnsweringError, daemon_command
from daemon.settings.paths import VaultPaths, home_variable
from indexers.base.errors import NotewatchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from daemon.setup.service.manager import Service

_START_SECONDS = 600  # it may be waiting for a command's first index
_STOP_SECONDS = 60
_PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'


def answer_seconds() -> float:
    """How long a daemon may be silent before it counts as frozen."""
    return float(os.environ.get("NOTEWATCH_ANSWER_SECONDS") or 4)


def connect(paths: VaultPaths, timeout: float | None = None) -> Client | None:
    """Connects, waiting for a daemon that is starting. Returns None if there is no daemon.

    A daemon of the first release, which cannot restart itself after an upgrade, is replaced.
    """
    try:
        return _connect(paths, timeout, 4 * answer_seconds(), _START_SECONDS)
    except EarlierDaemonError:
        stop_daemon(paths)
        _start(paths)
    try:
        return _connect(paths, timeout, 4 * answer_seconds(), _START_SECONDS)
    except EarlierDaemonError:
        raise NotewatchError(
            "The service runs an earlier version of notewatch. Run `notewatch service install`."
        ) from None


def ask_status(paths: VaultPaths, note: str = "") -> "dict[str, Any] | None":
    """Returns the daemon's status, or None. It changes nothing, and ends within seconds."""
    seconds = answer_seconds()
    if not (client := _connect(paths, seconds, seconds, 2 * seconds)):
        return None
    with client:
        try:
            return dict(client.call("status", {"note": note}))
        except TimeoutError:
            raise NotAnsweringError(paths) from None


def _connect(
    paths: VaultPaths, timeout: float | None, silent_seconds: float, start_seconds: float
) -> Client | None:
    """Waits `silent_seconds` for a serving daemon, and `start_seconds` for a starting one."""
    start = last_sign_of_life = time.monotonic()
    while True:
        try:
            with Client(paths, silent_seconds) as client:
                reply = json.loads(client.exchange(_PING))
            if "result" not in reply:
                raise EarlierDaemonError
            # A restart waits for the installer to finish. If that takes long, use the old code.
            if not reply["result"]["restarting"] or time.monotonic() > start + silent_seconds:
                return Client(paths, timeout)
            last_sign_of_life = time.monotonic()
        except TimeoutError:
            raise NotAnsweringError(paths) from None
        except (OSError, DisconnectedError):
            if not daemon_exists(paths):
                return None
            if daemon_phase(paths)[0] in (STARTING, STOPPING):
                last_sign_of_life = time.monotonic()
            if time.monotonic() > min(last_sign_of_life + silent_seconds, start + start_seconds):
                raise NotAnsweringError(paths) from None
        time.sleep(0.02)


def start_daemon(paths: VaultPaths) -> bool:
    """Starts it in the background and waits for its socket. Returns False if it was running."""
    if client := connect(paths):
        client.close()
        return False
    _start(paths)
    return True


def _start(paths: VaultPaths) -> None:
    import subprocess
    import tempfile

    paths.register()
    if service := _installed_service(paths):
        start_service(service)
        return
    with tempfile.TemporaryFile(dir=paths.state) as errors:
        process = subprocess.Popen(
            daemon_command(paths),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd="/",
            env=os.environ | home_variable(),
            start_new_session=True,
        )
        deadline = time.monotonic() + _START_SECONDS
        while not _is_listening(paths):
            if process.poll() is not None and not daemon_exists(paths):
                errors.seek(0)
                message = errors.read().decode(errors="replace").strip().removeprefix("notewatch: ")
                raise NotewatchError(message or f"The daemon did not start. See {paths.log_file}.")
            if time.monotonic() > deadline:
                raise NotAnsweringError(paths)
            time.sleep(0.02)


def _is_listening(paths: VaultPaths) -> bool:
    try:
        Client(paths, answer_seconds()).close()
    except OSError:
        return False
    return True


def check_can_start(paths: VaultPaths) -> None:
    """Raises what a daemon would fail on: wrong settings, or state from a newer version."""
    from pathlib import Path

    from daemon.runtime.state import check_state
    from daemon.settings.file import load_settings

    load_settings(paths)
    check_state(Path(paths.state))


def start_service(service: "Service") -> None:
    paths = service.paths
    check_can_start(paths)  # or only the manager's log would have the error
    service.start()
    deadline = time.monotonic() + _START_SECONDS
    while not _is_listening(paths):
        time.sleep(0.1)
        if not (service.is_active() or daemon_exists(paths)) or time.monotonic() > deadline:
            raise NotewatchError(f"The service did not start. See {service.log_location()}.")


def _installed_service(paths: VaultPaths) -> "Service | None":
    """Returns None also if the manager cannot be reached, so that the daemon is run directly."""
    from daemon.setup.service import service_for

    service = service_for(paths)
    return service if service.file.exists() and service.is_reachable() else None


def stop_daemon(paths: VaultPaths) -> bool:
    """Returns False if none was running. A frozen daemon is killed, which loses nothing."""
    import signal

    existed = daemon_exists(paths)
    if existed and not _ask_to_stop(paths):
        phase, _ = daemon_phase(paths)
        if phase != STOPPING:
            _signal(paths, signal.SIGTERM if phase == STARTING else signal.SIGKILL)
    if service := _installed_service(paths):
        service.stop()  # also if it is only waiting to be restarted
    if not _has_ended(paths, _STOP_SECONDS):
        _signal(paths, signal.SIGKILL)
        if not _has_ended(paths, answer_seconds()):
            raise NotewatchError("The daemon cannot be killed. Check the vault's drive.")
    return existed


def _ask_to_stop(paths: VaultPaths) -> bool:
    """Returns whether the daemon accepted the request, or has already gone."""
    deadline = time.monotonic() + answer_seconds()
    while daemon_exists(paths):
        try:
            with Client(paths, answer_seconds()) as client:
                client.call("stop")
            break
        except (OSError, DisconnectedError):  # the daemon soon replaces a deleted socket
            if time.monotonic() > deadline or daemon_phase(paths)[0] in (STARTING, STOPPING):
                return False
            time.sleep(0.02)
    return True


def _signal(paths: VaultPaths, number: int) -> None:
    """The id is trusted only while its writer holds the lock, so no other process is hit."""
    from contextlib import suppress

    if pid := daemon_phase(paths)[1]:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
    elif daemon_exists(paths):
        raise NotewatchError(f"The daemon does not stop. Its process id is in {paths.log_file}.")


def _has_ended(paths: VaultPaths, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while (exists := daemon_exists(paths)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not exists
