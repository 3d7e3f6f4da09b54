"""Checks of what surrounds the daemon: its settings, its service and Claude Code."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from uuid import uuid4

from daemon.settings.exclude_lists import missing_folder_warnings
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.setup.claude import hooks
from daemon.setup.claude.installed import installed
from daemon.setup.control import ask_status, check_can_start
from daemon.setup.doctor.findings import Off
from daemon.setup.service import service_for
from indexers.base.errors import NotewatchError


def check_settings(paths: VaultPaths) -> str:
    check_can_start(paths)
    if lost := paths.lost_rules():
        raise NotewatchError(lost)
    return paths.settings_file


def check_restricted_folders(paths: VaultPaths) -> str:
    settings = load_settings(paths)
    if not (folders := {*settings.claude.exclude, *settings.llm.exclude}):
        raise Off("No folder is kept from models. Set claude.exclude or llm.exclude for that.")
    if missing := missing_folder_warnings(paths.vault, settings):
        raise NotewatchError(" ".join(missing))
    return f"Held back: {', '.join(sorted(folders))}"


def check_disabled_projects(paths: VaultPaths) -> str:
    """A project that was mistyped or renamed gets notes, though the user turned them off."""
    if not (listed := load_settings(paths).claude.disabled):
        raise Off("No project is turned off. `notewatch claude disable` does that.")
    if gone := [name for name in listed if not os.path.isdir(os.path.expanduser(name))]:
        raise NotewatchError(
            f"claude.disabled names {', '.join(gone)}, which is not there. If it has moved, run "
            "`notewatch claude disable` in its new place. Then take the old name out of the list."
        )
    return f"Turned off: {', '.join(listed)}"


def check_daemon(paths: VaultPaths) -> str:
    if not (status := ask_status(paths)):
        raise NotewatchError("It is not running. Run `notewatch start`.")
    return f"Running as process {status['pid']}"


def check_service(paths: VaultPaths) -> str:
    service = service_for(paths)
    if not service.file.exists():
        raise Off("It does not start at login. Run `notewatch service install` for that.")
    if not os.access(program := service.program(), os.X_OK):
        raise NotewatchError(f"It runs {program}, which is gone. Run `notewatch service install`.")
    if not service.is_reachable():
        raise NotewatchError(
            f"{service.platform} does not answer. Try in a login session, or run "
            "`notewatch service uninstall`."
        )
    if not service.is_active() or not service.is_enabled():
        raise NotewatchError(
            f"{service.name} is stopped or disabled. Run `notewatch service install`, "
            f"and see {service.log_location()}."
        )
    return f"{service.name} is running"


def check_claude(paths: VaultPaths) -> str:
    found = installed(paths)
    if not found.hooks and not found.server:
        raise Off("Claude Code is not set up. Run `notewatch claude install` for that.")
    if found.problems:
        raise NotewatchError(" ".join(found.problems))
    return f"Hooks in {', '.join(found.hooks)}; MCP server {found.server}"


def check_hook(paths: VaultPaths, is_answering: bool) -> str:
    """The hook is silent about its failures, so only the daemon's echo shows that it works."""
    if not is_answering:
        raise Off("Not tried, since no daemon answers.")
    command, token = _hook_command(paths), uuid4().hex
    payload = {"hook_event_name": "NotewatchDoctor", "session_id": token, "cwd": paths.vault}
    for _ in range(3):  # it gives up quickly on a busy machine
        start = time.perf_counter()
        try:
            output = subprocess.run(
                command, input=json.dumps(payload).encode(), capture_output=True, timeout=10
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            break
        if token.encode() in output:
            return f"A round trip took {(time.perf_counter() - start) * 1000:.0f} ms"
    raise NotewatchError(
        f"{command[0]} gets no answer from the daemon. Run `notewatch claude install`."
    )


def _hook_command(paths: VaultPaths) -> list[str]:
    """The very command that Claude Code runs, if it is set up."""
    for file in map(Path, installed(paths).hooks):
        settings = hooks.load(file, file.read_bytes())
        for first, *words in hooks.our_commands(settings, paths).values():
            return [os.path.expanduser(first), *words]
    program = Path(sysconfig.get_path("scripts"), hooks.HOOK_PROGRAM)
    beside = Path(sys.argv[0]).with_name(program.name)
    return [str(program if program.exists() else beside), "--vault", paths.vault]
