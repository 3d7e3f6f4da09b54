"""All that the vault says about a name: its note, its entity, its relations and its mentions."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from indexers.graph.facts import unlinked
from indexers.graph.graph import Graph
from indexers.graph.identity import entity_of, note_about
from indexers.graph.lookup import files_named, other_nodes_named
from indexers.graph.nodes import describe, name_and_labels
from indexers.graph.results import EntityProfile, Mention, StatedRelation
from indexers.graph.schema import (
    DESCRIBES,
    EMBEDS,
    LINKS_TO,
    MENTIONS,
    TAGGED,
    Edge,
    is_file,
    normal_name,
)
from indexers.index.mentions import Names
from indexers.index.view import VaultView
from indexers.vault.paths import stem

MAX_PROFILES = 20
_MENTIONING = {MENTIONS: "stated", LINKS_TO: "link", EMBEDS: "embed", TAGGED: "tag"}
_SHOWN_APART = {"name", "path", "note", "aliases", "description", "folder"}


def entity_profiles(
    view: VaultView, name: str, type_name: str, depth: int, limit: int
) -> list[EntityProfile]:
    """Returns a profile for each node with this name, or else one of its unlinked mentions."""
    with view.lock:
        graph = view.graph()
        groups = _groups(graph, name, view.root)
        wanted = [keys for keys in groups if not type_name or _has_type(graph, keys, type_name)]
        profiles = [_profile(graph, keys, depth, limit) for keys in wanted[:MAX_PROFILES]]
        # A note that links to one namesake is not an unlinked mention of the other.
        taken = {key for keys in groups for key in keys}
        taken |= {edge.note for key in taken for edge in graph.edges_to(key)}
    if not groups and not type_name:
        profiles = [EntityProfile(unlinked(name), [], "", [], "", {}, [], [], False)]
    for profile in profiles:
        _add_unlinked(profile, view, taken, limit)
    return [profile for profile in profiles if profile.labels or profile.mentions]


def _groups(graph: Graph, name: str, root: Path) -> list[list[str]]:
    """Returns the nodes with this name. A note is grouped with the entity that it is about."""
    if name in graph:
        keys = [name]
    else:
        namesakes = sorted(graph.identities.named[normal_name(name)])
        keys = [
            *files_named(graph, name, root),
            *namesakes,
            *other_nodes_named(graph, name),
        ]
    mains = dict.fromkeys(note_about(key) or key for key in keys)
    return [[key, entity_of(key)] if entity_of(key) in graph else [key] for key in mains]


def _has_type(graph: Graph, keys: list[str], type_name: str) -> bool:
    def bare(text: str) -> str:
        return normal_name(text).replace(" ", "")

    nodes = [describe(graph, key) for key in keys]
    return any(
        bare(type_name) in map(bare, (*n.labels, n.properties.get("type", ""))) for n in nodes
    )


def _profile(graph: Graph, keys: list[str], depth: int, limit: int) -> EntityProfile:
    nodes = [describe(graph, key) for key in keys]
    properties = {k: v for node in reversed(nodes) for k, v in node.properties.items()}
    name = properties["name"]
    aliases = list(dict.fromkeys(a for node in nodes for a in node.properties.get("aliases", ())))
    if keys[0] in graph.notes and normal_name(stem(keys[0])) != normal_name(name):
        aliases = list(dict.fromkeys([*aliases, stem(keys[0])]))
    relations = list(islice(_relations(graph, keys, depth), limit + 1))
    mentions = list(islice(_mentions(graph, keys, Names([name, *aliases])), limit + 1))
    return EntityProfile(
        name=name,
        labels=list(dict.fromkeys(label for node in nodes for label in node.labels)),
        note=keys[0] if is_file(keys[0]) else "",
        aliases=aliases,
        description=properties.get("description", ""),
        properties={k: v for k, v in properties.items() if k not in _SHOWN_APART},
        relations=relations[:limit],
        mentions=mentions[:limit],
        truncated=max(len(relations), len(mentions)) > limit,
    )


def _relations(graph: Graph, keys: list[str], depth: int) -> Iterator[StatedRelation]:
    """Typed edges, nearest first. A chain keeps its direction, so it never fans out to siblings."""
    seen: set[Edge] = set()
    names: dict[str, str] = {}
    ahead = behind = set(keys)
    for _ in range(depth):
        forward = {e for key in ahead for e in graph.edges_from(key) if _is_typed(e)} - seen
        backward = {e for key in behind for e in graph.edges_to(key) if _is_typed(e)} - seen
        for edge in (*sorted(forward), *sorted(backward - forward)):
            for key in {edge.source, edge.target} - names.keys():
                names[key] = name_and_labels(graph, key)[0]
            ends = names[edge.source], edge.type, names[edge.target]
            yield StatedRelation(*ends, edge.note, edge.line, edge.quote)
        seen |= forward | backward
        ahead, behind = {e.target for e in forward}, {e.source for e in backward}


def _is_typed(edge: Edge) -> bool:
    if edge.source != edge.note:  # a relation, whatever it is called
        return True
    if edge.type in (MENTIONS, DESCRIBES):  # between files, a property of that name
        return is_file(edge.target)
    return edge.type not in _MENTIONING


def _mentions(graph: Graph, keys: list[str], names: Names) -> Iterator[Mention]:
    edges = [
        e for key in keys for e in graph.edges_to(key) if e.type in _MENTIONING and not _is_typed(e)
    ]
    first: dict[str, Edge] = {}
    for edge in sorted(edges, key=lambda edge: (edge.note, not edge.quote, edge.type)):
        first.setdefault(edge.note, edge)
    for path, edge in first.items():
        how = _MENTIONING[edge.type]
        found = names.mention(graph.notes[path], how, edge.line) or Mention(path, how, edge.line)
        yield Mention(path, how, found.line, edge.quote or found.quote)


def _add_unlinked(profile: EntityProfile, view: VaultView, taken: set[str], limit: int) -> None:
    names = Names([profile.name, *profile.aliases])
    notes = (note for note in names.candidates(view) if note.path not in taken)
    found = list(islice(filter(None, (names.mention(n, "unlinked") for n in notes)), limit + 1))
    profile.mentions += found[:limit]
    profile.truncated |= len(found) > limit
