"""Generates the command reference and daemon/cli/catalog.json from the program: `make docs`."""

import argparse
from pathlib import Path

from msgspec.structs import fields

from daemon.api.registry import all_operations
from daemon.cli.catalog import render_catalog
from daemon.cli.parser import CATALOG, build_parser

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "commands.md"
_COMMON = {"--help", "--vault", "--json"}
_HEAD = """# Commands

Every command takes `--vault PATH` to choose a vault, and `--json` to print JSON. Errors go
to stderr, and the exit status is then not 0. If no daemon is running, a command brings the index up
to date and does the work itself. `make docs` generates this page from the program's `--help`.
"""


def _sections(parser):
    actions = [action for action in parser._actions if _COMMON.isdisjoint(action.option_strings)]
    groups = [action for action in actions if isinstance(action, argparse._SubParsersAction)]
    if parser.get_default("_command"):
        yield f"## {parser.prog.removeprefix('notewatch ')}\n\n{parser.description}\n"
        positional_first = sorted(actions, key=lambda action: bool(action.option_strings))
        if rows := [_row(action) for action in positional_first if action not in groups]:
            yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows, ""])
    for group in groups:
        for command in group.choices.values():
            yield from _sections(command)


def _row(action):
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    value = " ".join(value) if isinstance(value, tuple) else value
    spelling = f"{', '.join(action.option_strings)} {'' if action.nargs == 0 else value}".strip()
    cells = (f"`{spelling}`", (action.help or "").replace("%%", "%"))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _methods():
    yield "## Socket methods\n\nRequired parameters are bold.\n\n| Method | Parameters |\n|---|---|"
    for name, operation in sorted(all_operations().items()):
        given = fields(operation.params)
        names = [f"**{f.encode_name}**" if f.required else f.encode_name for f in given]
        yield f"| `{name}` | {', '.join(names)} |"


def render():
    return "\n".join([_HEAD, *_sections(build_parser()), *_methods(), ""])


if __name__ == "__main__":
    Path(CATALOG).write_text(render_catalog())
    PAGE.write_text(render())
