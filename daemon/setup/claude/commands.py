"""`claude`."""

from pathlib import Path

from daemon.runtime.locks import daemon_exists
from daemon.settings.paths import VaultPaths, known_vaults
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import echo, plain
from indexers.base.errors import NotewatchError

_SCOPE = {
    "project": Arg(
        nargs="?",
        const="",
        metavar="FOLDER",
        help="For one project (default: the current one), not for all of yours.",
    )
}
_PROJECT = {"project": Arg("FOLDER", nargs="?", default="", help="Default: the current project.")}


def _folder(typed: str, must_exist: bool = True) -> Path:
    from daemon.setup.claude.project_switch import project_top

    folder = Path(typed).expanduser().resolve()
    if must_exist and not folder.is_dir():
        raise NotewatchError(f"There is no folder {folder}.")
    return folder if typed else project_top(folder)


def _install(cli: Cli, project: str | None) -> object:
    from daemon.setup.claude.install import install
    from daemon.setup.claude.installed import installed

    paths, folder = cli.paths, None if project is None else _folder(project)
    outcome = install(paths, folder)
    if not outcome.remaining:
        outcome.warnings += installed(paths, str(folder or ".")).problems
    if not daemon_exists(paths):
        outcome.warnings.append("The hooks need the daemon. Start it with `notewatch start`.")
    return outcome


def _uninstall(cli: Cli, project: str | None) -> object:
    from daemon.setup.claude.install import uninstall
    from daemon.setup.claude.installed import installed

    paths, folder = cli.paths, None if project is None else _folder(project)
    outcome = uninstall(paths, folder)
    for file in installed(paths, str(folder or ".")).hooks:
        how = "without" if folder else "with"
        outcome.warnings.append(f"{file} still has the hooks. Uninstall {how} --project too.")
    return outcome


@command("claude install", "Add the hooks and the MCP server.", _SCOPE, _install)
def _show_installed(result: Result) -> None:
    state = "written to" if result["hooks_changed"] else "already in"
    echo(f"Hooks: {state} {result['settings_file']}")
    _show_rest(result, "registered" if result["server_changed"] else "already registered")
    print(f"\n{result['notice']}")


@command(
    "claude uninstall", "Remove the hooks and the MCP server, and nothing else.", _SCOPE, _uninstall
)
def _show_uninstalled(result: Result) -> None:
    state = "removed from" if result["hooks_changed"] else "none in"
    echo(f"Hooks: {state} {result['settings_file']}")
    _show_rest(result, "removed" if result["server_changed"] else "not registered")


def _show_rest(result: Result, server_state: str) -> None:
    if result["backup"]:
        echo(f"Backup: {result['backup']}")
    if result["remaining"]:
        print("MCP server: to finish, run", *map(plain, result["remaining"]), sep="\n  ")
    else:
        print(f"MCP server: {result['server'] or 'notewatch'} is {server_state}")


def _disable(cli: Cli, project: str) -> Result:
    from daemon.setup.claude.project_switch import disable, disable_in_each

    folder, paths = _folder(project), cli.paths
    # NOTEWATCH_VAULT, exported long ago, must not narrow a privacy switch.
    if cli.vault:
        disable(paths, folder)
    else:
        disable_in_each(map(VaultPaths, known_vaults()), folder)
    return _switches(folder)


def _enable(cli: Cli, project: str) -> Result:
    from daemon.setup.claude.project_switch import enable

    folder = _folder(project, must_exist=False)
    enable(cli.paths, folder)
    return _switches(folder)


def _switches(folder: Path) -> Result:
    from daemon.setup.claude.project_switch import is_off

    vaults = [{"path": v, "enabled": not is_off(VaultPaths(v), folder)} for v in known_vaults()]
    return {"project": str(folder), "vaults": vaults}


@command("claude disable", "Keep your notes out of one project.", _PROJECT, _disable)
@command("claude enable", "Give Claude your notes in a project again.", _PROJECT, _enable)
def _show_switched(result: Result) -> None:
    echo(f"In {result['project']}:")
    for vault in result["vaults"]:
        echo(f"  {'on ' if vault['enabled'] else 'off'}  {vault['path']}")
