"""The socket: JSON-RPC 2.0, one message a line, a thread for each connection."""

import logging
import os
import socket
import stat
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from daemon.api.error_codes import (
    FAILED,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
)
from daemon.api.registry import InvalidParamsError, UnknownOperationError
from indexers.base.errors import NotewatchError

MAX_MESSAGE_BYTES = 8_000_000
MAX_CLIENTS = 200
MAX_BATCH = 100

_CODES = {UnknownOperationError: METHOD_NOT_FOUND, InvalidParamsError: INVALID_PARAMS}

log = logging.getLogger(__name__)
Call = Callable[[str, Any], Any]


def _error(id: Any, code: int, message: str) -> dict[str, Any]:
    message = message.encode(errors="replace").decode()  # it may name a file that is not UTF-8
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}


def answer(line: bytes, call: Call) -> Any:
    """Returns the reply to one line, or None if the line held only notifications."""
    try:
        message = msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _error(None, PARSE_ERROR, "The message is not valid JSON.")
    if isinstance(message, list) and 0 < len(message) <= MAX_BATCH:
        return [reply for request in message if (reply := _answer_one(request, call))] or None
    return _answer_one(message, call)


def _answer_one(request: Any, call: Call) -> dict[str, Any] | None:
    id = request.get("id") if isinstance(request, dict) else None
    if not isinstance(id, str | int | float | None):
        return _error(None, INVALID_REQUEST, "An id is a string or a number.")
    if not isinstance(request, dict) or not isinstance(request.get("method"), str):
        advice = f"Send an object with a method, or a list of up to {MAX_BATCH} of them."
        return _error(id, INVALID_REQUEST, advice)
    try:
        result = call(request["method"], request.get("params") or {})
        # Encoded here, so that the client gets an error for a result that JSON cannot hold.
        reply = {"jsonrpc": "2.0", "id": id, "result": msgspec.Raw(msgspec.json.encode(result))}
    except NotewatchError as error:
        reply = _error(id, _CODES.get(type(error), FAILED), str(error))
    except OSError as error:
        reply = _error(id, FAILED, str(error))
    except Exception as error:
        log.exception("A request failed")
        reply = _error(id, INTERNAL_ERROR, f"Internal error ({type(error).__name__}). See the log.")
    return reply if "id" in request else None


class Server:
    """Only the holder of the daemon's lock may create one: it replaces any existing socket."""

    def __init__(self, path: str, call: Call) -> None:
        self._path, self._call = Path(path), call
        self._lock = threading.Lock()
        self._idle: dict[socket.socket, None] = {}  # the longest idle first
        self._busy: set[socket.socket] = set()
        self._closed = threading.Event()
        self._listen()

    def check(self) -> None:
        """Listens anew if the socket's file was deleted. Open connections are kept."""
        if not (self._is_bound() or self._closed.is_set()):
            old = self._listener
            self._listen()
            _hang_up(old)
            old.close()
            log.warning("The socket was deleted, and is made again")

    def close(self) -> None:
        self._closed.set()
        if self._is_bound():
            self._path.unlink(missing_ok=True)
        _hang_up(self._listener)
        self._listener.close()
        with self._lock:
            for connection in self._idle:
                _hang_up(connection)

    def _listen(self) -> None:
        folder = self._path.parent
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
            raise NotewatchError(f"{folder} is not a folder of yours. Remove it.")
        folder.chmod(0o700)
        self._path.unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(self._path))
        self._path.chmod(0o600)
        listener.listen(512)
        self._listener, self._bound = listener, self._path.lstat()
        threading.Thread(target=self._accept, args=[listener], name="socket", daemon=True).start()

    def _is_bound(self) -> bool:
        with suppress(OSError):
            return os.path.samestat(self._path.lstat(), self._bound)
        return False

    def _accept(self, listener: socket.socket) -> None:
        while listener is self._listener and not self._closed.is_set():
            try:
                connection, _ = listener.accept()
            except OSError:  # closed, or out of file descriptors
                self._closed.wait(0.1)
                continue
            with self._lock:
                self._idle[connection] = None
                # Silent clients must not lock out the hook: the one idle for longest is dropped.
                if len(self._idle) + len(self._busy) > MAX_CLIENTS:
                    oldest = next(iter(self._idle))
                    del self._idle[oldest]
                    _hang_up(oldest)
            try:
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()
            except RuntimeError:  # out of threads, for now
                self._drop(connection)

    def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError), connection.makefile("rb") as lines:
            while line := lines.readline(MAX_MESSAGE_BYTES + 1):
                if len(line) > MAX_MESSAGE_BYTES:
                    limit = f"A message may have at most {MAX_MESSAGE_BYTES // 10**6} MB."
                    _send(connection, _error(None, INVALID_REQUEST, limit))
                    while line and not line.endswith(b"\n"):
                        line = lines.readline(1 << 16)
                elif line.strip() and (reply := self._answer(connection, line)):
                    _send(connection, reply)
        self._drop(connection)

    def _drop(self, connection: socket.socket) -> None:
        with self._lock:
            self._idle.pop(connection, None)
        connection.close()

    def _answer(self, connection: socket.socket, line: bytes) -> Any:
        with self._lock:
            self._idle.pop(connection, None)
            self._busy.add(connection)
        try:
            return answer(line, self._call)
        finally:
            with self._lock:
                self._busy.remove(connection)
                self._idle[connection] = None


def _send(connection: socket.socket, reply: Any) -> None:
    connection.sendall(msgspec.json.encode(reply) + b"\n")


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
