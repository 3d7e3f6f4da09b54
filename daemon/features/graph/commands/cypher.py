"""`graph query` and `graph mirror`."""

import unicodedata

from daemon.features.graph.commands.formatting import one_line, warn_if_cut
from daemon.runtime.humanize import count
from daemon.terminal.arguments import json_or_text, text_or_stdin
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, DIM, style
from indexers.base.errors import NotewatchError

_MAX_PADDING = 60
_ARGUMENTS = {
    "query": Arg("CYPHER", read=text_or_stdin, help="The query, or - to read it from stdin."),
    "cypher": None,
    "pairs": Arg(
        "--param",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="$NAME, as JSON or else as text.",
    ),
    "params": Arg(metavar="JSON", default={}),
    "timeout": Arg(metavar="SECONDS"),
}


def _query(cli: Cli, pairs: list[str], params: object, **rest: object) -> Result:
    if not isinstance(params, dict):
        raise NotewatchError("""--params takes a JSON object, as in '{"name": "Ada"}'.""")
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise NotewatchError("--param takes NAME=VALUE.")
        params = params | {name.removeprefix("$"): json_or_text(value)}
    return cli.call("graph query", rest | {"params": params})


@command("graph query", "Run a read-only Cypher query.", _ARGUMENTS, _query)
def _show_table(result: Result) -> None:
    rows = [[one_line(value) for value in row] for row in (result["columns"], *result["rows"])]
    widths = [min(_MAX_PADDING, max(map(_width, column))) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        cells = (cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
        line = "  ".join(cells).rstrip()
        print(line if number else style(line, BOLD))
    print(style(f"{count(len(result['rows']), 'row')} ({result['engine']})", DIM))
    warn_if_cut(result)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


@command("graph mirror", "Bring Neo4j up to date now, and wait for it.")
def _show_mirror(result: Result) -> None:
    print(f"Neo4j has {count(result['nodes'], 'node')} and {count(result['edges'], 'edge')}.")
