"""The user's corrections to extracted entities: lines of a note, applied from top to bottom."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from indexers.graph.facts import Entity, Facts, unlinked
from indexers.graph.schema import normal_name
from indexers.vault.note import Note

NOTE_NAME, NOTE_TYPE = "Entity corrections", "entity-corrections"
INTRODUCTION = """\
notewatch applies these lines to the entities that it extracts, from top to bottom. Delete a line \
to undo it. The forms are `merge: A -> B`, `rename: A -> B`, `retype: A -> Person` and `ignore: A`.
"""

_START = re.compile(r"\s*(?:[-*+]|\d+[.)])?\s*(merge|rename|retype|ignore)\s*:+(.*)", re.IGNORECASE)
_NAME = r'"(?:[^"\\]|\\.)*"|`"(?:[^"\\]|\\.)*"`|\S.*?'
_PAIR = re.compile(rf"({_NAME}) ?(?:-+>|=>|→) ?({_NAME})")
_PLAIN = re.compile(r"\w[\w .,'()+/&-]*")
_MAX_LINE = 1000


def holds_corrections(note: Note) -> bool:
    """Goes by the note's type, so that the note can be moved and renamed."""
    return note.type.lower() == NOTE_TYPE


def correction_line(verb: str, *names: str) -> str:
    """Unusual names go in code spans, so that they cannot become tags, links or properties."""
    quoted = (json.dumps(name, ensure_ascii=False).replace("`", "\\u0060") for name in names)
    spelt = (n if _PLAIN.fullmatch(n) else f"`{q}`" for n, q in zip(names, quoted, strict=True))
    return f"- {verb}: {' -> '.join(spelt)}"


class Corrections:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.names: dict[str, str] = {}  # from a normal name to the right one; empty to ignore
        self.types: dict[str, str] = {}
        self.unreadable_lines: list[int] = []  # the numbers of lines that could not be read
        for number, line in enumerate(lines, 1):
            if start := _START.fullmatch(line[:_MAX_LINE]):
                verb, rest = start[1].lower(), " ".join(start[2].split())
                if verb == "ignore":
                    names = [_name(rest)]
                else:
                    pair = _PAIR.fullmatch(rest)
                    names = [_name(pair[1]), _name(pair[2])] if pair else []
                if names and all(map(normal_name, names)):
                    self._add(verb, *names)
                else:
                    self.unreadable_lines.append(number)

    def apply(self, facts: Facts) -> Facts:
        if not (self.names or self.types):
            return facts
        relations = [
            replace(
                relation,
                source=self._corrected(relation.source),
                target=self._corrected(relation.target),
            )
            for relation in facts.relations
        ]
        return Facts(
            tuple(entity for entity in map(self._entity, facts.entities) if entity.name),
            tuple(relation for relation in relations if relation.source and relation.target),
        )

    def _add(self, verb: str, name: str, new: str = "") -> None:
        old = normal_name(name)
        if verb == "retype":
            self.types[normal_name(self._corrected(name))] = new
            return
        # What was merged into the old name follows it.
        followers = [key for key, right in self.names.items() if normal_name(right) == old]
        self.names |= dict.fromkeys([old, *followers], new)
        if new:
            self.names[normal_name(new)] = new
            if old in self.types:
                self.types.setdefault(normal_name(new), self.types[old])

    def _corrected(self, name: str) -> str:
        return self.names.get(normal_name(name), name)

    def _entity(self, entity: Entity) -> Entity:
        name = self._corrected(entity.name)
        normal = normal_name(name)
        # The old name still finds it. An alias that was corrected to something else does not.
        aliases = tuple(
            alias
            for alias in dict.fromkeys((entity.name, *entity.aliases))
            if normal_name(alias) != normal
            and normal_name(self._corrected(alias)) in (normal, normal_name(alias))
        )
        return replace(entity, name=name, aliases=aliases, type=self.types.get(normal, entity.type))


def _name(text: str) -> str:
    if (bare := text.strip("`")).startswith('"'):
        with suppress(ValueError):
            return str(json.loads(bare))
    return unlinked(bare.strip("“”"))
