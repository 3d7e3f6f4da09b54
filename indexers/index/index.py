"""Everything known about a vault, in memory."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from threading import Condition

from indexers.base.background import in_background
from indexers.graph.facts import Facts
from indexers.graph.graph import Graph
from indexers.index.commit_dates import CommitDates
from indexers.index.projects import Projects
from indexers.privacy.audience import Audience
from indexers.privacy.policy import Policy, Visibility
from indexers.search.note_terms import NoteTerms
from indexers.search.vectors import Vectors
from indexers.search.views import SearchViews
from indexers.vault.note import Kind, Note
from indexers.vault.paths import is_note_path

_Files = dict[str, bool]  # by path, whether the file has come or gone
# The graph while it is built, and the state that it is built from.
_Building = tuple[Future[Graph], _Files, dict[str, Note], dict[str, Facts]]


@dataclass
class Change:
    put: list[Note] = field(default_factory=list)  # new or edited
    restamped: list[Note] = field(default_factory=list)  # touched, with the same content
    dropped: set[str] = field(default_factory=set)  # deleted, moved away or now excluded
    attached: set[str] = field(default_factory=set)
    detached: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Index:
    """One thread applies changes. Others hold `lock` to read, and features use a `VaultView`."""

    def __init__(
        self,
        notes: Iterable[Note],
        root: Path | None = None,
        stored_terms: dict[str, NoteTerms] | None = None,
    ) -> None:
        self.root = root
        self.policy = Policy()
        self.lock = Condition()  # notified whenever notes or vectors change
        self.search = SearchViews(notes, {} if stored_terms is None else stored_terms)
        self.notes = {note.path: note for note in self.search.layout.notes if note}
        self.attachments: set[str] = set()
        self.facts: dict[str, Facts] = {}
        self._graph: Graph | None = None
        self._building: _Building | None = None
        self._audience_graphs: dict[Audience, Graph] = {}
        # By audience, its projects and the paths that have changed since they were worked out.
        self._projects: dict[Audience, tuple[Visibility, Projects, set[str]]] = {}
        self.commit_dates = CommitDates(self._date_all)
        # The few notes of a kind, so that nobody has to look through all for them.
        self.with_warning: set[str] = set()
        self.from_attachments: set[str] = set()
        self._masked: set[str] = set()
        self._classify(self.notes)
        # Most saves change only prose. This goes up when a list of the notes could change.
        self.outline_version = 0
        # Called after each change, on the writer's thread, so they only take note of it.
        self.listeners: list[Callable[[Change], None]] = []
        self.graph_listeners: list[Callable[[], None]] = []  # the same, and for new facts too

    @property
    def graph(self) -> Graph:
        """The whole graph. A search does without it, so it is built on first use."""
        return self._graph or self.prepare_graph()

    def prepare_graph(self) -> Graph:
        """Unless the caller holds the lock, searches and edits go on while it is built."""
        with self.lock:
            if self._graph:
                return self._graph
            if not self._building:
                state = self._files(), dict(self.notes), dict(self.facts)
                self._building = in_background(self._build_graph, Visibility(), *state), *state
            building, files, notes, facts = self._building
        graph = building.result()
        with self.lock:
            if not self._graph:
                changed = {
                    path: self.notes.get(path)
                    for path in notes.keys() | self.notes.keys()
                    if self.notes.get(path) is not notes.get(path)
                    or self.facts.get(path) is not facts.get(path)
                }
                came = {path: path not in files for path in files.keys() ^ self._files().keys()}
                graph.update(came, changed, self.facts)
                self._graph, self._building = graph, None
        return graph

    def apply(self, change: Change, urgent: bool = False) -> None:
        """Urgent notes are embedded ahead of those that are waiting."""
        if not change:
            return
        publish = None
        if change.put or change.dropped:
            publish = self.search.prepare(change.put, change.dropped, urgent)
        with self.lock:
            if publish:
                publish()
            notes = {**dict.fromkeys(change.dropped), **{note.path: note for note in change.put}}
            existed = {p: self._has(p) for p in (*notes, *change.attached, *change.detached)}
            outlined = {p for p, n in notes.items() if _outline(self.notes.get(p)) != _outline(n)}
            if outlined or change.attached or change.detached:
                self.outline_version += 1
            for _, _, unapplied in self._projects.values():
                unapplied |= outlined
            for path in change.dropped:
                del self.notes[path]
                self.facts.pop(path, None)
            for note in change.restamped:
                self._store(note, is_laid_out=False)
            for note in change.put:
                self._store(note, is_laid_out=True)
            self._classify(notes)
            self.attachments -= change.detached
            self.attachments |= change.attached
            files = {path: not had for path, had in existed.items() if had != self._has(path)}
            self._update_graphs(files, notes)
            self.lock.notify_all()
        for listener in self.listeners:
            listener(change)
        self._announce_graph()

    def set_facts(self, path: str, facts: Facts) -> None:
        """Replace what was extracted from a note. For any thread.

        The facts outlast edits, and go when the note goes. Those of an unknown note are ignored.
        """
        with self.lock:
            if path not in self.notes or facts == self.facts.get(path, Facts()):
                return
            self.facts[path] = facts
            self._update_graphs({}, {path: self.notes[path]})
        self._announce_graph()

    def graph_for(self, visibility: Visibility) -> Graph:
        """The graph of what one audience may see. It is the whole one, if that is the same."""
        with self.lock:
            if not (visibility.holds_back_files or (visibility.masks and self._masked)):
                self._audience_graphs.pop(visibility.audience, None)
                return self.graph
            graph = self._audience_graphs.get(visibility.audience)
            if not graph or graph.visibility is not visibility:
                graph = self._build_graph(visibility, self._files(), self.notes, self.facts)
                self._audience_graphs[visibility.audience] = graph
            return graph

    def projects_for(self, visibility: Visibility) -> Projects:
        """The projects that one audience's notes speak of. Most calls find them ready."""
        audience = visibility.audience
        with self.lock:
            seen_by, projects, unapplied = self._projects.get(audience) or (None, None, set())
            if projects and seen_by is visibility and not unapplied:
                return projects
            if projects and seen_by is visibility:
                notes = {p: self.notes.get(p) for p in unapplied if visibility.allows(p)}
                projects = projects.after({p: n and visibility.masked(n) for p, n in notes.items()})
            else:
                allowed = (note for path, note in self.notes.items() if visibility.allows(path))
                projects = Projects([visibility.masked(note) for note in allowed])
            self._projects[audience] = visibility, projects, set()
            return projects

    def dead_and_live_rows(self) -> tuple[int, int]:
        """How many rows of the search views are dead, and how many live."""
        layout = self.search.layout
        return len(layout.keys) - layout.live_rows, layout.live_rows

    def rebuild_search(self) -> None:
        """Drops the dead rows. For the writer's thread; the old views answer meanwhile."""
        fresh = SearchViews(list(self.notes.values()), {})
        live = fresh.layout.live_keys()
        _ = fresh.keywords  # waits for tantivy now, so that no search has to
        with self.lock:
            fresh.vectors = [
                Vectors(old.model, fresh.layout, old.export(live)) for old in self.search.vectors
            ]
            for note in self.notes.values():  # git's dates may have come meanwhile
                if note.committed:
                    fresh.restamp(note)
            self.search = fresh
            self.lock.notify_all()

    def _classify(self, notes: Mapping[str, Note | None]) -> None:
        for paths in (self.with_warning, self.from_attachments, self._masked):
            paths.difference_update(notes)
        present = [note for note in notes.values() if note]
        self.with_warning.update(n.path for n in present if n.problem or n.ambiguous_date)
        self.from_attachments.update(n.path for n in present if not is_note_path(n.path))
        self._masked.update(n.path for n in present if n.masked)

    def _store(self, note: Note, is_laid_out: bool) -> None:
        self.notes[note.path] = dated = self.commit_dates.dated(note, self.notes.get(note.path))
        if dated is not note or not is_laid_out:
            self.search.restamp(dated)

    def _date_all(self) -> None:
        with self.lock:
            notes = list(self.notes.values())
        stale = [note.path for note in notes if self.commit_dates.dated(note) is not note]
        with self.lock:
            change = Change(restamped=[self.notes[path] for path in stale if path in self.notes])
            for note in change.restamped:
                self._store(note, is_laid_out=False)
        if change:
            for listener in self.listeners:
                listener(change)

    def _has(self, path: str) -> bool:
        return path in self.notes or path in self.attachments

    def _files(self) -> _Files:
        return dict.fromkeys((*self.notes, *self.attachments), True)

    def _build_graph(
        self, visibility: Visibility, files: _Files, notes: dict[str, Note], facts: dict[str, Facts]
    ) -> Graph:
        graph = Graph(visibility, self.lock)
        graph.update(files, notes, facts)
        return graph

    def _update_graphs(self, files: _Files, notes: dict[str, Note | None]) -> None:
        for graph in filter(None, (self._graph, *self._audience_graphs.values())):
            graph.update(files, notes, self.facts)

    def _announce_graph(self) -> None:
        for listener in self.graph_listeners:
            listener()


def _outline(note: Note | None) -> object:
    """All that a list of notes, or the choice of their projects, takes from one."""
    return note and (
        (note.title, note.description, note.kind, note.status, note.superseded_by, note.dated),
        (note.projects, note.repositories, {name for c in note.chunks for name in c.mentions}),
        note.kind is Kind.MEMORY and note.chunks[0].text,  # MEMORY.md quotes it
        (note.tags, note.properties, {link.target for link in note.links}),
        _outline(note.masked),  # a new label anywhere in the text can mask the description
    )
