"""Finds likely duplicates, doubtful types and missing links among entities, without a model."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations

from msgspec import Struct

from indexers.entities.listing import EntityEntry, entity_entry, stated_types
from indexers.entities.quotes import FILLER, words
from indexers.graph.graph import Graph
from indexers.graph.schema import normal_name

_LEGAL_FORMS = {"inc", "corp", "corporation", "co", "ltd", "llc", "gmbh", "ltda", "sa", "js"}
_TYPO_LETTERS = range(7, 30)  # shorter names differ by one letter on purpose
_MAX_GROUP = 4  # a variant that more entities share, such as a first name, is ignored


class Duplicate(Struct):
    name: str
    of: str  # the one with more mentions
    reason: str


class DoubtfulType(Struct):
    name: str
    reason: str


class MissingLink(Struct):
    note: str
    target: str
    quote: str


class Audit(Struct):
    duplicates: list[Duplicate] = []
    doubtful_types: list[DoubtfulType] = []
    missing_links: list[MissingLink] = []


def audit(graph: Graph, types: Collection[str]) -> Audit:
    found, entities = Audit(), []
    with graph.lock:
        keys = sorted(graph.claims, key=lambda key: (-len(graph.claims[key]), key))
    for key in keys:
        with graph.lock:  # released between entities, so that searches are not blocked
            if key in graph.claims:
                entities.append(entity := entity_entry(graph, key))
                if reason := _type_doubt(graph, key, entity, types):
                    found.doubtful_types.append(DoubtfulType(entity.name, reason))
                found.missing_links += _missing_links(graph, key, entity)
    found.duplicates = _duplicates(entities)
    return found


def _type_doubt(graph: Graph, key: str, entity: EntityEntry, types: Collection[str]) -> str:
    stated = stated_types(graph, key)
    if len(stated) > 1:
        return "notes call it " + ", ".join(f"{kind} ({n})" for kind, n in stated.most_common())
    own = normal_name(graph.notes[entity.note].type) if entity.note else ""
    if stated and own in map(normal_name, types) and own not in map(normal_name, stated):
        return f"notes call it {next(iter(stated))}, but {entity.note} has the type {own}"
    return ""


def _missing_links(graph: Graph, key: str, entity: EntityEntry) -> Iterator[MissingLink]:
    """Yields the notes that mention an entity but do not link to the note about it."""
    if entity.note:
        for path in sorted(graph.claims[key].keys() - graph.incoming(entity.note) - {entity.note}):
            yield MissingLink(path, entity.note, graph.claims[key][path][0].quote)


def _duplicates(entities: list[EntityEntry]) -> list[Duplicate]:
    """Groups names by their variants, so that not every pair has to be compared."""
    groups: dict[tuple[str, str], dict[int, bool]] = defaultdict(dict)
    for number, entity in enumerate(entities):
        for reason, variant, is_whole in _name_variants(entity):
            groups[reason, variant][number] = is_whole
    pairs: dict[tuple[int, int], str] = {}
    for (reason, _), members in groups.items():
        for first, second in combinations(members if len(members) <= _MAX_GROUP else (), 2):
            a, b = entities[first], entities[second]
            # Each has a note of its own, so the user has told them apart.
            if (members[first] or members[second]) and not (a.note and b.note):
                pairs.setdefault((first, second), reason)
    return [
        Duplicate(entities[second].name, entities[first].name, reason)
        for (first, second), reason in sorted(pairs.items())
        if normal_name(entities[first].name) != normal_name(entities[second].name)
    ]


def _name_variants(entity: EntityEntry) -> Iterator[tuple[str, str, bool]]:
    """Yields a reason, a variant of the name, and whether the variant covers the whole name."""
    parts = [word for word in words(entity.name) if word not in FILLER] or words(entity.name)
    core = [word.removesuffix("s") for word in parts if word not in _LEGAL_FORMS] or parts
    joined = "".join(core)
    yield "the same but for spacing, a plural or a suffix", joined, True
    if len(joined) in _TYPO_LETTERS and joined.isalpha():
        for at in range(len(joined) + 1):
            yield "one letter apart", joined[:at] + joined[at + 1 :], True
    if len(parts) > 2:
        yield "initials", "".join(word[0] for word in parts), False
    elif len(parts) == 1 and entity.name.isupper():
        yield "initials", parts[0], True
    if entity.type == "Person":
        for word in dict.fromkeys(parts[:1] + parts[-1:]):
            yield "part of a person's name", word, len(parts) == 1
