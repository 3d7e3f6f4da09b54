"""`logs`."""

import os
import time
from contextlib import suppress
from pathlib import Path

from daemon.runtime.logs import OLD_LOGS
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import echo, plain
from indexers.base.errors import NotewatchError

_POLL_SECONDS = 0.2


def _run(cli: Cli, follow: bool, n: int) -> Result:
    paths = cli.paths
    paths.check()
    if follow and cli.json:
        raise NotewatchError("--json prints one object, so it cannot be used with --follow.")
    older = b"".join(_read(f"{paths.log_file}.{age}") for age in range(OLD_LOGS, 0, -1))
    current = _read(paths.log_file)
    lines = (older + current).decode(errors="replace").splitlines()
    result = {"file": paths.log_file, "lines": lines[-n:] if n > 0 else []}
    if follow:
        _print("".join(f"{line}\n" for line in result["lines"]))
        _follow(paths.log_file, len(current))
    return result


def _read(file: str) -> bytes:
    with suppress(FileNotFoundError):
        return Path(file).read_bytes()
    return b""


def _follow(file: str, start: int) -> None:
    """Prints new lines until interrupted. A rotated file is read to its end first."""
    while True:
        with suppress(FileNotFoundError), open(file, encoding="utf-8", errors="replace") as log:
            log.seek(start)
            start, is_current = 0, True
            while is_current:
                time.sleep(_POLL_SECONDS)
                is_current = _is_at(log.fileno(), file)
                _print(log.read())
        time.sleep(_POLL_SECONDS)


def _is_at(descriptor: int, file: str) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(descriptor), os.stat(file))
    return False


def _print(text: str) -> None:
    print(plain(text), end="", flush=True)


@command(
    "logs",
    "Print the daemon's log.",
    {
        "follow": Arg("-f", "--follow", action="store_true", help="Keep printing new lines."),
        "n": Arg("-n", type=int, default=50, help="How many lines. Default: 50."),
    },
    _run,
)
def _show(result: Result) -> None:
    echo("\n".join(result["lines"]) or "The log is empty.")
