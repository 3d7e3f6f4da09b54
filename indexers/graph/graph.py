"""The graph in memory. It is changed and read under the index's lock."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import astuple
from threading import Condition

from indexers.graph.facts import Entity, Facts
from indexers.graph.identity import Identities, entity_of, note_about
from indexers.graph.note_edges import all_facts, fact_edges, link_edges, linked_names
from indexers.graph.schema import DESCRIBES, EMBEDS, LINKS_TO, PROJECT, Edge, is_file
from indexers.privacy.policy import Visibility
from indexers.vault.multimap import MultiMap
from indexers.vault.note import Note
from indexers.vault.projects import ProjectCatalog
from indexers.vault.resolver import Resolver, link_name

_LINKS = (LINKS_TO, EMBEDS)


class Graph:
    """Nodes are named by keys (see `schema`). A tag or an entity exists while it has an edge.

    Files that its audience may not see are not nodes and state nothing. Links still resolve
    to them, and are then dropped, so that they neither lead to a namesake nor count as broken.
    """

    def __init__(self, visibility: Visibility, lock: Condition) -> None:
        self.visibility, self.lock = visibility, lock
        self.notes: dict[str, Note] = {}
        self.attachments: set[str] = set()
        self.resolver = Resolver()
        self.projects = ProjectCatalog(())
        self.identities = Identities(self.notes)
        self.claims: dict[str, dict[str, list[Entity]]] = {}  # by entity, what each note says
        self._watchers: list[set[str]] = []
        self._facts: dict[str, Facts] = {}
        self._stated: dict[str, tuple[Edge, ...]] = {}
        self._into, self._relations = MultiMap[Edge](), MultiMap[Edge]()
        self._linking_to = MultiMap[str]()  # by a link's name, the notes that have such a link

    def __contains__(self, key: str) -> bool:
        return key in self.notes or key in self.attachments or key in self._into

    def keys(self) -> set[str]:
        return {*self.notes, *self.attachments, *self._into.keys()}

    def edges(self) -> Iterator[Edge]:
        return (edge for stated in self._stated.values() for edge in stated)

    def edges_from(self, key: str) -> Collection[Edge]:
        if not is_file(key):
            return self._relations[key]
        stated = self._stated.get(key, ())
        return [edge for edge in stated if edge.source == key] if key in self._facts else stated

    def edges_to(self, key: str) -> Collection[Edge]:
        """In no particular order."""
        return self._into[key]

    def outgoing(self, path: str) -> list[str]:
        """The files that this one links to or embeds, in the order of its text."""
        return list(dict.fromkeys(e.target for e in self.edges_from(path) if e.type in _LINKS))

    def incoming(self, path: str) -> set[str]:
        return {edge.source for edge in self._into[path] if edge.type in _LINKS}

    def unresolved(self, path: str) -> list[str]:
        targets = dict.fromkeys(link.target for link in self.notes[path].links)
        return [text for text in targets if text and not self.resolver.resolve(text, path)]

    def watch(self) -> set[str]:
        """Returns a set that collects the keys of nodes that change, or whose outgoing edges do."""
        changed: set[str] = set()
        with self.lock:
            self._watchers.append(changed)
        return changed

    def unwatch(self, changed: set[str]) -> None:
        with self.lock:
            self._watchers = [watcher for watcher in self._watchers if watcher is not changed]

    def update(
        self,
        files: Mapping[str, bool],
        notes: Mapping[str, Note | None],
        extracted: Mapping[str, Facts],
    ) -> None:
        """`files` came (true) or went. `notes` are new, changed, gone, or have other facts."""
        stale: set[str] = set()
        for path, came in files.items():
            (self.resolver.add if came else self.resolver.remove)(path)
            stale.update(self._linking_to[link_name(path)])
            if came and not notes.get(path) and not self._is_held_back(path):
                self.attachments.add(path)
            else:
                self.attachments.discard(path)
        projects_change = False
        for path, note in notes.items():
            if not self._is_held_back(path):
                old, new = self.notes.get(path), note and self.visibility.masked(note)
                projects_change = projects_change or self.projects.is_changed_by(old, new)
                self._replace(path, new, extracted.get(path))
                for name in self.resolver.rename(old, new):
                    stale.update(self._linking_to[name])
                stale.add(path)
                if not note and path not in files:  # its text is gone, but the file is not
                    self.attachments.add(path)
        stale |= self.identities.settle()
        touched = {*files, *notes}
        if projects_change:
            stale |= self._renew_projects(stale, touched)
        touched |= stale  # a broken link may now resolve, and yet give no edge
        for path in stale:
            self._restate(path, touched)
        for path in {note_about(key) for key in touched if not is_file(key)} & self.notes.keys():
            self._restate(path, touched)  # the entity that it describes came or went
        touched.update([entity_of(path) for path in notes if entity_of(path) in self.claims])
        for watcher in self._watchers:
            watcher |= touched

    def _is_held_back(self, path: str) -> bool:
        return (
            self.visibility.holds_back_files and is_file(path) and not self.visibility.allows(path)
        )

    def _renew_projects(self, stale: set[str], touched: set[str]) -> set[str]:
        """Returns the other notes whose projects are no longer as they were."""
        old, self.projects = self.projects, ProjectCatalog(self.notes.values())
        new = self.projects
        if old.definitions == new.definitions:
            return set()
        changed = {
            path
            for path, note in self.notes.items()
            if path not in stale and old.of(note) != new.of(note)
        }
        # A project may also have been renamed, or have gained or lost its own note.
        for key, _, page in {*map(astuple, old.all())} - {*map(astuple, new.all())}:
            changed.update(edge.note for edge in self._into[page or PROJECT + key])
            changed.update([page] if page in self.notes else [])
            touched.add(PROJECT + key)
        touched |= changed
        return changed

    def _replace(self, path: str, note: Note | None, extracted: Facts | None) -> None:
        old = self.notes.pop(path, None)
        if note:
            self.notes[path] = note
            self.attachments.discard(path)
        self.identities.rename(old, note)
        before, after = (linked_names(each) if each else set() for each in (old, note))
        for name in before - after:
            self._linking_to.discard(name, path)
        for name in after - before:
            self._linking_to.add(name, path)
        old_facts = self._facts.pop(path, None)
        if facts := note and all_facts(note, extracted):
            self._facts[path] = facts
        if old_facts or facts:
            self.identities.restate(
                path, old_facts.entities if old_facts else (), facts.entities if facts else ()
            )

    def _restate(self, path: str, touched: set[str]) -> None:
        old = self._stated.pop(path, ())
        for edge in old:
            if path in self.claims.get(edge.target, ()):
                touched.add(edge.target)
                del self.claims[edge.target][path]
                if not self.claims[edge.target]:
                    del self.claims[edge.target]
        new = _first_of_each(self._derive(path, touched)) if path in self.notes else ()
        if new:
            self._stated[path] = new
        gone, added = (set(old) - set(new), set(new) - set(old)) if old else ((), new)
        for edge in gone:
            self._into.discard(edge.target, edge)
            if edge.source != path:
                self._relations.discard(edge.source, edge)
        for edge in added:
            self._into.add(edge.target, edge)
            if edge.source != path:
                self._relations.add(edge.source, edge)
        for edge in (*gone, *added):
            touched.add(edge.source)
            if not is_file(edge.target):
                touched.add(edge.target)

    def _derive(self, path: str, touched: set[str]) -> list[Edge]:
        edges = list(link_edges(self.notes[path], self.resolver, self.projects))
        if self.visibility.holds_back_files:
            edges = [edge for edge in edges if not self._is_held_back(edge.target)]
        if facts := self._facts.get(path):
            linked = {edge.target for edge in edges}
            keys = {entity: self.identities.key(entity, path, linked) for entity in facts.entities}
            for entity, key in keys.items():
                self.claims.setdefault(key, {}).setdefault(path, []).append(entity)
                touched.add(key)
            edges += fact_edges(path, facts, keys.__getitem__)
        if self.claims and entity_of(path) in self.claims:
            edges.append(Edge(path, DESCRIBES, entity_of(path), path))
        return edges


def _first_of_each(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    first: dict[tuple[str, str, str], Edge] = {}
    for edge in edges:
        first.setdefault((edge.source, edge.type, edge.target), edge)
    return tuple(first.values())
