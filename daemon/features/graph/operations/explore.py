"""Exploring the graph."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import astuple

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from indexers.base.errors import NotewatchError
from indexers.graph.export.canvas import canvas
from indexers.graph.export.graphml import graphml
from indexers.graph.export.mermaid import mermaid
from indexers.graph.lookup import files_named, find_node, single_match
from indexers.graph.nodes import describe, name_and_labels
from indexers.graph.results import EdgeRef, EntityProfile, NodeRef, Stats
from indexers.graph.stats import graph_stats
from indexers.graph.traversal import Walker
from indexers.index.entity_profiles import entity_profiles
from indexers.index.view import VaultView

_NAME = "A note's path, name or alias, an entity's name, or a #tag."
NodeName = Annotated[str, Meta(min_length=1, max_length=5000, description=_NAME)]
EdgeTypes = Annotated[
    list[str] | str, Meta(description="Follow only edges of these types, such as LINKS_TO.")
]
Direction = Annotated[
    Literal["both", "out", "in"], Meta(description="Follow edges forwards, backwards or both.")
]
Depth = Annotated[int, Meta(ge=1, le=10, description="How many steps to go.")]


class LinksParams(Params):
    note: Annotated[str, Meta(max_length=5000, description="A note's path, name or alias.")]


class Links(Struct):
    path: str
    outgoing: list[str]
    incoming: list[str]
    unresolved: list[str]


class NeighborsParams(Params):
    note: NodeName
    depth: Depth = 1
    types: EdgeTypes = ""
    direction: Direction = "both"
    limit: Annotated[int, Meta(ge=1, le=100_000, description="The most neighbours.")] = 100


class Neighbors(Struct):
    start: NodeRef
    nodes: list[NodeRef]
    edges: list[EdgeRef]
    truncated: bool


class PathParams(Params):
    source: NodeName
    target: NodeName
    types: EdgeTypes = ""
    direction: Direction = "both"
    max_length: Annotated[
        int, Meta(ge=1, le=1000, description="The most edges that the path may have.")
    ] = 20


class GraphPath(Struct):
    found: bool
    nodes: list[NodeRef]
    edges: list[EdgeRef]


class EntityParams(Params):
    name: Annotated[
        str, Meta(min_length=1, max_length=1000, description="The thing's name or an alias.")
    ]
    type: Annotated[str, Meta(description="Only things of this type, such as Person.")] = ""
    depth: Annotated[int, Meta(ge=1, le=10, description="How far to follow relations.")] = 3
    limit: Annotated[
        int, Meta(ge=1, le=10_000, description="How many relations and mentions to show.")
    ] = 30


class EntityProfiles(Struct):
    entities: list[EntityProfile]


class StatsParams(Params):
    limit: Annotated[
        int, Meta(ge=0, le=1_000_000, description="How many items to show in each list.")
    ] = 10


class ExportParams(Params):
    note: Annotated[str, Meta(description=f"{_NAME} Without it, GraphML has the whole graph.")] = ""
    format: Annotated[
        Literal["canvas", "mermaid", "graphml"], Meta(description="What to write.")
    ] = "canvas"
    depth: Depth = 1
    types: EdgeTypes = ""
    direction: Direction = "both"
    limit: Annotated[int, Meta(ge=1, le=100_000, description="The most neighbours.")] = 40


class Export(Struct):
    format: str
    content: str
    nodes: int
    edges: int
    truncated: bool


@operation("links", USER_AND_CLAUDE)
def links(params: LinksParams, view: VaultView) -> Links:
    with view.lock:
        graph = view.graph()
        path = single_match(params.note, files_named(graph, params.note, view.root))
        unresolved = graph.unresolved(path) if path in graph.notes else []
        return Links(path, graph.outgoing(path), sorted(graph.incoming(path)), unresolved)


@operation("graph neighbors", USER_AND_CLAUDE)
def neighbors(params: NeighborsParams, view: VaultView) -> Neighbors:
    with view.lock:
        graph = view.graph()
        start = find_node(graph, params.note, view.root)
        walker = Walker(graph, params.types, params.direction)
        found = walker.neighbourhood(start, params.depth, params.limit)
        nodes = [
            NodeRef(key, *name_and_labels(graph, key), depth) for key, depth in found.depths.items()
        ]
    edges = [EdgeRef(*astuple(edge)) for edge in found.edges]
    return Neighbors(nodes[0], nodes[1:], edges, found.truncated)


@operation("graph path", USER_AND_CLAUDE)
def path(params: PathParams, view: VaultView) -> GraphPath:
    with view.lock:
        graph = view.graph()
        start, end = (find_node(graph, n, view.root) for n in (params.source, params.target))
        walker = Walker(graph, params.types, params.direction)
        if (edges := walker.path(start, end, params.max_length)) is None:
            return GraphPath(False, [], [])
        keys = [start]
        for edge in edges:
            keys.append(edge.other(keys[-1]))
        nodes = [
            NodeRef(key, *name_and_labels(graph, key), depth) for depth, key in enumerate(keys)
        ]
    return GraphPath(True, nodes, [EdgeRef(*astuple(edge)) for edge in edges])


@operation("graph entity", USER_AND_CLAUDE)
def entity(params: EntityParams, view: VaultView) -> EntityProfiles:
    return EntityProfiles(
        entity_profiles(view, params.name, params.type, params.depth, params.limit)
    )


@operation("graph stats", USER_AND_CLAUDE)
def stats(params: StatsParams, view: VaultView) -> Stats:
    return graph_stats(view.graph(), params.limit)


@operation("graph export", USER_AND_CLAUDE)
def export(params: ExportParams, view: VaultView) -> Export:
    if not params.note and params.format != "graphml":
        raise NotewatchError("Name the note to draw. Only GraphML can hold the whole graph.")
    with view.lock:
        graph = view.graph()
        walker = Walker(graph, params.types, params.direction)
        if params.note:
            start = find_node(graph, params.note, view.root)
            found = walker.neighbourhood(start, params.depth, params.limit)
        else:
            found = walker.everything()
        nodes = {key: describe(graph, key) for key in found.depths}
    write = {"canvas": canvas, "mermaid": mermaid, "graphml": graphml}[params.format]
    return Export(params.format, write(found, nodes), len(nodes), len(found.edges), found.truncated)
