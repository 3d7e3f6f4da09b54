"""`vaults`."""

import shlex

from daemon.runtime.locks import daemon_exists
from daemon.settings.paths import VaultPaths, default_vault, known_vaults
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import warn
from indexers.base.errors import NotewatchError


def _run(_: Cli, default: str | None, forget: str | None) -> Result:
    if forget:
        _forget(VaultPaths(forget))
    if default:
        paths = VaultPaths(default)
        paths.register()
        paths.make_default()
    return {
        "vaults": [
            {
                "path": path,
                "default": path == default_vault(),
                "running": daemon_exists(VaultPaths(path)),
            }
            for path in known_vaults()
        ]
    }


def _forget(paths: VaultPaths) -> None:
    from daemon.setup.claude.installed import installed
    from daemon.setup.control import stop_daemon
    from daemon.setup.service import service_for
    from daemon.setup.service.install import uninstall

    if not paths.is_known():
        raise NotewatchError(f"{paths.vault} is not a known vault. `notewatch vaults` lists them.")
    if (claude := installed(paths)).hooks or claude.server:  # its tools would start it again
        typed = shlex.join(["notewatch", "claude", "uninstall", "--vault", paths.vault])
        raise NotewatchError(f"Claude Code still uses it. First run `{typed}`.")
    uninstall(service_for(paths))
    stop_daemon(paths)
    paths.unregister()
    folders = " and ".join(dict.fromkeys((paths.config, paths.state)))
    warn([f"Its settings and index, with the text of its notes, stay until you delete {folders}."])


@command(
    "vaults",
    "List the known vaults, or choose the default.",
    {
        "default": Arg(metavar="VAULT", help="Use this vault when none is named."),
        "forget": Arg(metavar="VAULT", help="Stop its daemon and service, and forget it."),
    },
    _run,
)
def _show(result: Result) -> None:
    for vault in result["vaults"]:
        print(vault["path"], *(f"({flag})" for flag in ("default", "running") if vault[flag]))
    if not result["vaults"]:
        print("No vault is known yet.")
