"""Finding a project by a name that a user types, or by a repository's name or address."""

from collections.abc import Collection, Iterator, Mapping
from copy import copy

from indexers.vault.names import folder_key, name_key
from indexers.vault.note import Kind, Note
from indexers.vault.projects import Project, ProjectCatalog, core_key, depth_order, tag_key
from indexers.vault.repositories import repository_address

_MAX_CACHED_NAMES = 500


class Projects(ProjectCatalog):
    """A snapshot, for any thread. `VaultView.projects` gives the current one."""

    def __init__(self, notes: Collection[Note]) -> None:
        super().__init__(notes)
        self._notes = {note.path: note for note in notes if note.kind is not Kind.TEMPLATE}
        self._members: dict[tuple[str, str], list[str]] = {}  # by a project's key and note
        self._found: dict[str, Project | None] = {}
        self._keys: set[str] | None = None  # all that `_search` could find, and perhaps more

    def after(self, changes: Mapping[str, Note | None]) -> "Projects":
        """Returns the snapshot with these notes added, edited or gone. Valid caches are kept."""
        changed = {p: n if n and n.kind is not Kind.TEMPLATE else None for p, n in changes.items()}
        new = [note for note in changed.values() if note]
        old = [self._notes[path] for path in changed if path in self._notes]
        notes = self._notes | {note.path: note for note in new}
        for path in changed.keys() - {note.path for note in new}:
            notes.pop(path, None)
        if any(self.is_changed_by(self._notes.get(path), note) for path, note in changed.items()):
            return Projects(notes.values())
        fresh, keys = copy(self), {key for note in (*old, *new) for key in _keys_in(note)}
        fresh._notes, fresh._members = notes, {}
        if fresh._keys is not None:
            fresh._keys |= keys
        fresh._found = {
            name: project
            for name, project in list(self._found.items())
            if keys.isdisjoint((name_key(name), core_key(name)))
        }
        for (key, page), paths in list(self._members.items()):
            project = Project(key, key, page)
            kept = [path for path in paths if path not in changed]
            fresh._members[key, page] = kept + [n.path for n in new if self.belongs(project, n)]
        return fresh

    def find(self, *names: str) -> Project | None:
        """The project that the first fitting name, alias or repository address means.

        A folder, tag or note of that name also serves, though nothing else calls it a project.
        """
        addresses = [repository_address(name) for name in names if "/" in name]
        found = next(filter(None, map(self._repositories.get, addresses)), None)
        plain = (repository_address(n).rpartition("/")[2] if "/" in n else n for n in names)
        return found or next(filter(None, map(self._find, plain)), None)

    def members(self, project: Project) -> list[str]:
        """The paths of a project's notes, in no particular order."""
        key = (project.key, project.note)
        if key not in self._members:
            self._members[key] = [p for p, n in self._notes.items() if self.belongs(project, n)]
        return self._members[key]

    def members_named(self, name: str) -> set[str]:
        """Also for a project that only the journal knows, which `find` leaves out."""
        if project := self.find(name):
            return set(self.members(project))
        journal = (note for note in self._notes.values() if note.kind is Kind.JOURNAL)
        return {note.path for note in journal if name_key(note.project) == name_key(name)}

    def warnings(self, name: str) -> list[str]:
        """For a filter by this project."""
        if not name or self.find(name) or self.members_named(name):
            return []
        known = ", ".join(project.name for project in self.all()[:20])
        return [f"No project is called {name!r}. The vault has: {known or 'none'}."]

    def _find(self, name: str) -> Project | None:
        if not (key := name_key(name)) or key in self._known:
            return self._known.get(key)
        found = self._found if len(self._found) < _MAX_CACHED_NAMES else {}
        if name not in found:
            found[name] = self._search(name)
        self._found = found
        return found[name]

    def _search(self, name: str) -> Project | None:
        key, core = name_key(name), core_key(name)
        if self._keys is None:
            self._keys = {each for note in self._notes.values() for each in _keys_in(note)}
        if self._keys.isdisjoint((key, core)):  # as for most of the folders beside a checkout
            return self._known.get(core) or self._short.get(key)
        notes = [note for note in self._notes.values() if note.kind is not Kind.JOURNAL]
        parents = {note.path.rpartition("/")[0] for note in notes}
        names = sorted({name for parent in parents for name in parent.split("/")})
        folders = {folder_key(name): name for name in names}
        if key in folders:
            return Project(key, folders[key])
        if project := self._known.get(core) or self._short.get(key):
            return project
        owners = (n for n in notes if n.repositories and key in _repository_keys(n))
        if owner := min(owners, key=depth_order, default=None):
            return next(iter(self._of_note(owner, None)), Project(key, name, owner.path))
        if page := min(
            (n for n in notes if name_key(n.stem) == key), key=depth_order, default=None
        ):
            return Project(key, page.stem, page.path)
        if core in folders:
            return Project(core, folders[core])
        tags = {tag for note in notes for tag in note.tags}
        return Project(key, name) if key in map(tag_key, tags) else None


def _repository_keys(note: Note) -> list[str]:
    return [name_key(address.rpartition("/")[2]) for address in note.repositories]


def _keys_in(note: Note) -> Iterator[str]:
    """All that `Projects._search` can find by this note."""
    yield name_key(note.stem)
    yield from map(folder_key, note.path.split("/")[:-1])
    yield from map(tag_key, note.tags)
    yield from _repository_keys(note)
