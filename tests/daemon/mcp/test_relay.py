"""The relay against a socket that stands in for a daemon in trouble."""

import json
import socket
import subprocess
import threading
from contextlib import closing

import pytest

from daemon.api.server import Server
from tests.support.mcp import McpClient, ToolError
from tests.support.vault import BIN


def test_bad_messages_get_errors_and_notifications_get_nothing(vault):
    lines = b'{"id":\n[]\n\n{"method":"notifications/cancelled"}\n{"id":"a","method":"ping"}\n'
    command = [BIN / "notewatch", "mcp", "--vault", vault.root]
    replies = map(json.loads, subprocess.check_output(command, input=lines).splitlines())
    found = [(r["id"], r["error"]["code"] if "error" in r else r["result"]) for r in replies]
    assert found == [(None, -32700), (None, -32600), ("a", {})]


def test_a_daemon_from_before_the_relay_still_serves(open_vault):
    with closing(Server(open_vault.paths.socket, open_vault.app.gate.call)):
        client = McpClient(open_vault)
        assert client.call("list")["total"] == 0
        client.close()


def test_a_write_is_not_repeated_after_the_daemon_died_on_it(vault):
    vault.paths.register()
    listener = socket.socket(socket.AF_UNIX)
    with listener:
        listener.bind(vault.paths.socket)
        listener.listen()
        threading.Thread(target=lambda: listener.accept()[0].close(), daemon=True).start()
        client = McpClient(vault)
        with pytest.raises(ToolError, match="See whether this was done"):
            client.call("remember", text="Only once.")
        client.close()
    assert not list(vault.root.rglob("*.md"))
