"""`service`."""

from daemon.setup.service import NATIVE, PLATFORMS, service_for
from daemon.setup.service.install import install, uninstall
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import echo, plain

_PLATFORM = {"platform": Arg(choices=PLATFORMS, default=NATIVE, help="Default: this machine's.")}


def _install(cli: Cli, platform: str) -> object:
    return install(service_for(cli.paths, platform))


@command("service install", "Start the daemon now, and at each login.", _PLATFORM, _install)
def _show_installed(result: Result) -> None:
    echo(f"{result['name']} is running, and starts at each login.")
    for note in result["notes"]:
        print(note)


def _uninstall(cli: Cli, platform: str) -> object:
    return uninstall(service_for(cli.paths, platform))


@command(
    "service uninstall", "Stop and remove the service. The index stays.", _PLATFORM, _uninstall
)
def _show_removed(result: Result) -> None:
    print(plain(f"Removed {result['file']}.") if result["changed"] else "No service is installed.")


def _print(cli: Cli, platform: str) -> Result:
    service = service_for(cli.paths, platform)
    service.paths.check()
    names = {"platform": service.platform, "name": service.name, "file": str(service.file)}
    return {**names, "text": service.render()}


@command("service print", "Print the file that `install` would write.", _PLATFORM, _print)
def _show_text(result: Result) -> None:
    print(result["text"], end="")
