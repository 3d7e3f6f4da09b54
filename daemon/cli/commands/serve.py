"""`run` and `mcp`, which serve until they are stopped."""

from daemon.settings.paths import find_vault
from daemon.terminal.arguments import VAULT
from daemon.terminal.command import Arg, Cli, Result, command


def _run(cli: Cli, folder: str | None, quiet: bool) -> Result:
    from daemon.runtime.installed_code import InstalledCode
    from daemon.runtime.locks import STARTING, DaemonLock
    from daemon.setup.service.environment import load_proxy_logins

    load_proxy_logins()
    paths = find_vault(folder or cli.vault)
    # Before the slow imports, so that commands already know to wait for the socket.
    with DaemonLock(paths, STARTING) as lock:
        code = InstalledCode()
        from daemon.cli.opening import open_for_daemon

        app, writer = open_for_daemon(paths, quiet)
        from daemon.cli.foreground import Daemon
        from daemon.cli.progress import app_progress

        with Daemon(paths, lock, code, quiet).running(app, writer), app_progress(app):
            # A signal that reaches another thread is handled only when this one next wakes.
            while not app.runtime.stopping.wait(2):
                pass
    return {"running": False}


def _mcp(cli: Cli) -> Result:
    from daemon.mcp.relay import Relay

    paths = cli.paths
    paths.check()
    cli.json = False  # stdout is the client's
    Relay(paths).serve()
    return {}


@command(
    "run",
    "Run the daemon in the foreground.",
    {"folder": VAULT, "quiet": Arg(action="store_true", help="Log only to the log file.")},
    _run,
)
@command("mcp", "Serve the vault's tools over MCP, on stdin and stdout.", run=_mcp)
def _show(_: Result) -> None:
    pass
