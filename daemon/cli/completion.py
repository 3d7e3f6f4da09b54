"""`completion`."""

from argparse import ArgumentParser, Namespace, _SubParsersAction

from daemon.cli.main import Result, build_parser, handle

_FOLDERS, _FILES = ("VAULT",), ("PATH", "FILE", "NOTE")


def add_completion(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"))
    handle(parser, _run, lambda result: print(result["script"]))


def _run(args: Namespace) -> Result:
    import shtab

    parser = build_parser()
    _offer_paths(parser)
    return {"shell": args.shell, "script": shtab.complete(parser, args.shell)}


def _offer_paths(parser: ArgumentParser) -> None:
    import shtab

    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                _offer_paths(command)
        elif action.dest == "vault" or action.metavar in _FOLDERS:
            action.complete = shtab.DIRECTORY  # type: ignore[attr-defined]
        elif action.metavar in _FILES:
            action.complete = shtab.FILE  # type: ignore[attr-defined]
