"""Finding a vault's hooks and MCP server in Claude Code's settings. Nothing is run or changed."""

import os
import shutil
from pathlib import Path

from msgspec import Struct

from daemon.settings.paths import VaultPaths
from daemon.setup.claude import hooks, mcp_server
from daemon.setup.claude.project_switch import project_top
from indexers.base.errors import NotewatchError

_REMEDY = "Run `notewatch claude install`."


class ClaudeSetup(Struct):
    program: str  # the path of `claude`, if it is there
    hooks: list[str]  # the settings files that hold ours
    server: str  # its name
    problems: list[str]


def installed(paths: VaultPaths, cwd: str = ".") -> ClaudeSetup:
    """Looks at the user's settings and those of `cwd`'s project. No setup is not a problem."""
    here = Path(cwd).resolve()
    servers = mcp_server.our_servers(
        mcp_server.registered(None) | mcp_server.registered(here), paths
    )
    found = ClaudeSetup(shutil.which("claude") or "", [], next(iter(servers), ""), [])
    commands: dict[str, list[str]] = {}
    for file in dict.fromkeys(map(hooks.settings_file, (None, project_top(here), here))):
        try:
            settings = hooks.load(file, file.read_bytes()) if file.exists() else {}
        except (NotewatchError, OSError) as error:
            found.problems.append(str(error))
            continue
        if own := hooks.our_commands(settings, paths):
            found.hooks.append(str(file))
            commands |= own
        if settings.get("disableAllHooks") is True:
            found.problems.append(f"No hook runs, because {file} sets disableAllHooks.")
    if commands or servers:
        if missing := [event for event in hooks.EVENTS if event not in commands]:
            cause = ", as in an install by an older release" if commands else ""
            found.problems.append(f"There is no hook for {', '.join(missing)}{cause}. {_REMEDY}")
        if not servers:
            found.problems.append(f"The MCP server is not registered. {_REMEDY}")
    programs = {
        *(words[0] for words in commands.values()),
        *(s["command"] for s in servers.values()),
    }
    found.problems += [
        f"Claude Code is set to run {program}, which is gone. {_REMEDY}"
        for program in sorted(programs)
        if not shutil.which(os.path.expanduser(program))
    ]
    return found
