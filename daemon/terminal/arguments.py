"""Reading what is typed: paths as a shell knows them, piped text, and filters."""

import json
import os
import re
import sys
from collections.abc import Callable

from daemon.terminal.command import Arg, Cli
from indexers.base.errors import NotewatchError
from indexers.base.paths import vault_path

_MAX_BYTES = 4_000_000  # as JSON, it must fit in one message on the socket


def note_path(cli: Cli, name: str) -> str:
    """Returns the full path if `name` is a vault file relative to the current folder."""
    if not name or os.path.isabs(name):
        return name
    is_explicit = name.startswith(("./", "../"))
    if not is_explicit and (not os.path.lexists(name) or os.path.isdir(name)):
        return name
    vault = cli.paths.vault
    if (path := vault_path(vault, name)) is None:
        return name
    if not is_explicit and path != name and os.path.lexists(os.path.join(vault, name)):
        raise NotewatchError(
            f"{name} is both here and at the top of the vault. Write ./{name}, or a full path."
        )
    return os.path.join(vault, path)


def folder_path(cli: Cli, name: str) -> str:
    """Returns the path in the vault, if `name` is absolute or starts with `.` or `..`."""
    if not os.path.isabs(name) and name.partition("/")[0] not in (".", ".."):
        return name
    path = vault_path(cli.paths.vault, name)
    return name if path is None else path


def text_or_stdin(_: Cli, text: str) -> str:
    if text != "-":
        if re.search("[\udc80-\udcff]", text):  # on the socket, such bytes would become `?`
            raise NotewatchError("The text is not valid UTF-8. Pipe it in instead.")
        return text
    from indexers.vault.text import decode

    if sys.stdin.isatty():
        print("Type the text, then Ctrl-D.", file=sys.stderr)
    data = sys.stdin.buffer.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise NotewatchError(f"The text is larger than {_MAX_BYTES // 10**6} MB.")
    return decode(data)


def words(_: Cli, typed: list[str]) -> str:
    return " ".join(typed)


def each(read: Callable[[Cli, str], str]) -> Callable[[Cli, list[str]], list[str]]:
    return lambda cli, typed: [read(cli, text) for text in typed]


def json_or_text(text: str) -> object:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _properties(_: Cli, typed: list[str]) -> dict[str, str]:
    pairs = (entry.partition("=") for entry in typed)
    properties = {key.strip(): value for key, _, value in pairs}
    if len(properties) < len(typed):
        raise NotewatchError("--property takes each name once.")
    return properties


VAULT = Arg("VAULT", nargs="?", help="A folder of Markdown notes.")
FILTERS = {
    "folder": Arg(read=each(folder_path), group="filters"),
    **dict.fromkeys(("tag", "type", "project"), Arg(group="filters")),
    "properties": Arg(
        "--property",
        read=_properties,
        action="append",
        type=str,
        metavar="KEY[=VALUE]",
        group="filters",
    ),
    **dict.fromkeys(("since", "until"), Arg(metavar="DATE", group="filters")),
}
