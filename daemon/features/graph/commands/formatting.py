"""Nodes, edges and values as text for a terminal."""

import json
from collections.abc import Iterable

from daemon.terminal.command import Result
from daemon.terminal.style import BOLD, DIM, plain, style, warn


def warn_if_cut(result: Result) -> None:
    if result["truncated"]:
        warn(["There is more. Raise --limit to see it."])


def print_section(title: str, lines: Iterable[str]) -> None:
    if shown := list(lines):
        print(f"\n{style(title, BOLD)}", *shown, sep="\n  ")


def node_label(node: Result) -> str:
    if not node["id"].startswith("/"):
        return str(node["name"] if node["labels"][0] == "Note" else node["id"])
    if node["labels"] == ["Tag"]:
        return f"#{node['name']}"
    return f"{node['name']} ({', '.join(node['labels'][1:] or node['labels'])})"


def edge_line(edge: Result) -> str:
    source, target = one_line(edge["source"]), one_line(edge["target"])
    return f"{source} -{edge['type']}-> {target}  {edge_source(edge)}"


def edge_source(edge: Result) -> str:
    where = style(edge["note"] + (f":{edge['line']}" if edge.get("line") else ""), DIM)
    return f"{where}  “{one_line(edge['quote'])}”" if edge.get("quote") else where


def one_line(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return plain(" ".join(text.splitlines()))
