"""`notewatch mcp` as a client sees it: JSON-RPC lines on a child's stdin and stdout."""

import itertools
import json
import subprocess


class ToolError(Exception):
    pass


class McpClient:
    def __init__(self, vault, cwd="/"):
        self.process = subprocess.Popen(
            [vault.bin / "notewatch", "mcp", "--vault", vault.root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=cwd,
        )
        self._ids = itertools.count()

    def __enter__(self):
        self.greeting = self.request(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "test", "version": "1"},
        )
        self._send({"method": "notifications/initialized"})
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0

    def request(self, method, /, **params):
        self._send({"id": next(self._ids), "method": method, "params": params})
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise ToolError(reply["error"]["message"])
        return reply["result"]

    def text(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        if result["isError"]:
            raise ToolError(result["content"][0]["text"])
        return result["content"][0]["text"]

    def call(self, tool, /, **arguments):
        return json.loads(self.text(tool, **arguments))

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
