"""Answers one of the relay's requests when the daemon cannot, in a process that then ends.

A handshake starts no daemon and waits for none. A tool call starts it.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from daemon.api.client import Client, DisconnectedError
from daemon.api.gate import check_enabled
from daemon.api.server import answer
from daemon.mcp.relay import CALL_SECONDS
from daemon.mcp.server import McpServer
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.setup.control import connect, start_daemon
from indexers.base.errors import NotewatchError

_CATCH_UP_SECONDS = 8


class RemoteGate:
    """The daemon's gate, from another process."""

    def __init__(self, paths: VaultPaths) -> None:
        self._paths = paths

    def check_enabled(self, folders: Sequence[str]) -> None:
        check_enabled(load_settings(self._paths), folders)

    def call(self, method: str, params: Any, folders: Sequence[str] = ()) -> Any:
        self.check_enabled(folders)
        try:
            with self._connect() as client:
                return client.call(method, params)
        except (TimeoutError, DisconnectedError):
            raise NotewatchError(
                "The daemon did not answer. See whether this was done before you try again."
            ) from None

    def _connect(self) -> Client:
        if client := connect(self._paths, CALL_SECONDS):
            return client
        start_daemon(self._paths)
        # Let it index what changed while it was down, but do not wait for a whole first index.
        with suppress(OSError, NotewatchError), Client(self._paths, _CATCH_UP_SECONDS) as client:
            client.call("sync")
        return Client(self._paths, CALL_SECONDS)


if __name__ == "__main__":
    server = McpServer(sys.argv[1], RemoteGate(VaultPaths(sys.argv[1])))
    sys.stdout.buffer.write(msgspec.json.encode(answer(sys.stdin.buffer.read(), server.call)))
