"""`notewatch mcp`: passes each request on stdin to the daemon, and prints the reply.

Each Claude Code window has one of these, so it imports only the standard library. It keeps no
connection and no state, so a restart or an upgrade of the daemon breaks nothing.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

from daemon.api.client import Client, DisconnectedError
from daemon.api.error_codes import FAILED, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR
from daemon.settings.paths import VaultPaths
from indexers.base.errors import NotewatchError

Json = dict[str, Any]

CALL_SECONDS = 300
# How long the daemon has to answer. Claude Code gives the whole handshake 30 seconds.
_SECONDS = {"initialize": 5, "tools/list": 5, "tools/call": CALL_SECONDS}
_PARALLEL_REQUESTS = 16


class Relay:
    def __init__(self, paths: VaultPaths) -> None:
        self._paths = paths
        self._folders = list(filter(None, (os.environ.get("CLAUDE_PROJECT_DIR"), os.getcwd())))
        self._stdout = Lock()

    def serve(self) -> None:
        """Returns when the client has closed stdin and has its replies."""
        with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
            for line in filter(bytes.strip, sys.stdin.buffer):
                try:
                    message = json.loads(line.decode(errors="replace"))
                except (ValueError, RecursionError):
                    self._send(None, _error(PARSE_ERROR, "The message is not valid JSON."))
                    continue
                if not isinstance(message, dict):
                    self._send(None, _error(INVALID_REQUEST, "Send one object a line."))
                elif "id" in message and "method" in message:  # else it needs no reply
                    pool.submit(self._reply, message)

    def _reply(self, message: Json) -> None:
        try:
            reply = self._answer(str(message["method"]), message.get("params") or {})
        except (NotewatchError, OSError, ValueError) as error:
            reply = _error(FAILED, str(error))
        self._send(message["id"], reply)

    def _answer(self, method: str, params: Any) -> Json:
        if method == "ping":
            return {"result": {}}
        if method not in _SECONDS:  # a client that tried `server/discover` then sends `initialize`
            return _error(METHOD_NOT_FOUND, "Method not found")
        request = {"method": method, "params": params, "folders": self._folders}
        try:
            with Client(self._paths, _SECONDS[method]) as client:
                reply = client.request("mcp", request)
            if reply.get("error", {}).get("code") != METHOD_NOT_FOUND:  # else the daemon is older
                return reply
        except TimeoutError:
            if method == "tools/call":
                raise NotewatchError(
                    f"No answer in {CALL_SECONDS} seconds. The daemon may still be working on it."
                ) from None
        except DisconnectedError:
            request["is_repeat"] = True
        except OSError:  # no daemon is listening
            pass
        return self._ask_fallback(request)

    def _ask_fallback(self, request: Json) -> Json:
        command = [sys.executable, "-P", "-m", "daemon.mcp.fallback", self._paths.vault]
        line = json.dumps({"id": 1, "method": "mcp", "params": request}, ensure_ascii=False)
        done = subprocess.run(command, input=line.encode(errors="replace"), stdout=subprocess.PIPE)
        if done.returncode:
            raise NotewatchError("notewatch could not run. `notewatch doctor` may say why.")
        return dict(json.loads(done.stdout))

    def _send(self, id: object, reply: Json) -> None:
        with self._stdout:
            print(json.dumps(reply | {"jsonrpc": "2.0", "id": id}), flush=True)


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
