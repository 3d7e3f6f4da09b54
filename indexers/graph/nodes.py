"""A node's labels and properties."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from indexers.graph.facts import unlinked
from indexers.graph.graph import Graph
from indexers.graph.identity import note_about
from indexers.graph.schema import (
    BOOKKEEPING,
    MAX_NAME_CHARS,
    PROJECT,
    TAG,
    Edge,
    kind_of,
    labels,
    normal_name,
)
from indexers.vault.note import Note
from indexers.vault.paths import stem
from indexers.vault.projects import ProjectCatalog
from indexers.vault.properties import as_text, lookup, texts

MAX_PROPERTIES, MAX_VALUE_CHARS, MAX_ITEMS = 200, 10_000, 1000


class Node(NamedTuple):
    labels: tuple[str, ...]
    properties: dict[str, Any]  # scalars and lists of one type, as Neo4j stores them


def describe(graph: Graph, key: str) -> Node:
    if note := graph.notes.get(key):
        return describe_note(note, graph.projects)
    match kind_of(key):
        case "Entity":
            return _entity(graph, key)
        case "Tag":
            return Node(("Tag",), {"name": key.removeprefix(TAG)})
        case "Project":
            return Node(("Project",), {"name": graph.projects.name_of(key.removeprefix(PROJECT))})
        case kind:
            return Node((kind,), {"path": key, "name": stem(key), "folder": _folder(key)})


def name_and_labels(graph: Graph, key: str) -> tuple[str, tuple[str, ...]]:
    """For a note, this is faster than `describe`."""
    if note := graph.notes.get(key):
        return note.name or note.stem, _note_labels(note)
    node = describe(graph, key)
    return node.properties["name"], node.labels


def describe_note(note: Note, projects: ProjectCatalog) -> Node:
    derived = {
        "path": note.path,
        "name": note.name or note.stem,
        "title": note.title,
        "type": note.type,
        "project": next((project.name for project in projects.of(note)), ""),
        "tags": list(note.tags),
        "aliases": list(note.aliases),
    }
    defaults = {"folder": _folder(note.path), "description": note.description, "date": note.dated}
    defaults["status"] = note.status
    properties = {key: value for key, value in defaults.items() if value or key == "folder"}
    written = ((k, v) for k, v in _flattened(note.properties, "") if k not in derived)
    properties |= islice(written, MAX_PROPERTIES)
    if note.is_retired:  # its property may still say "accepted"
        properties["status"] = note.status
    return Node(_note_labels(note), {k: v for k, v in derived.items() if v} | properties)


def edge_properties(edge: Edge) -> dict[str, Any]:
    found = {"note": edge.note, "line": edge.line, "subpath": edge.subpath, "quote": edge.quote}
    return {name: value for name, value in found.items() if value}


def _note_labels(note: Note) -> tuple[str, ...]:
    if not note.type:
        return (kind_of(note.path),)
    others = islice(texts(lookup(note.properties, "type")), 1, 10)
    return labels(kind_of(note.path), (note.type, *map(unlinked, others)))


def _entity(graph: Graph, key: str) -> Node:
    claims = [entity for _, stated in sorted(graph.claims[key].items()) for entity in stated]
    note = graph.notes.get(note_about(key))
    if note:
        name = note.name or note.stem
    else:
        main = key.split("/", 3)[3]
        name = _most_common(e.name for e in claims if normal_name(e.name) == main)
    spellings = {text for entity in claims for text in (entity.name, *entity.aliases)}
    aliases = {normal_name(text): text for text in sorted(spellings, reverse=True)}
    aliases.pop(normal_name(name), None)
    types = [entity.type for entity in claims if entity.type]
    properties = {
        "name": name,
        "type": _most_common(types),
        "aliases": sorted(aliases.values()),
        "description": max((entity.description for entity in claims), key=len),
        "note": note.path if note else "",
    }
    return Node(labels("Entity", types), {k: v for k, v in properties.items() if v})


def _most_common(spellings: Iterable[str]) -> str:
    """In a tie, `Acme` is preferred to `ACME` or `acme`."""
    counts = Counter(spellings)
    return min(counts, key=lambda s: (-counts[s], s.isupper() or s.islower(), s), default="")


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _flattened(properties: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in properties.items():
        key = prefix + name
        if not (name and key.isprintable()) or len(key) > MAX_NAME_CHARS:
            continue
        if isinstance(value, dict):
            yield from _flattened(value, f"{key}.")
        elif not key.startswith(BOOKKEEPING) and (stored := _storable(value)) not in (None, []):
            yield key, stored


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return (unlinked(value) if "[[" in value else value)[:MAX_VALUE_CHARS]
    if not isinstance(value, list):
        return value
    items = [_storable(item) for item in value[:MAX_ITEMS] if not isinstance(item, dict | list)]
    items = [item for item in items if item is not None]
    types = set(map(type, items))
    if types == {int, float}:
        return list(map(float, items))
    return list(map(as_text, items)) if len(types) > 1 else items
