"""Keeps only those facts of a model's answer that the passage supports."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from indexers.entities.passages import Passage
from indexers.entities.prompt import Extraction, FoundEntity, Ontology
from indexers.entities.quotes import FILLER, Evidence, words
from indexers.graph.facts import Entity, Facts, Relation
from indexers.graph.schema import MAX_NAME_CHARS, normal_name

THE_NOTE = ""  # in place of a name that only the note's title gives, which may change
# These have names of their own. The other types may be put in the model's words.
_NAMED = {"Person", "Agent", "Organization", "Project", "Technology"}
_MIN_SHARE = 2 / 3
_PRONOUNS = {"i", "me", "we", "you", "he", "she", "it", "they", "this", "that", "masked"}
_CUES = r"a\.?k\.?a\.?|alias|known as|called|formerly"
_ALSO_CALLED = rf"(?: ?[(（]|, o[ru] |[ ,(]+(?:\w+ ){{0,3}}(?:{_CUES}) )[\"'“]?"


def supported_facts(found: Extraction, passage: Passage, ontology: Ontology) -> Facts:
    """Returns the facts of a batch's answer whose quote is in this passage."""
    text, title = Evidence(passage.text), words(passage.title)
    types, relation_types = _spellings(ontology.types), _spellings(ontology.relations)

    def check(entity: FoundEntity, quote: str) -> Entity | None:
        kind, name = types.get(normal_name(entity.type)), " ".join(entity.name.split())
        if not (kind and (parts := words(name))) or len(name) > MAX_NAME_CHARS:
            return None
        if " ".join(parts) in _PRONOUNS and not name[1:].isupper():
            return None
        quoted = Evidence(quote)
        aliases = tuple(
            spelt
            for alias in dict.fromkeys(entity.aliases or ())
            if (spelt := quoted.find(alias))
            and _is_alias(spelt, quoted.find(name) or name, kind, quote)
            if all(normal_name(alias) != normal_name(other.name) for other in found.entities)
        )
        if parts == title:
            return Entity(name if text.has(name) else THE_NOTE, kind, aliases, quote=quote)
        if kind in _NAMED:
            holds = text.has(name) and (quoted.has(name) or bool(aliases))
        else:
            is_near = text.share_of(name) >= _MIN_SHARE and quoted.share_of(name) > 0
            holds = is_near and not text.lacks_names(name)
        return Entity(name, kind, aliases, quote=quote) if holds else None

    entities: dict[str, Entity] = {}
    for listed in found.entities:
        if (quote := text.find(listed.quote)) and (entity := check(listed, quote)):
            entities.setdefault(normal_name(listed.name), entity)

    def end(name: str, quote: str) -> tuple[str, Entity] | None:
        """A model may list an entity once, for another note, and still relate it in this one."""
        wanted = normal_name(name)
        for listed in found.entities:
            key = normal_name(listed.name)
            if wanted in (key, *map(normal_name, listed.aliases or ())) and (
                entity := entities.get(key) or check(listed, quote)
            ):
                return key, entity
        return None

    relations = []
    for stated in found.relations:
        if not (quote := text.find(stated.quote)):
            continue
        kind = relation_types.get(normal_name(stated.type))
        source, target = end(stated.source, quote), end(stated.target, quote)
        if kind and source and target and source[0] != target[0]:
            quoted = Evidence(quote)
            if _is_in(source[1], quoted) or _is_in(target[1], quoted):
                entities.update((source, target))
                relations.append(Relation(source[1].name, kind, target[1].name, quote))
    return Facts(tuple(entities.values()), tuple(dict.fromkeys(relations)))


def without_masked_quotes(facts: Facts, passage: Passage) -> Facts:
    """A cached answer may quote a credential that was not yet masked when the model was asked."""
    text = Evidence(passage.text)
    entities = tuple(entity for entity in facts.entities if text.has(entity.quote))
    names = {entity.name for entity in entities}
    relations = (r for r in facts.relations if text.has(r.quote) and {r.source, r.target} <= names)
    return Facts(entities, tuple(relations))


def note_facts(parts: Iterable[Facts], title: str) -> Facts:
    """Combines the facts of all of a note's passages."""
    entities: list[Entity] = []
    relations: list[Relation] = []
    for facts in parts:
        entities += (e if e.name else replace(e, name=title) for e in facts.entities)
        relations += (
            replace(r, source=r.source or title, target=r.target or title) for r in facts.relations
        )
    return Facts(tuple(entities), tuple(relations))


def _is_alias(alias: str, name: str, kind: str, quote: str) -> bool:
    """A false alias merges two entities across the vault, so being in the quote is not enough."""
    short, full = sorted((words(alias), words(name)), key=lambda parts: len("".join(parts)))
    if len(alias) > MAX_NAME_CHARS or alias.lower() in _PRONOUNS:
        return False
    initials = "".join(word[0] for word in full if word not in FILLER)
    if "".join(short) in (initials, "".join(full)) or (kind == "Person" and {*short} <= {*full}):
        return True
    orders = (map(re.escape, pair) for pair in ((name, alias), (alias, name)))
    return any(re.search(_ALSO_CALLED.join(pair), quote, re.IGNORECASE) for pair in orders)


def _is_in(entity: Entity, quote: Evidence) -> bool:
    named = any(map(quote.has, (entity.name, *entity.aliases)))
    return named or (entity.type not in _NAMED and quote.share_of(entity.name) >= 0.5)


@lru_cache
def _spellings(names: tuple[str, ...]) -> dict[str, str]:
    return {normal_name(name): name for name in names}
