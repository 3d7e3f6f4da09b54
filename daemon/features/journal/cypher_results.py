"""Which values in a Cypher result may have come from a held-back note.

A result need not name its sources, and a note that has become private is no longer indexed. So a
value is trusted only if the part of the graph that is not held back has it too.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from daemon.runtime.transcript import ToolCall
from indexers.graph.graph import Graph
from indexers.graph.nodes import describe, edge_properties

_QUERY_COMMAND = re.compile(r"\bnotewatch\b.*\bgraph\b.*\bquery\b")
_CELL_END = re.compile(r"\n| {2,}")
_ROW_COUNT = re.compile(r"^[\d,]+ rows? \(\w+\)$", re.MULTILINE)


def cypher_values(call: ToolCall) -> set[str]:
    """Returns the values that the call printed, if it ran a Cypher query."""
    is_tool = call.name.startswith("mcp__notewatch") and call.name.endswith("__cypher")
    if not is_tool and not _QUERY_COMMAND.search(call.argument("command")[:2000]):
        return set()
    output = call.output()
    for text in (output, *output.split("\n")):  # the result may be one line among others
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            return set(_scalars(json.loads(text)["rows"]))
    return set(filter(None, map(str.strip, _CELL_END.split(_ROW_COUNT.sub("", output)))))


def visible_values(graph: Graph, is_held_back: Callable[[str], object]) -> set[str]:
    """Returns the labels and values that the graph has from files which are not held back."""
    with graph.lock:
        files = {*graph.notes, *graph.attachments}
        held_back = set(filter(is_held_back, files))
        edges = [e for e in graph.edges() if held_back.isdisjoint((e.note, e.source, e.target))]
        keys = files - held_back
        keys.update(key for edge in edges for key in (edge.source, edge.target))
        found: list[object] = [(edge.type, edge_properties(edge)) for edge in edges]
        for key in keys:
            if held_back.isdisjoint(claims := graph.claims.get(key, {})):
                found.append(describe(graph, key))
            else:  # its description or an alias may be a held-back note's
                stated = (e for path in claims.keys() - held_back for e in claims[path])
                found += ((e.name, e.type, e.aliases, e.description) for e in stated)
    return set(_scalars(found))


def _scalars(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    elif value is not None:
        yield str(value)
