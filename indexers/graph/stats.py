"""The shape of the whole graph: its schema, hubs, orphans and broken links."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from heapq import nsmallest
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from indexers.graph.graph import Graph
from indexers.graph.nodes import describe, name_and_labels
from indexers.graph.results import BrokenLink, EdgeType, Hub, Label, Schema, Stats
from indexers.graph.schema import is_file
from indexers.vault.multimap import MultiMap
from indexers.vault.paths import fold, is_note_path

T = TypeVar("T")

EDGE_PROPERTIES = ["line", "note", "quote", "subpath"]
_SLICE = 100  # nodes counted before the lock is let go, so that searches go on
_EXAMPLES = 3


class _Node(NamedTuple):
    """What one node adds to the totals."""

    labels: tuple[str, ...]
    properties: tuple[str, ...]
    patterns: tuple[tuple[str, str], ...]  # each edge's type and shape
    linked_notes: tuple[str, ...]
    unresolved: tuple[str, ...]
    links_nowhere: bool


class _Totals:
    """The first use counts every node. Later ones count again only those that have changed."""

    def __init__(self, graph: Graph) -> None:
        self.nodes: dict[str, _Node] = {}
        self.labels = Counter[str]()
        self.properties = Counter[tuple[str, str]]()  # by label and name
        self.patterns = Counter[tuple[str, str]]()
        self.incoming = Counter[str]()
        self.dead_ends: set[str] = set()  # the notes that link to no file
        self.broken = MultiMap[tuple[str, str]]()  # by folded target: a note, and its spelling
        self._changed = graph.watch()
        self._uncounted = graph.keys()

    def count_some(self, graph: Graph) -> bool:
        """Returns whether any are left."""
        label = cache(lambda key: name_and_labels(graph, key)[1][-1])
        for key in self._changed:
            old = None if key in self._uncounted else self.nodes.get(key)
            self._uncounted.add(key)
            if key in graph and not (old and old.labels[-1] == label(key)):
                # The patterns of the edges that lead here have its label.
                self._uncounted.update(edge.source for edge in graph.edges_to(key))
        self._changed.clear()
        for _ in range(min(_SLICE, len(self._uncounted))):
            key = self._uncounted.pop()
            if old := self.nodes.pop(key, None):
                self._count(key, old, -1)
            if key in graph:
                self.nodes[key] = _summarise(graph, key, label)
                self._count(key, self.nodes[key], 1)
        return bool(self._uncounted)

    def _count(self, key: str, node: _Node, step: int) -> None:
        _add(self.labels, node.labels, step)
        _add(self.properties, ((a, b) for a in node.labels for b in node.properties), step)
        _add(self.patterns, node.patterns, step)
        _add(self.incoming, node.linked_notes, step)
        if node.links_nowhere:
            (self.dead_ends.add if step > 0 else self.dead_ends.discard)(key)
        for target in node.unresolved:
            (self.broken.add if step > 0 else self.broken.discard)(fold(target), (key, target))

    def schema(self, max_properties: int | None = None) -> Schema:
        properties, patterns = _grouped(self.properties), _grouped(self.patterns)
        totals = {kind: sum(shapes.values()) for kind, shapes in patterns.items()}
        return Schema(
            [
                Label(name, self.labels[name], _ranked(properties[name], max_properties))
                for name in _ranked(self.labels)
            ],
            [EdgeType(k, totals[k], _ranked(patterns[k], _EXAMPLES)) for k in _ranked(totals)],
            EDGE_PROPERTIES,
        )

    def stats(self, graph: Graph, limit: int) -> Stats:
        orphans = [path for path in self.dead_ends if not graph.edges_to(path)]
        broken = {target: len(self.broken[target]) for target in self.broken.keys()}  # noqa: SIM118
        uses = (sorted(self.broken[target]) for target in _ranked(broken, limit))
        return Stats(
            nodes=len(self.nodes),
            edges=self.patterns.total(),
            schema=self.schema(max(limit, 40)),
            hubs=[Hub(path, self.incoming[path]) for path in _ranked(self.incoming, limit)],
            orphans=nsmallest(limit, orphans),
            orphan_count=len(orphans),
            broken_links=[
                BrokenLink(use[0][1], len(use), [path for path, _ in use[:_EXAMPLES]])
                for use in uses
            ],
            broken_link_count=sum(broken.values()),
        )


_TOTALS = WeakKeyDictionary[Graph, _Totals]()


def graph_schema(graph: Graph) -> Schema:
    return _from_totals(graph, _Totals.schema)


def graph_stats(graph: Graph, limit: int) -> Stats:
    return _from_totals(graph, lambda totals: totals.stats(graph, limit))


def _from_totals(graph: Graph, read: Callable[[_Totals], T]) -> T:
    while True:
        with graph.lock:
            if graph not in _TOTALS:
                _TOTALS[graph] = _Totals(graph)
            if not _TOTALS[graph].count_some(graph):
                return read(_TOTALS[graph])


def _summarise(graph: Graph, key: str, label: Callable[[str], str]) -> _Node:
    node, edges, is_indexed = describe(graph, key), graph.edges_from(key), key in graph.notes
    return _Node(
        node.labels,
        tuple(node.properties),
        tuple(_pattern(node.labels[-1], edge.type, label(edge.target)) for edge in edges),
        tuple(filter(is_note_path, graph.outgoing(key))) if is_indexed else (),
        tuple(graph.unresolved(key)) if is_indexed else (),
        is_indexed and is_note_path(key) and not any(is_file(edge.target) for edge in edges),
    )


@lru_cache(maxsize=1024)  # so that equal ones share their memory
def _pattern(source: str, kind: str, target: str) -> tuple[str, str]:
    return kind, f"(:{source})-[:{kind}]->(:{target})"


def _add(counts: Counter[T], items: Iterable[T], step: int) -> None:
    for item in items:
        counts[item] += step
        if not counts[item]:
            del counts[item]


def _grouped(counts: Counter[tuple[str, str]]) -> dict[str, dict[str, int]]:
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for (group, name), count in counts.items():
        groups[group][name] = count
    return groups


def _ranked(counts: Mapping[str, int], limit: int | None = None) -> list[str]:
    ranked = ((-count, name) for name, count in counts.items())
    return [name for _, name in nsmallest(len(counts) if limit is None else limit, ranked)]
