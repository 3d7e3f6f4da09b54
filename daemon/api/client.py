"""The socket's client. The hook uses it, so it imports `_socket`, which loads ten times faster."""

import _socket
import os

from daemon.settings.paths import VaultPaths
from indexers.base.errors import NotewatchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class DisconnectedError(NotewatchError):
    """The daemon went away. Whether it carried out the request is not known."""


class Client:
    """A connection to the daemon. Creating one raises OSError if no daemon is listening."""

    def __init__(self, paths: VaultPaths, timeout: float | None = None) -> None:
        # In /tmp, someone else could have made the folder in order to read our prompts.
        if os.stat(paths.socket).st_uid != os.getuid():
            raise NotewatchError(f"{paths.socket} belongs to another user.")
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            self._socket.settimeout(timeout)
            self._socket.connect(paths.socket)
        except OSError:
            self.close()
            raise

    def call(self, method: str, params: "dict[str, Any] | None" = None) -> "Any":
        reply = self.request(method, params)
        if "error" in reply:
            raise NotewatchError(reply["error"]["message"])
        return reply["result"]

    def request(self, method: str, params: "dict[str, Any] | None") -> "dict[str, Any]":
        """Returns the whole reply, with its result or its error."""
        import json

        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        line = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        return dict(json.loads(self.exchange(line)))

    def exchange(self, line: bytes) -> bytes:
        """Sends one line, and returns the line that answers it."""
        try:
            self._socket.sendall(line + b"\n")
            parts = [self._socket.recv(1 << 16)]
            while parts[-1] and not parts[-1].endswith(b"\n"):
                parts.append(self._socket.recv(1 << 16))
        except ConnectionError:
            parts = [b""]
        if not parts[-1]:
            raise DisconnectedError("The daemon stopped before it answered. Try again.")
        return b"".join(parts)

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
