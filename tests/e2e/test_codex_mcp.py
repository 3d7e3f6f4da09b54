"""The real `codex` program as an MCP client, set up as the manual says."""

import json
import os
import subprocess

import pytest

from tests.support.claude import bare_path, program
from tests.support.openai_mock import OpenAiMock
from tests.support.vault import BIN

SEARCH = {
    "type": "function_call",
    "call_id": "one",
    "namespace": "mcp__notewatch",
    "name": "search",
    "arguments": json.dumps({"query": "tide"}),
}


@pytest.fixture
def api():
    """A model that searches once, and is then done."""
    with OpenAiMock(lambda _: "OK.") as mock:
        mock.script.append(SEARCH)
        yield mock


def test_codex_searches_the_vault(vault, home, api):
    vault.set("embedding.provider", "none")
    vault.write("Tides.md", "High tide is at a quarter past noon.")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "small"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        "[analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n"
        '[model_providers.mock]\nname = "mock"\nenv_key = "CODEX_API_KEY"\n'
        f'base_url = "{api.url}"\n'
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
    assert "Save one fact as a new note" in json.dumps(api.requests[0].body)
    assert "quarter past noon" in json.dumps(api.requests[1].body)
