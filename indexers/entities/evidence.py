"""Keeping those facts of an answer that a passage supports, and no others."""

from collections.abc import Iterable

from msgspec.structs import replace

from indexers.entities.passages import Passage
from indexers.entities.prompt import Found, FoundEntity, Ontology
from indexers.entities.wording import Wording, words
from indexers.graph.facts import Entity, Facts, Relation
from indexers.graph.schema import MAX_NAME_CHARS, normal_name

THE_NOTE = ""  # in place of a name that only the note's title gives, which may change
# These have names of their own. The other types may be put in the model's words.
_NAMED = {"Person", "Agent", "Organization", "Project", "Technology"}
_LEAST_SHARE = 2 / 3
_NO_NAMES = {"i", "me", "we", "you", "he", "she", "it", "they", "this", "that", "masked"}


def supported(found: Found, passage: Passage, ontology: Ontology) -> Facts:
    """The answer is to a whole batch. A fact belongs to the passages that hold its quote."""
    text, title = Wording(passage.text), words(passage.title)
    types, relation_types = _spellings(ontology.types), _spellings(ontology.relations)
    names = {normal_name(entity.name) for entity in found.entities}

    def check(entity: FoundEntity, quote: str) -> Entity | None:
        kind, name = types.get(normal_name(entity.type)), " ".join(entity.name.split())
        if not (kind and quote and words(name)) or len(name) > MAX_NAME_CHARS:
            return None
        if " ".join(words(name)) in _NO_NAMES and not name[1:].isupper():
            return None
        quoted = Wording(quote)
        aliases = tuple(
            spelt
            for alias in dict.fromkeys(entity.aliases or ())
            if normal_name(alias) not in names and (spelt := quoted.find(alias))
            if len(spelt) <= MAX_NAME_CHARS and spelt.lower() not in _NO_NAMES
        )
        if words(name) == title:
            return Entity(name if text.find(name) else THE_NOTE, kind, aliases, quote=quote)
        if kind in _NAMED:
            holds = bool(text.find(name) and (quoted.find(name) or aliases))
        else:
            is_near = text.share_of(name) >= _LEAST_SHARE and quoted.share_of(name) > 0
            holds = is_near and not text.lacks_names(name)
        return Entity(name, kind, aliases, quote=quote) if holds else None

    entities: dict[str, Entity] = {}
    for listed in found.entities:
        if entity := check(listed, text.find(listed.quote)):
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
        kind, quote = relation_types.get(normal_name(stated.type)), text.find(stated.quote)
        source, target = (end(n, quote) if quote else None for n in (stated.source, stated.target))
        if kind and source and target and source[0] != target[0]:
            quoted = Wording(quote)
            if _is_in(source[1], quoted) or _is_in(target[1], quoted):
                entities.update((source, target))
                relations.append(Relation(source[1].name, kind, target[1].name, quote))
    return Facts(tuple(entities.values()), tuple(dict.fromkeys(relations)))


def note_facts(parts: Iterable[Facts], title: str) -> Facts:
    """Those of all a note's passages."""
    entities: list[Entity] = []
    relations: list[Relation] = []
    for facts in parts:
        entities += (e if e.name else replace(e, name=title) for e in facts.entities)
        relations += (
            replace(r, source=r.source or title, target=r.target or title) for r in facts.relations
        )
    return Facts(tuple(entities), tuple(relations))


def _is_in(entity: Entity, quote: Wording) -> bool:
    named = any(map(quote.find, (entity.name, *entity.aliases)))
    return named or (entity.type not in _NAMED and quote.share_of(entity.name) >= 0.5)


def _spellings(names: Iterable[str]) -> dict[str, str]:
    return {normal_name(name): name for name in names}
