"""Which projects a vault has, and which of them a note, an entry or a task belongs to.

The first of these that names a project decides: the `project` property, being the project's own
note, the nearest folder, a repository that the note calls its own, tags, links, and the words
of a meeting's name or of a task.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple, dataclass, field, replace

from indexers.vault.kinds import INDEX_NAMES, PROJECT_WORDS
from indexers.vault.names import folder_key, name_key, name_keys, name_words
from indexers.vault.note import Chunk, Kind, Note, Task
from indexers.vault.paths import stem

# `storefront-web` is a part of Storefront, and `#billing` is short for Billing API.
PART_WORDS = name_keys(
    "api app web www ui frontend backend server client service svc cli lib core mobile ios android "
    "site website monorepo repo worker infra docs main master project"
)
_EVERY_PROJECT = name_keys("global all any none general tbd false")
_NOT_PROJECTS = name_keys("archive archived active done old inactive completed attachments assets")

_MAX_LINKED = 3  # a note that links to more projects is a list of them
_MAX_WORDS = 40


@dataclass(frozen=True)
class Project:
    key: str
    name: str = field(compare=False)  # as the vault spells it
    note: str = field(default="", compare=False)  # the path of its own note, if it has one


class ProjectCatalog:
    """The projects that these notes define. It is valid until `is_changed_by` is true.

    A journal note belongs to a project but defines none: Claude may be run in any folder.
    """

    def __init__(self, notes: Collection[Note]) -> None:
        notes = [note for note in notes if note.kind not in (Kind.TEMPLATE, Kind.JOURNAL)]
        self._folders = {note.path.rpartition("/")[0] for note in notes}
        self._names = {name for note in notes for name in note.projects}
        self._known: dict[str, Project] = {}  # by the key of each name and alias
        self._pages: dict[str, Project] = {}
        self._repositories: dict[str, Project] = {}
        self._in_folder: dict[str, Project | None] = {}
        self._add_pages(sorted((n for n in notes if n.kind is Kind.PROJECT), key=depth_order))
        with_pages = set(self._known)
        for name in sorted(filter(None, map(_project_folder, self._folders))):
            self._add(Project(name_key(name), name))
        described, self._short = dict(self._known), self._short_names()
        for name in sorted(self._names):
            same = described.get(core_key(name)) or self._short.get(name_key(name))
            self._add(same or Project(name_key(name), name), name)
        self._adopt_pages(notes, {p.key for p in self._known.values()} - with_pages)
        self._short = self._short_names()

    @property
    def definitions(self) -> object:
        """Two catalogs that are equal in this put each note in the same projects."""
        return {key: astuple(project) for key, project in self._known.items()}, self._pages

    def is_changed_by(self, old: Note | None, new: Note | None) -> bool:
        """Whether a catalog with `new` in place of `old` could differ. Mostly it cannot."""
        if old and new:
            return _defining_fields(old) != _defining_fields(new)
        if not (note := old or new) or note.kind is Kind.JOURNAL:
            return False
        folder = note.path.rpartition("/")[0]
        if note.kind is Kind.PROJECT or name_key(note.stem) in self._known:
            return True
        if old:
            return bool(note.projects or _project_folder(folder))
        is_new_folder = folder not in self._folders and bool(_project_folder(folder))
        return is_new_folder or not self._names.issuperset(note.projects)

    def all(self) -> list[Project]:
        return sorted(set(self._known.values()), key=lambda project: project.key)

    def name_of(self, key: str) -> str:
        return self._known[key].name

    def of(
        self, note: Note, part: Chunk | Task | None = None, extra: Project | None = None
    ) -> tuple[Project, ...]:
        """The projects of a note, or of one of its entries or tasks.

        A daily or meeting note as a whole has the projects of all its entries. `extra` is a project
        from `find`, which may be known to nothing but the caller.
        """
        if note.kind is Kind.TEMPLATE:
            return ()
        if part and (own := self._named(part.mentions, extra)):
            return own
        whole = self._of_note(note, extra)
        if not whole and note.kind is Kind.MEETING:
            whole = self._named_in_text(note.stem)
        if not whole and isinstance(part, Task):
            return self._named_in_text(part.text)
        if part or not note.has_entries:
            return whole
        entries = self._named((name for chunk in note.chunks for name in chunk.mentions), extra)
        return tuple(dict.fromkeys((*whole, *entries)))

    def belongs(self, project: Project, note: Note, part: Chunk | Task | None = None) -> bool:
        return project in self.of(note, part, project)

    def _add(self, project: Project, *aliases: str) -> Project:
        is_none = project.key in _EVERY_PROJECT or project.name.lower() == "n/a"  # `NA` is a name
        if project.key and not is_none:
            project = self._known.setdefault(project.key, project)
            for key in filter(None, map(name_key, aliases)):
                self._known.setdefault(key, project)
        return project

    def _add_pages(self, pages: list[Note]) -> None:
        for note in pages:
            parent = note.path.rpartition("/")[0].rpartition("/")[2]
            name = parent if parent and name_key(note.stem) in INDEX_NAMES else note.stem
            self._pages[note.path] = self._add(Project(name_key(name), name, note.path))
        for note in pages:  # an alias never takes another project's name
            project = self._pages[note.path]
            names = [address.rpartition("/")[2] for address in note.repositories]
            self._add(project, project.name, note.title, *note.aliases, *names)
            for address in note.repositories:
                self._repositories.setdefault(address, project)

    def _adopt_pages(self, notes: Iterable[Note], keys: set[str]) -> None:
        """A project that only a folder or a property names owns the plain note of its name."""
        plain = (
            (n for n in notes if n.kind is Kind.NOTE and name_key(n.stem) in keys) if keys else ()
        )
        paths = {
            name_key(note.stem): note.path for note in sorted(plain, key=depth_order, reverse=True)
        }
        for name, project in self._known.items():
            if path := paths.get(project.key):
                self._known[name] = self._pages[path] = replace(project, note=path)

    def _short_names(self) -> dict[str, Project]:
        """Returns the short names, such as `billing`, that stand for exactly one project."""
        found: dict[str, set[Project]] = defaultdict(set)
        for project in self._known.values():
            found[core_key(project.name)].add(project)
        return {key: projects.pop() for key, projects in found.items() if len(projects) == 1}

    def _of_note(self, note: Note, extra: Project | None) -> tuple[Project, ...]:
        if note.projects:
            return self._named(note.projects, extra, is_loose=True)
        if page := extra if extra and extra.note == note.path else self._pages.get(note.path):
            return (page,)
        if project := self._of_folder(note.path.rpartition("/")[0], extra):
            return (project,)
        repositories = (address.rpartition("/")[2] for address in note.repositories)
        if found := self._named(repositories, extra, is_loose=True):
            return found
        # What an entry mentions says nothing of the other entries.
        if note.sections and any(chunk.is_entry for chunk in note.chunks):
            outside = (c.mentions for c in note.chunks if not c.is_entry)
            return self._named((name for names in outside for name in names), extra)
        if note.tags and (found := self._named((f"#{tag}" for tag in note.tags), extra)):
            return found
        linked = (
            self._named((stem(link.target) for link in note.links), extra) if note.links else ()
        )
        return linked if len(linked) <= _MAX_LINKED else ()

    def _named_in_text(self, text: str) -> tuple[Project, ...]:
        """The projects whose names are among these few words, as in "Billing handover"."""
        words = name_words(text)[:_MAX_WORDS] if self._known else []
        keys = ("".join(words[n : n + size]) for size in (3, 2, 1) for n in range(len(words)))
        found = (self._known.get(key) or self._short.get(key) for key in keys)
        return tuple(dict.fromkeys(filter(None, found)))

    def _of_folder(self, folder: str, extra: Project | None) -> Project | None:
        if folder not in self._in_folder:
            keys = (key(name) for name in folder.split("/")[::-1] for key in (name_key, folder_key))
            self._in_folder[folder] = next(filter(None, map(self._known.get, keys)), None)
        project = self._in_folder[folder]
        if (
            extra
            and extra.key not in self._known
            and extra.key in map(folder_key, folder.split("/"))
        ):
            return extra
        return project

    def _named(
        self, names: Iterable[str], extra: Project | None, is_loose: bool = False
    ) -> tuple[Project, ...]:
        if not self._known and not extra:
            return ()
        return tuple(dict.fromkeys(self._each_named(names, extra, is_loose)))

    def _each_named(
        self, names: Iterable[str], extra: Project | None, is_loose: bool
    ) -> Iterator[Project]:
        for name in names:
            is_tag = name.startswith("#")
            key = tag_key(name) if is_tag else name_key(name)
            project = self._known.get(key) or (extra if extra and extra.key == key else None)
            if not project and (is_tag or is_loose):
                project = self._short.get(key) or self._known.get(core_key(name))
            if project:
                yield project


def are_different_projects(first: Collection[Project], second: Collection[Project]) -> bool:
    """Whether two notes' projects have none in common. A note with no project fits any."""
    return bool(first and second) and set(first).isdisjoint(second)


def depth_order(note: Note) -> tuple[int, str]:
    return note.path.count("/"), note.path


def tag_key(tag: str) -> str:
    """`#project/atlas/bugs`, `#work/atlas` and `#atlas` all name Atlas."""
    first, _, rest = tag.partition("/")
    if name_key(first) in PROJECT_WORDS:
        return name_key(rest.partition("/")[0])
    return name_key(tag.rpartition("/")[2])


def core_key(name: str) -> str:
    """Returns a name's key without its component words: `storefront-web` gives `storefront`."""
    words = name_words(name)
    while len(words) > 1 and words[-1] in PART_WORDS:
        words.pop()
    return "".join(words)


def _project_folder(folder: str) -> str:
    """The name below `Projects/`, or below `Projects/Archive/`."""
    names = folder.split("/")
    for number, name in enumerate(names):
        if folder_key(name) in PROJECT_WORDS:
            below = (n for n in names[number + 1 :] if not n.isdigit())
            return next((n for n in below if folder_key(n) not in _NOT_PROJECTS), "")
    return ""


def _defining_fields(note: Note) -> object:
    page = note.kind is Kind.PROJECT and (note.title, note.aliases, note.repositories)
    return note.kind, note.projects, page
