"""Setting up Claude Code's hooks and MCP server for a vault, and taking them out again."""

import os
import shutil
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from daemon.settings.paths import VaultPaths, home_variable
from daemon.setup.claude import hooks, mcp_server
from indexers.base.errors import NotewatchError
from indexers.base.files import create_file, under_free_name, update_file

NOTICE = (
    "Passages of your notes will go to Anthropic with your prompts. To hold some back:\n"
    "  notewatch config add claude.exclude FOLDER   keep a folder from Claude\n"
    "  notewatch claude disable                     keep all notes out of the current project"
)


class InstallResult(Struct):
    settings_file: str
    hooks_changed: bool
    backup: str | None
    server: str = ""  # its name
    server_changed: bool = False
    remaining: list[str] = []  # commands that are left for the user to run
    warnings: list[str] = []
    notice: str = ""


def install(paths: VaultPaths, project: Path | None = None) -> InstallResult:
    """Sets up Claude Code for the user or one project. Repeating it only fixes what is outdated."""
    paths.register()
    env = home_variable()
    hook = [_program(hooks.HOOK_PROGRAM), "--vault", paths.vault]
    if env:
        hook += ["--home", env["NOTEWATCH_HOME"]]
    serve = [_program("notewatch"), "mcp", "--vault", paths.vault]
    outcome = _change_hooks(paths, project, lambda found: hooks.with_hooks(found, paths, hook))
    _change_server(outcome, project, *mcp_server.plan_adding(paths, project, serve, env))
    outcome.notice = NOTICE
    return outcome


def uninstall(paths: VaultPaths, project: Path | None = None) -> InstallResult:
    outcome = _change_hooks(paths, project, lambda found: hooks.without_hooks(found, paths))
    _change_server(outcome, project, *mcp_server.plan_removing(paths, project))
    return outcome


def _program(name: str) -> str:
    """Returns a program's full path, since Claude Code's PATH may not be the terminal's."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0]), *os.get_exec_path()]
    if not (found := shutil.which(name, path=os.pathsep.join(filter(None, folders)))):
        raise NotewatchError(f"The {name} program cannot be found. Install notewatch again.")
    return os.path.abspath(found)


def _change_hooks(
    paths: VaultPaths, project: Path | None, change: Callable[[hooks.Json], hooks.Json]
) -> InstallResult:
    named = hooks.settings_file(project)
    file = named.resolve()  # a link into a dotfiles repository stays a link
    outcome = InstallResult(str(named), False, None)

    def apply(data: bytes) -> bytes:
        changed = change(hooks.load(named, data))
        if changed == hooks.load(named, data):
            return data
        if data:  # in a project, a copy beside the file could be committed
            outcome.backup = _back_up(data, Path(paths.config) if project else named.parent, named)
        return hooks.dump(changed, data)

    if file.exists():
        outcome.hooks_changed = update_file(file, apply)
    elif fresh := apply(b""):
        file.parent.mkdir(parents=True, exist_ok=True)
        create_file(file, fresh)
        outcome.hooks_changed = True
    return outcome


def _back_up(data: bytes, folder: Path, original: Path) -> str:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def create(free: str) -> str:
        create_file(folder / f"{free}.bak", data, mode=0o600)  # settings can hold keys
        return str(folder / f"{free}.bak")

    return under_free_name(f"{original.name}.notewatch-{time.strftime('%Y%m%d')}", create)


def _change_server(
    outcome: InstallResult, project: Path | None, name: str, steps: list[list[str]]
) -> None:
    outcome.remaining, problem = mcp_server.run_steps(steps, project)
    outcome.server, outcome.server_changed = name, bool(steps) and not problem
    outcome.warnings = [problem] if problem else []
