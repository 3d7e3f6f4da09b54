"""The real `codex` program as an MCP client, set up as the manual says."""

import json
import os
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.support.claude import bare_path, program
from tests.support.vault import BIN

SEARCH = {
    "type": "function_call",
    "call_id": "one",
    "namespace": "mcp__notewatch",
    "name": "search",
    "arguments": json.dumps({"query": "tide"}),
}
DONE = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "OK."}]}


class Responses(BaseHTTPRequestHandler):
    """Plays OpenAI's Responses API: a model that searches once, and is then done."""

    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        item = SEARCH if len(self.server.requests) == 1 else DONE
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Responses) as server:
        server.requests = []
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_codex_searches_the_vault(vault, home, api):
    vault.set("embedding.provider", "none")
    vault.write("Tides.md", "High tide is at a quarter past noon.")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "small"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        "[analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n"
        '[model_providers.mock]\nname = "mock"\nenv_key = "CODEX_API_KEY"\n'
        f'base_url = "http://127.0.0.1:{api.server_port}/v1"\n'
    )

    def codex(*words):
        env = {"HOME": str(home), "PATH": bare_path(home / "bin"), "CODEX_API_KEY": "made-up"}
        done = subprocess.run(
            [program("codex"), *words], env=env, cwd=home, input=b"", capture_output=True
        )
        assert done.returncode == 0, done.stderr

    server = (BIN / "notewatch", "mcp", "--vault", vault.root)
    state = f"NOTEWATCH_HOME={os.environ['NOTEWATCH_HOME']}"
    codex("mcp", "add", "notewatch", "--env", state, "--", *server)
    required = "mcp_servers.notewatch.required=true"
    codex("exec", "-c", required, "--skip-git-repo-check", "--ephemeral", "When is high tide?")
    assert "Save one fact as a new note" in api.requests[0]
    assert "quarter past noon" in api.requests[1]
