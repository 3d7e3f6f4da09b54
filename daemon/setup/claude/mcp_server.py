"""Our MCP server among Claude Code's. Its list is only read here: `claude` writes it constantly."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from daemon.runtime.project import checkout_top, claude_home, project_folders
from daemon.settings.paths import VaultPaths
from daemon.setup.claude.hooks import names_vault

SERVER_NAME = "notewatch"
_SECONDS = 60

Servers = dict[str, dict[str, Any]]


def registered(project: Path | None) -> Servers:
    """The user's servers, or those for one project."""
    folder = claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    try:
        state = json.loads((folder / ".claude.json").read_bytes())
        if project:  # a repository's folders and worktrees share one entry
            top = checkout_top(project)
            state = state["projects"][str(project_folders(str(top))[0])]
        return {name: dict(server) for name, server in state["mcpServers"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def our_servers(servers: Servers, paths: VaultPaths) -> Servers:
    return {
        name: server
        for name, server in servers.items()
        if os.path.basename(str(server.get("command"))) == "notewatch"
        and names_vault(server.get("args") or [], paths)
    }


def plan_adding(
    paths: VaultPaths, project: Path | None, command: list[str], env: dict[str, str]
) -> tuple[str, list[list[str]]]:
    """The server's name, and the `claude` commands that are still to be run."""
    in_scope = registered(project)
    visible = registered(None) | in_scope  # a project's server would hide the user's of that name
    free = SERVER_NAME if SERVER_NAME not in visible else f"{SERVER_NAME}-{paths.id}"
    name = next(iter(our_servers(visible, paths)), free)
    existing = our_servers(in_scope, paths).get(name, {})
    own_env = {k: v for k, v in (existing.get("env") or {}).items() if k != "NOTEWATCH_HOME"}
    # Without `alwaysLoad`, a session's first request goes out before the server is up.
    wanted = {"type": "stdio", "alwaysLoad": True} | existing
    wanted |= {"command": command[0], "args": command[1:], "env": own_env | env}
    if wanted == {"env": {}} | existing:
        return name, []
    adding = [*_command("add-json", project, name), json.dumps(wanted, ensure_ascii=False)]
    return name, [_command("remove", project, name), adding] if existing else [adding]


def plan_removing(paths: VaultPaths, project: Path | None) -> tuple[str, list[list[str]]]:
    names = list(our_servers(registered(project), paths))
    return next(iter(names), ""), [_command("remove", project, name) for name in names]


def run_steps(steps: list[list[str]], project: Path | None) -> tuple[list[str], str]:
    """Returns the steps that are left for the user, as shell commands, and why."""
    program = shutil.which("claude")
    for done, step in enumerate(steps):
        problem = _run([program, *step[1:]], project) if program else "`claude` is not on the PATH."
        if problem:
            change_folder = f"cd {shlex.quote(str(project))} && " if project else ""
            return [change_folder + shlex.join(left) for left in steps[done:]], problem
    return [], ""


def _command(verb: str, project: Path | None, name: str) -> list[str]:
    return ["claude", "mcp", verb, "--scope", "local" if project else "user", name]


def _run(command: list[str], project: Path | None) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"`claude` could not be run: {error}"
    output = (done.stderr or done.stdout).strip()[:300]
    return f"`claude` failed: {output or done.returncode}" if done.returncode else ""
