"""`search`, `similar` and `eval`."""

import json
import re

from daemon.terminal.arguments import FILTERS, words
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, DIM, HIGHLIGHT, YELLOW, plain, style
from indexers.base.errors import NotewatchError

_EXCERPT_CHARS = 240
_FORMAT = '{"query": "…", "relevant": ["Folder/Note.md"]}'


def _search(cli: Cli, **params: object) -> Result:
    return cli.call("search", params | {"highlight": not cli.json})


@command(
    "search",
    "Find notes by words and by meaning.",
    {"query": Arg(nargs="+", read=words), "k": Arg("-k", "--limit"), "highlight": None, **FILTERS},
    _search,
)
@command("similar", "Suggest notes that a note could link to.", {"k": Arg("-k", "--limit")})
def _show_results(found: Result) -> None:
    if "searched" in found:
        print(style(f"Searched for: {found['searched']}\n", DIM))
    if not found["results"]:
        print("Nothing found.")
    for number, result in enumerate(found["results"]):
        repeats_title = _letters(result["heading"]) in ("", _letters(result["title"]))
        heading = "" if repeats_title else f" › {result['heading']}"
        if number:
            print()
        print(style(result["title"] + heading, BOLD), end="  ")
        date = f"changed {result['date']}" if "date_is_guess" in result else result["date"]
        print(style(f"{result['path']}:{result['line']}  {date}", DIM))
        if result["text"]:
            print("  " + _excerpt(result["text"], result.get("matched", [])))
        if "embedded_in" in result:
            print("  " + plain(f"In {', '.join(result['embedded_in'][:3])}"))
        if "superseded_by" in result:
            print("  " + style(f"Superseded by {result['superseded_by']}", YELLOW))
        elif "status" in result:
            print("  " + style(f"Status: {result['status']}", YELLOW))
        if "via" in result:
            print("  " + plain("Related: {source} -{type}-> {target}".format(**result["via"])))
        if "signals" in result:
            parts = (f"{name} {value:+.2f}" for name, value in result["signals"].items() if value)
            print(f"  {result['score']:.2f} = {', '.join(parts)}")
        print("  " + style(result["uri"], DIM))


def _excerpt(text: str, matched: list[str]) -> str:
    """The stretch of the passage with the most matching words, with those highlighted."""
    text = plain(" ".join(text.split()))
    whole = (rf"(?<![a-zA-Z]){re.escape(word)}(?![a-zA-Z])" for word in matched)
    pattern = re.compile("|".join(whole) or "(?!)")
    matches = [(match.start(), match[0].lower()) for match in pattern.finditer(text)]

    def variety(start: int) -> int:
        return len({word for at, word in matches if start <= at < start + _EXCERPT_CHARS - 60})

    first = max((at for at, _ in matches), key=variety, default=0)
    start = max(0, min(first - 40, len(text) - _EXCERPT_CHARS))
    if start:
        start = max(start, text.find(" ", start, first) + 1)
    end = start + _EXCERPT_CHARS
    shown = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    return pattern.sub(lambda match: style(match[0], HIGHLIGHT), shown)


def _read_queries(_: Cli, file: str) -> list[object]:
    from indexers.vault.text import decode

    queries = []
    with open(file, "rb") as data:
        for number, line in enumerate(decode(data.read()).split("\n"), 1):
            if not line.strip():
                continue
            try:
                queries.append(json.loads(line))
            except ValueError:
                raise NotewatchError(
                    f"{file}, line {number}: each line must be {_FORMAT}"
                ) from None
    return queries


@command(
    "eval",
    "Measure search on your own queries.",
    {
        "queries": Arg(
            nargs=None,
            type=str,
            read=_read_queries,
            help=f"A file with one query a line: {_FORMAT}",
        )
    },
)
def _show_evaluation(result: Result) -> None:
    print(f"queries    {result['queries']}")
    print(f"nDCG@10    {result['ndcg']:.3f}")
    for kind, score in result["ndcg_by_kind"].items():
        print(f"  {plain(kind):<12}{score:.3f}")
    print(f"recall@5   {result['recall_at_5']:.3f}")
    print(f"recall@10  {result['recall']:.3f}")
    print("latency    {median} ms median, {p95} ms p95".format(**result["latency_ms"]))
    for query in result["missed"]:
        print(f"missed: {plain(query[:100])}")


def _letters(name: str) -> str:
    """Returns the same for the file `use-indexes` and for its heading "Use Indexes"."""
    return re.sub(r"[\W_]", "", name).casefold()
