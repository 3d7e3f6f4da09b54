"""The commands that read, write and move notes."""

import sys

from daemon.runtime.humanize import count
from daemon.terminal.arguments import FILTERS, each, folder_path, note_path, text_or_stdin
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import DIM, echo, plain, style, warn
from indexers.base.errors import NotewatchError

_DESCRIPTION_CHARS = 80
_SHOWN_FILES = 10
_VERSION = Arg("--if-version", help="Refuse if the note has changed since `read --json`.")


@command(
    "read",
    "Print a note, a section or some lines.",
    {
        "section": Arg(metavar="HEADING", exclusive=True),
        "lines": Arg(metavar="RANGE", exclusive=True),
        "max_bytes": None,
    },
)
def _show_read(result: Result) -> None:
    text = result["text"]
    print(plain(text.removesuffix("\n")) + "\n" if sys.stdout.isatty() else text, end="")


def _list(cli: Cli, below: list[str], folder: list[str] | None, **params: object) -> Result:
    return cli.call("list", params | {"folder": [*below, *(folder or ())]})


@command(
    "list",
    "List notes.",
    {
        "below": Arg(
            "FOLDER", nargs="*", read=each(folder_path), help="Only notes below this folder."
        ),
        "limit": Arg("-k", "--limit"),
        **FILTERS,
    },
    _list,
)
def _show_list(result: Result) -> None:
    for note in result["notes"]:
        about = note["description"]
        if "status" in note:
            about = f"({note['status']}) {about}"
        if len(about) > _DESCRIPTION_CHARS:
            about = about[: _DESCRIPTION_CHARS - 1] + "…"
        print(f"{style(note['date'], DIM)}  {plain(note['path'])}  {style(about, DIM)}".rstrip())
    if not result["total"]:
        print("No notes.")
    elif len(result["notes"]) < result["total"]:
        warn([f"{len(result['notes']):,} of {result['total']:,} notes. See --limit and --offset."])


def _memory_text(cli: Cli, typed: list[str]) -> str:
    return text_or_stdin(cli, " ".join(typed or ["-"]))


def _memory_folder(cli: Cli, typed: str) -> str:
    return typed and (folder_path(cli, typed) or ".")


@command(
    "remember",
    "Write a memory as a note.",
    {
        "text": Arg(nargs="*", read=_memory_text, help="The fact. Default: standard input."),
        "paths": Arg(metavar="GLOB"),
        "tags": Arg("--tag", metavar="TAG"),
        "links": Arg("--link", metavar="NOTE"),
        "entities": Arg("--entity", metavar="ENTITY"),
        "relations": Arg("--relation", metavar="RELATION"),
        "supersedes": Arg(metavar="NOTE", read=note_path),
        "folder": Arg(read=_memory_folder),
        "path": Arg(
            metavar="NOTE", read=folder_path, help="Write this file, if it is not there yet."
        ),
        "extract": Arg(help="Keep the language model from extracting entities from it."),
    },
)
def _show_remembered(result: Result) -> None:
    echo(f"Remembered in {result['path']}")
    if result["superseded"]:
        echo(f"It supersedes {result['superseded']}")
    for other in result["similar"]:
        verb = "repeat" if other["relation"] == "repeats" else "contradict"
        echo(f"It may {verb} {other['path']} ({other['similarity']:.0%} alike): {other['text']}")


def _edit(cli: Cli, properties: list[str], unset: list[str], **params: str | None) -> Result:
    if params["append"] == params["new"] == "-":
        raise NotewatchError("Only one of --append and --with can read standard input.")
    if params["old"] == "":  # an unset variable, perhaps, and the whole section would go
        raise NotewatchError("The passage for --replace is empty.")
    texts = {key: text_or_stdin(cli, text) for key in ("append", "new") if (text := params[key])}
    changed = dict(map(_property, properties)) | dict.fromkeys(unset)
    return cli.call("edit", {**params, **texts, "properties": changed})


def _property(entry: str) -> tuple[str, object]:
    """Text stays text, except for numbers, `true`, `false` and a list in brackets."""
    from indexers.vault.properties import read_header, scalar

    key, sign, text = entry.partition("=")
    if not sign:
        raise NotewatchError(f"{entry!r} is not KEY=VALUE.")
    value = scalar(text)
    if text.startswith("[") and text.endswith("]"):
        items = read_header(f"---\nitems: {text}\n---").properties.get("items")
        value = items if isinstance(items, list) else text
    return key, text if value is None else value


@command(
    "edit",
    "Append to a note, replace part of it, or set a property.",
    {
        "append": Arg(metavar="TEXT", help="Add this at the end. - reads stdin."),
        "old": Arg("--replace"),
        "new": Arg("--with", help="What replaces OLD, or else the section. - reads stdin."),
        "section": Arg(metavar="HEADING"),
        "properties": Arg(
            "--set",
            action="append",
            type=str,
            default=[],
            metavar="KEY=VALUE",
            help="A list is [a, b].",
        ),
        "unset": Arg(action="append", default=[], metavar="KEY", help="Remove this property."),
        "version": _VERSION,
    },
    _edit,
)
def _show_edited(result: Result) -> None:
    path = result["path"]
    echo(f"Changed {path}" if result["changed"] else f"{path} says that already.")


@command("forget", "Move a note to the vault's trash.", {"version": _VERSION})
def _show_forgotten(result: Result) -> None:
    echo(f"Moved {result['path']} to {result['trash']}")


def _new_path(cli: Cli, typed: str) -> str:
    path = folder_path(cli, typed) or "."
    return f"{path.rstrip('/')}/" if typed.endswith("/") else path


@command(
    "move",
    "Move or rename a note, and update the links to it.",
    {"new_path": Arg("NEW_PATH", read=_new_path)},
)
def _show_moved(result: Result) -> None:
    echo(f"Moved to {result['path']}")
    if updated := result["updated"]:
        print(f"Updated links in {count(len(updated), 'file')}:")
        print(*map(plain, (f"  {path}" for path in updated[:_SHOWN_FILES])), sep="\n")
    if len(updated) > _SHOWN_FILES:
        print(f"  and {len(updated) - _SHOWN_FILES:,} more; --json lists them all")


@command(
    "daily",
    "Print the path of today's note, and create it or append to it.",
    {"append": Arg(metavar="TEXT", read=text_or_stdin), "section": Arg(metavar="HEADING")},
)
def _show_daily(result: Result) -> None:
    echo(result["path"])
