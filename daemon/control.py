"""Reaching, starting and stopping the daemon from another process."""

import os
import sys
import time
from contextlib import suppress

from daemon.client import Client, DisconnectedError
from daemon.locations import Place, config_home
from daemon.locks import daemon_exists
from indexers.errors import NotewatchError

_START_SECONDS = 600  # it may be waiting for a command's first index
_STOP_SECONDS = 60


def connect(place: Place, timeout: float | None = None) -> Client | None:
    """A connection, after waiting for a daemon that is starting. None if there is no daemon."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        try:
            return Client(place, timeout)
        except OSError:
            if not daemon_exists(place):
                return None
        time.sleep(0.02)
    raise NotewatchError(f"The daemon does not answer. See {place.log_file}.")


def start_daemon(place: Place) -> bool:
    """Start it in the background and wait for its socket. False if it was running already."""
    import subprocess
    import tempfile

    if client := connect(place):
        client.close()
        return False
    place.register()
    command = [sys.executable, "-P", "-m", "daemon", "run", "--quiet", place.vault]
    with tempfile.TemporaryFile(dir=place.state) as errors:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd="/",
            env=environment(),
            start_new_session=True,
        )
        while not (client := connect(place)):
            if process.poll() is not None and not daemon_exists(place):
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip().removeprefix("notewatch: ")
                raise NotewatchError(said or f"The daemon did not start. See {place.log_file}.")
            time.sleep(0.02)
    client.close()
    return True


def environment() -> dict[str, str]:
    """This process's, with the home made absolute, for a daemon that starts in another folder."""
    home = {"NOTEWATCH_HOME": config_home()} if os.environ.get("NOTEWATCH_HOME") else {}
    return {**os.environ, **home}


def stop_daemon(place: Place) -> bool:
    """Ask over the socket: no process id is trusted. False if it was not running."""
    client = connect(place, _STOP_SECONDS)
    if not client:
        return False
    with client, suppress(DisconnectedError, TimeoutError):
        client.call("stop")
    deadline = time.monotonic() + _STOP_SECONDS
    while daemon_exists(place):
        if time.monotonic() > deadline:
            raise NotewatchError(
                f"The daemon does not stop. Its process id is in {place.log_file}."
            )
        time.sleep(0.02)
    return True
