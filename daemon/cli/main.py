"""Running the command, and turning its result or its error into output."""

import argparse
import json
import os
import sys

from daemon.cli.dispatch import Dispatcher
from daemon.cli.parser import build_parser, summaries
from daemon.settings.paths import find_vault
from daemon.terminal.command import Command, Result
from daemon.terminal.style import warn
from indexers.base.errors import NotewatchError


def main() -> None:
    # Our matrices are small, and the threads of numpy's BLAS would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = sys.argv[1:] or ["--help"]
    parser = build_parser(_command_word(words))
    args, unknown = parser.parse_known_args(words, argparse.Namespace(vault=None, json=False))
    if unknown:  # argparse would show the usage of `notewatch`, not of the command
        name = f"notewatch {args._command.name}"
        parser.exit(2, f"{name} does not take `{' '.join(unknown)}`. See `{name} --help`.\n")
    try:
        code = _run(vars(args))
    except BrokenPipeError:  # `| head`
        code = 0
    except (NotewatchError, OSError) as error:
        warn([_describe(error)])
        code = 1
    except KeyboardInterrupt:
        code = 130
    sys.stderr.flush()
    # All is saved by now. Threads that are inside a model would delay or crash an ordinary exit.
    os._exit(code)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return str(error)


def _command_word(words: list[str]) -> str | None:
    """Returns the command's first word, "" if there is none, or None if only parsing can tell."""
    if summaries().keys().isdisjoint(words) or words[0] in ("-h", "--help"):
        return ""
    if skipped := {"--json": 1, "--vault": 2}.get(words[0]):
        return _command_word(words[skipped:])
    return words[0] if words[0] in summaries() else None


def _follow_moved_vault(command: Command, vault: str | None, arguments: Result) -> None:
    if command.name in ("run", "start", "init"):
        vault = arguments.get("folder") or vault
    try:
        paths = find_vault(vault)
    except (NotewatchError, OSError):  # a command that needs a vault says so itself
        return
    if paths.moved_from:
        from daemon.setup.follow_move import follow_move

        warn([follow_move(paths, restart=command.name not in ("run", "stop"))])


def _run(arguments: Result) -> int:
    """Returns the exit status."""
    command: Command = arguments.pop("_command")
    cli = Dispatcher(arguments.pop("vault"), arguments.pop("json"))
    _follow_moved_vault(command, cli.vault, arguments)
    for name, read in arguments.pop("_readers").items():
        if arguments[name] is not None:
            arguments[name] = read(cli, arguments[name])
    result = command.run(cli, **arguments)
    if not isinstance(result, dict):
        from msgspec import to_builtins

        result = to_builtins(result)
    if cli.json:
        print(json.dumps(result))
    else:
        command.show(result)
    sys.stdout.flush()
    if not cli.json:
        warn(result.get("warnings", []))
    return 1 if command.failed(result) else 0
