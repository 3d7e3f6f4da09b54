"""`start`, `stop` and `backup`."""

import os
import time
from pathlib import Path

from daemon.runtime.humanize import size
from daemon.settings.paths import find_vault
from daemon.setup.control import start_daemon, stop_daemon
from daemon.terminal.arguments import VAULT
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import echo


def _start(cli: Cli, folder: str | None) -> Result:
    paths = find_vault(folder or cli.vault)
    started = start_daemon(paths)
    return {"running": True, "started": started, "vault": paths.vault, "socket": paths.socket}


@command("start", "Start the daemon in the background.", {"folder": VAULT}, _start)
def _show_start(result: Result) -> None:
    print(f"{'Watching' if result['started'] else 'Already watching'} {result['vault']}.")


def _stop(cli: Cli) -> Result:
    return {"running": False, "stopped": stop_daemon(cli.paths)}


@command("stop", "Stop the daemon.", run=_stop)
def _show_stop(result: Result) -> None:
    print("Stopped." if result["stopped"] else "The daemon is not running.")


def _backup_folder(vault: str) -> Path:
    """In a repository, the next `git add .` would commit the text of every note."""
    from daemon.runtime.project import checkout

    here = Path.cwd()
    return Path.home() if here.is_relative_to(vault) or checkout(str(here)) else here


def _backup(cli: Cli, path: str | None, restore: str | None) -> object:
    paths = cli.paths
    if restore:
        from daemon.setup.backup import restore_backup

        return restore_backup(paths, Path(restore).expanduser().absolute())
    target = Path(path or _backup_folder(paths.vault)).expanduser()
    if target.is_dir():
        target /= f"notewatch-{paths.id}-{time.strftime('%Y%m%d-%H%M%S')}.zip"
    return cli.call("backup", {"path": os.path.abspath(target)})


@command(
    "backup",
    "Back up the index and settings, or restore them.",
    {
        "path": Arg(
            nargs="?",
            exclusive=True,
            help="A new file, or a folder. Default: the current one, or your home folder if "
            "you are in the vault or a git repository.",
        ),
        "restore": Arg(metavar="FILE", exclusive=True, help="Restore this backup."),
    },
    _backup,
)
def _show_backup(result: Result) -> None:
    if "restored" in result:
        echo(f"Restored state and settings from {result['restored']}.")
    else:
        echo(f"Wrote {result['path']} ({size(result['bytes'])}). It holds the text of notes.")
