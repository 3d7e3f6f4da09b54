"""Telling systemd that the daemon is ready, and that it is still getting work done."""

import os
import socket
from contextlib import suppress

_PINGS_PER_PERIOD = 4
_VARIABLES = ("NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID")


class Notifier:
    """Does nothing unless systemd has asked."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no child process notifies systemd.
        self._variables = {name: os.environ.pop(name) for name in _VARIABLES if name in os.environ}
        address, period, pid = (self._variables.get(name, "") for name in _VARIABLES)
        self._address = "\0" + address[1:] if address.startswith("@") else address
        is_watched = address and period.isdigit() and pid in ("", str(os.getpid()))
        self.interval = int(period) / 1e6 / _PINGS_PER_PERIOD if is_watched else float("inf")

    def send(self, *lines: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.settimeout(1)
                channel.sendto("\n".join(lines).encode(), self._address)

    def hand_over(self) -> None:
        """Before an exec, puts the variables back for the new code."""
        self.send("WATCHDOG=1")
        os.environ.update(self._variables)
