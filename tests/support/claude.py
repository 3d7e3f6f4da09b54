"""The real `claude` and `codex` programs, cut off from every real account and server."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.programs import require
from tests.support.vault import BIN

TOOLS = Path(__file__).parents[2] / ".tools" / "bin"
MADE_UP_KEY = "sk-ant-made-up"


def program(name):
    """The copy that .ci/install-claude.sh took from npm. Never the one on the PATH."""
    return require((TOOLS / name).exists() and TOOLS / name, f"the {name} program")


def bare_path(folder, *programs):
    """A PATH with the shell's basics and these programs, and so with no other `claude`."""
    folder.mkdir(parents=True, exist_ok=True)
    basics = filter(None, map(shutil.which, ("sh", "bash", "env", "git", "cat", "uname", "ps")))
    for target in map(Path, (*basics, *programs)):
        if not (folder / target.name).exists():
            (folder / target.name).symlink_to(target)
    return str(folder)


class Claude:
    """`env` is the whole environment, also for a notewatch command that is to run `claude`."""

    def __init__(self, home, api):
        self.home, self.program = home, program("claude")
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        self.env = {
            "PATH": bare_path(home / "bin", self.program),
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "ANTHROPIC_API_KEY": MADE_UP_KEY,
            "ANTHROPIC_BASE_URL": api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "MCP_CONNECT_TIMEOUT_MS": "60000",  # on a busy machine, five seconds are too few
            "NOTEWATCH_HOOK_SECONDS": os.environ["NOTEWATCH_HOOK_SECONDS"],
            "HF_HOME": os.environ["HF_HOME"],  # for a daemon that its MCP server starts
        }

    def run(self, *words, input="", cwd=None):
        command = [self.program, *map(str, words)]
        return subprocess.run(
            command, input=input, env=self.env, cwd=cwd or self.home, capture_output=True, text=True
        )

    def ask(self, prompt, *options, cwd=None):
        """One headless run that must succeed. Returns its result object."""
        done = self.run("-p", "--output-format", "json", *options, input=prompt, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def notewatch(self, vault, *words, cwd=None):
        """A notewatch command that runs this `claude`, and so gets the same bare environment."""
        done = subprocess.run(
            [BIN / "notewatch", *words, "--vault", vault.root, "--json"],
            env=self.env | {"NOTEWATCH_HOME": os.environ["NOTEWATCH_HOME"]},
            cwd=cwd or self.home,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
