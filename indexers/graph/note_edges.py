"""The edges that one note states."""

from collections.abc import Callable, Iterator

from indexers.graph.facts import FACT_PROPERTIES, Entity, Facts, Relation, written_facts
from indexers.graph.schema import (
    EMBEDS,
    IN_PROJECT,
    LINKS_TO,
    MAX_NAME_CHARS,
    MENTIONS,
    PROJECT,
    TAG,
    TAGGED,
    Edge,
    edge_type,
    normal_name,
)
from indexers.vault.note import Note
from indexers.vault.projects import ProjectCatalog
from indexers.vault.resolver import Resolver, link_name


def linked_names(note: Note) -> set[str]:
    """Returns the names that a note links to. A new file of such a name changes its edges."""
    return {link_name(link.target) for link in note.links if link.target}


def link_edges(note: Note, resolver: Resolver, projects: ProjectCatalog) -> Iterator[Edge]:
    path, has_project = note.path, False
    for link in note.links:
        target = link.target and resolver.resolve(link.target, path)
        if not target or target == path:
            continue
        yield Edge(path, EMBEDS if link.embed else LINKS_TO, target, path, link.line, link.subpath)
        if link.field and link.field not in FACT_PROPERTIES and (kind := edge_type(link.field)):
            has_project |= kind == IN_PROJECT
            yield Edge(path, kind, target, path, link.line, link.subpath)
    for tag in note.tags:
        yield Edge(path, TAGGED, TAG + tag[:MAX_NAME_CHARS], path)
    for project in () if has_project else projects.of(note):
        target = project.note or PROJECT + project.key
        if target != path:
            yield Edge(path, IN_PROJECT, target, path)


def all_facts(note: Note, extracted: Facts | None) -> Facts:
    """Combines written and extracted facts, with an entity for both ends of each relation."""
    if not (extracted or note.properties.keys() & {*FACT_PROPERTIES, "metadata"}):
        return Facts()
    sources = (written_facts(note), extracted or Facts())
    entities = [entity for facts in sources for entity in facts.entities]
    relations = tuple(
        relation
        for facts in sources
        for relation in facts.relations
        if edge_type(relation.type) and all(map(normal_name, _ends(relation)))
    )
    known = {normal_name(name) for entity in entities for name in (entity.name, *entity.aliases)}
    for relation in relations:
        for name in _ends(relation):
            if normal_name(name) not in known:
                known.add(normal_name(name))
                entities.append(Entity(name, quote=relation.quote))
    named = (e for e in entities if normal_name(e.name) and len(e.name) <= MAX_NAME_CHARS)
    return Facts(tuple(named), relations)


def fact_edges(path: str, facts: Facts, key_of: Callable[[Entity], str]) -> Iterator[Edge]:
    keys: dict[str, str] = {}
    for entity in sorted(facts.entities, key=lambda entity: not entity.quote):
        key = key_of(entity)
        for alias in entity.aliases:
            keys.setdefault(normal_name(alias), key)
        keys[normal_name(entity.name)] = key
        yield Edge(path, MENTIONS, key, path, quote=entity.quote)
    for relation in facts.relations:
        source, target = (keys.get(normal_name(name)) for name in _ends(relation))
        if source and target and source != target:
            yield Edge(source, edge_type(relation.type), target, path, quote=relation.quote)


def _ends(relation: Relation) -> tuple[str, str]:
    return relation.source, relation.target
