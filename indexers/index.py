"""Everything known about a vault, in memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from threading import Condition

from indexers.errors import NotewatchError
from indexers.search.vectors import Vectors
from indexers.search.views import SearchViews
from indexers.vault.note import Note, fold, within_any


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
    """One thread applies changes. Any other holds `lock` while it reads."""

    def __init__(self, notes: Iterable[Note]) -> None:
        self.lock = Condition()  # notified whenever notes or vectors change
        self.notes = {note.path: note for note in notes}
        self.attachments: set[str] = set()
        self.search = SearchViews(self.notes.values())
        self.version = 0
        # Called after each change, on the writer's thread, so they only take note of it.
        self.listeners: list[Callable[[Change], None]] = []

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
            for path in change.dropped:
                del self.notes[path]
            for note in change.restamped:
                self.search.restamp(note)
            self.notes.update((note.path, note) for note in (*change.put, *change.restamped))
            self.attachments -= change.detached
            self.attachments |= change.attached
            self.version += 1
            self.lock.notify_all()
        for listener in self.listeners:
            listener(change)

    def find_note(self, name: str, hidden: list[str]) -> Note:
        """The note that a person means by a path, with or without `.md`, or by a bare name."""
        with self.lock:
            exact = self.notes.get(name) or self.notes.get(f"{name}.md")
            endings = (f"/{fold(name)}", f"/{fold(name)}.md")
            found = (
                [exact]
                if exact
                else [n for p, n in self.notes.items() if f"/{fold(p)}".endswith(endings)]
            )
        found = [note for note in found if not within_any(note.path, hidden)]
        if not found:
            raise NotewatchError(f"There is no indexed note {name!r}. Try `notewatch search`.")
        if len(found) > 1:
            paths = ", ".join(sorted(note.path for note in found)[:5])
            raise NotewatchError(f"{name!r} could be several notes. Give its path: {paths}.")
        return found[0]

    def waste(self) -> tuple[int, int]:
        """How many rows of the search views are dead, and how many live."""
        layout = self.search.layout
        return len(layout.keys) - layout.live_rows, layout.live_rows

    def rebuild_search(self) -> None:
        """Shed the dead rows. For the writer's thread; the old views answer meanwhile."""
        fresh = SearchViews(self.notes.values())
        live = fresh.layout.live_keys()
        with self.lock:
            fresh.vectors = [
                Vectors(old.model, fresh.layout, old.export(old.keys() & live))
                for old in self.search.vectors
            ]
            self.search = fresh
            self.lock.notify_all()
