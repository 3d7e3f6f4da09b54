"""`links`, and the `graph` commands that need no query."""

from collections.abc import Iterable

from daemon.features.graph.commands.formatting import (
    edge_line,
    edge_source,
    node_label,
    one_line,
    print_section,
    warn_if_cut,
)
from daemon.runtime.humanize import count
from daemon.terminal.arguments import note_path
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, DIM, plain, style
from indexers.base.errors import NotewatchError

_FORMATS = {".canvas": "canvas", ".mmd": "mermaid", ".md": "mermaid", ".graphml": "graphml"}
_EDGES = {"types": Arg("--types", "--type", metavar="TYPE,…")}


@command("links", "Show what a note links to, and what links to it.")
def _show_links(result: Result) -> None:
    print(style(result["path"], BOLD))
    print_section("Links to", map(plain, result["outgoing"]))
    print_section("Linked from", map(plain, result["incoming"]))
    print_section("Unresolved", map(plain, result["unresolved"]))
    if not (result["outgoing"] or result["incoming"] or result["unresolved"]):
        print("It has no links, and nothing links to it.")


@command("graph neighbors", "Show what is near a note, an entity or a tag.", _EDGES)
def _show_neighbors(result: Result) -> None:
    nodes = {node["id"]: node for node in (result["start"], *result["nodes"])}
    print(style(node_label(result["start"]), BOLD))
    levels: dict[int, list[str]] = {}
    typed = {(e["source"], e["target"]) for e in result["edges"] if e["type"] != "LINKS_TO"}
    for edge in result["edges"]:
        if edge["type"] == "LINKS_TO" and (edge["source"], edge["target"]) in typed:
            continue
        source, target = nodes[edge["source"]], nodes[edge["target"]]
        near, far = sorted((source.get("depth", 0), target.get("depth", 0)))
        if near < far or edge["source"] != edge["note"]:  # not the links among neighbours
            line = edge_line(edge | {"source": node_label(source), "target": node_label(target)})
            levels.setdefault(near + 1, []).append(line)
    for depth, lines in sorted(levels.items()):
        print_section(f"Step {depth}", lines)
    if not levels:
        print("It has no neighbours.")
    warn_if_cut(result)


@command(
    "graph path",
    "Find a shortest path from one note to another.",
    {"source": Arg("FROM", read=note_path), "target": Arg("TO", read=note_path), **_EDGES},
)
def _show_path(result: Result) -> None:
    if not result["found"]:
        print("There is no path between them.")
        return
    print(style(node_label(result["nodes"][0]), BOLD))
    for edge, node in zip(result["edges"], result["nodes"][1:], strict=True):
        arrow = "-{}->" if edge["target"] == node["id"] else "<-{}-"
        print(
            f"  {arrow.format(edge['type'])} {style(node_label(node), BOLD)}  {edge_source(edge)}"
        )


@command("graph entity", "Show what the vault says about a person or thing, with sources.")
def _show_entities(result: Result) -> None:
    if not result["entities"]:
        print("The vault says nothing about that. Try `notewatch search`.")
    for number, profile in enumerate(result["entities"]):
        about = "  ".join(filter(None, (", ".join(profile["labels"]), profile["note"])))
        if number:
            print()
        print(f"{style(profile['name'], BOLD)}  {style(about, DIM)}")
        if profile["description"]:
            print(one_line(profile["description"]))
        facts = {"aliases": profile["aliases"], **profile["properties"]}
        print_section(
            "Properties", (one_line(f"{k}: {one_line(v)}") for k, v in facts.items() if v != [])
        )
        print_section("Relations", map(edge_line, profile["relations"]))
        for title, unlinked in (("Mentioned in", False), ("Unlinked mentions", True)):
            found = (m for m in profile["mentions"] if (m["how"] == "unlinked") == unlinked)
            print_section(
                title, (edge_source(mention | {"note": mention["path"]}) for mention in found)
            )
        warn_if_cut(profile)


@command("graph stats", "Show the schema, hubs, orphans and broken links.")
def _show_stats(result: Result) -> None:
    def counted(number: int, text: str, detail: Iterable[str] = ()) -> str:
        return f"{number:>7,}  {plain(text)}  {style(', '.join(detail), DIM)}".rstrip()

    print(f"{count(result['nodes'], 'node')}, {count(result['edges'], 'edge')}")
    labels, types = result["schema"]["labels"], result["schema"]["edge_types"]
    print_section("Labels", (counted(x["count"], x["name"], x["properties"]) for x in labels))
    print_section("Edge types", (counted(x["count"], x["name"], x["patterns"]) for x in types))
    print_section(
        "Most linked to", (counted(hub["incoming"], hub["path"]) for hub in result["hubs"])
    )
    print_section(f"Orphans ({result['orphan_count']:,})", map(plain, result["orphans"]))
    print_section(
        f"Broken links ({result['broken_link_count']:,})",
        (counted(link["count"], link["target"], link["notes"]) for link in result["broken_links"]),
    )


def _export(
    cli: Cli, output: str | None, force: bool, format: str | None, **params: object
) -> Result:
    from pathlib import Path

    from indexers.base.files import create_file, replace_file

    file = Path(output) if output else None
    ending = file.suffix.lower() if file else ""
    if file and not format and ending not in _FORMATS:
        raise NotewatchError(f"Name a file that ends in {', '.join(_FORMATS)}, or give --format.")
    format = format or _FORMATS.get(ending, "canvas" if params["note"] else "graphml")
    result = cli.call("graph export", params | {"format": format})
    if not file:
        return result
    text = result.pop("content")
    data = (f"```mermaid\n{text}```\n" if (ending, format) == (".md", "mermaid") else text).encode()
    if not file.parent.is_dir():
        raise NotewatchError(f"There is no folder {file.parent}.")
    try:
        create_file(file, data)
    except FileExistsError:
        if not force:
            raise NotewatchError(f"{file} exists. Add --force to replace it.") from None
        replace_file(file, data, file.stat().st_mode & 0o777)
    return result | {"path": str(file)}


@command(
    "graph export",
    "Draw a neighbourhood as a Canvas or as Mermaid, or write GraphML.",
    {
        "note": Arg("NOTE", nargs="?"),
        "format": Arg(help="Default: by the ending of FILE."),
        "output": Arg("-o", "--output", metavar="FILE", help="Write a file instead of printing."),
        "force": Arg(action="store_true", help="Replace FILE if it exists."),
        **_EDGES,
    },
    _export,
)
def _show_export(result: Result) -> None:
    if "content" in result:
        print(plain(result["content"]), end="")
    else:
        size = f"{count(result['nodes'], 'node')} and {count(result['edges'], 'edge')}"
        print(f"Wrote {size} to {result['path']}.")
    warn_if_cut(result)
