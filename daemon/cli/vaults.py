"""`vaults`."""

from argparse import ArgumentParser, Namespace

from daemon.cli.main import Result, handle
from daemon.locations import Place, default_vault, known_vaults
from daemon.locks import daemon_exists


def add_vaults(parser: ArgumentParser) -> None:
    parser.add_argument("--default", metavar="VAULT", help="use this vault when none is named")
    handle(parser, _run, _show)


def _run(args: Namespace) -> Result:
    if args.default:
        place = Place(args.default)
        place.register()
        place.make_default()
    return {
        "vaults": [
            {
                "path": path,
                "default": path == default_vault(),
                "running": daemon_exists(Place(path)),
            }
            for path in known_vaults()
        ]
    }


def _show(result: Result) -> None:
    for vault in result["vaults"]:
        print(vault["path"], *(f"({flag})" for flag in ("default", "running") if vault[flag]))
    if not result["vaults"]:
        print("No vault is known yet.")
