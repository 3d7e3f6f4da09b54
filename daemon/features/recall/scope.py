"""Whose a note is: the current project's, another's, or nobody's in particular."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

from daemon.features.recall.known_projects import (
    MAX_MENTIONS,
    OPENING_CHARS,
    KnownProject,
    drop_shared_folders,
    identify,
    neighbours,
)
from daemon.features.recall.vocabulary import Affinity, Vocabulary
from daemon.features.recall.word_match import WordWeights
from daemon.runtime.project import checkout, project_names
from indexers.index.view import VaultView
from indexers.vault.kinds import PREFERENCE_TYPES
from indexers.vault.names import folder_key, name_key, name_keys, name_words
from indexers.vault.note import Chunk, Kind, Note
from indexers.vault.paths import within
from indexers.vault.projects import PART_WORDS, Project
from indexers.vault.properties import lookup

T = TypeVar("T")

_KEPT_TEXTS = 1000
_MAX_RIVALS, _VOCABULARY_NOTES, _VOCABULARY_PASSAGES = 8, 30, 3
_DOCUMENTED = 3  # notes. With fewer, the vault's other notes cannot be taken for less apt.
# A project with few notes of its own is seldom what the rest of the vault is about.
_LEAST_AFFINITY, _LEAST_AFFINITY_UNDOCUMENTED, _SHARED_MARGIN = 0.5, 1.0, 0.1
_SOME_AFFINITY = 0.3
_USUAL_VAULT = 150  # notes
_LEAST_FILE_WORDS = 0.35
_SMALL_FOLDER, _LARGE_FOLDER = 30, 120  # notes
_PERSONAL = name_keys(
    "personal private family health home pessoal privat persönlich personnel personale личное 个人"
)
_PERSONAL_HEADINGS = _PERSONAL | name_keys("life gratitude mood habits vida leben")


class Owner(Enum):
    THIS_PROJECT = "this project"
    ELSEWHERE = "another project, or the user's private life"
    NOBODY = "no project"


class Scope:
    """A snapshot, for one working folder."""

    def __init__(self, view: VaultView, cwd: str) -> None:
        self._view, self._projects = view, view.projects()
        found = checkout(cwd) if cwd else None
        self.top = found[0] if found else Path(cwd)
        # Outside a repository, or in the vault's own, every project's notes may be asked for.
        self.is_repository = bool(found and found[0] != view.root)
        own = identify(view, project_names(cwd) if cwd else [])
        # A vault inside a repository is its documentation, unless that is the user's home.
        self.holds_vault = self.is_repository and view.root.is_relative_to(self.top)
        self.holds_vault &= not Path.home().is_relative_to(self.top)
        if self.holds_vault and not own:
            own = KnownProject(Project(name_key(self.top.name), self.top.name), {self.top.name})
        self.project = own.project if own else None
        if own and self.is_repository:
            own.checkout = self.top
        others = list(neighbours(view, found[0])) if found else []
        others += (KnownProject(project, {project.name}) for project in self._projects.all())
        self._own = own
        self._known = [known for known in others if known.project != self.project]
        self._known[:0] = [own] if own else []
        drop_shared_folders(self._known)
        self._names = {
            name_key(name): known.project
            for known in reversed(self._known)
            for name in known.names
            if len(name) > 2
        }
        self._names_in = lru_cache(_KEPT_TEXTS)(partial(_names_in, frozenset(self._names)))
        self._stated: dict[object, tuple[Project, ...]] = {}
        self._affinities: dict[tuple[str, Chunk], Affinity] = {}
        self._answers: tuple[object, dict[object, Any]] = None, {}

    def cached(self, key: object, compute: Callable[[], T]) -> T:
        """For what depends on the notes' text and vectors. It is kept until one of them changes."""
        version, answers = self._answers
        if version != (current := self._view.lookup.version):
            self._answers = _, answers = current, {}
        if key not in answers:
            answers[key] = compute()
        return cast(T, answers[key])

    @cached_property
    def word_weights(self) -> WordWeights:
        """A library would make each of the project's words seem rarer."""
        return WordWeights(self._view, max(len(self.outside_libraries), _USUAL_VAULT))

    def seems_own(self, note: Note, chunk: Chunk) -> bool:
        """Whether a passage is this project's, or names none and reads like this one's."""
        if (owner := self.owner(note, chunk)) is not Owner.NOBODY:
            return owner is Owner.THIS_PROJECT
        own, others = self.affinity(note, chunk)
        least = _LEAST_AFFINITY if self.is_documented else _LEAST_AFFINITY_UNDOCUMENTED
        if own < max(least, others - _SHARED_MARGIN):
            return False
        # The project's notes have everyday words too, which any private entry may share.
        return self._vocabularies[0].file_words(note, chunk, self.word_weights) >= _LEAST_FILE_WORDS

    def may_be_own(self, note: Note, chunk: Chunk) -> bool:
        """Whether it has some of this project's words, and not many more of another's."""
        own, others = self.affinity(note, chunk)
        return self.is_documented and own > max(_SOME_AFFINITY, others - 2 * _SHARED_MARGIN)

    def affinity(self, note: Note, chunk: Chunk) -> Affinity:
        """How far a passage reads like this project's, and like another's."""
        if not self._own:
            return Affinity(0, 0)
        if (key := (note.path, chunk)) not in self._affinities:
            own, *others = (v.share(note, chunk, self.word_weights) for v in self._vocabularies)
            self._affinities[key] = Affinity(own, max(others, default=0))
        return self._affinities[key]

    @cached_property
    def _vocabularies(self) -> list[Vocabulary]:
        """This project's, and then other projects'. Those with a checkout come first."""
        own, *others = self._known
        rivals = list({known.project: known for known in reversed(others)}.values())
        rivals = sorted(rivals, key=lambda known: not known.checkout)[:_MAX_RIVALS]
        return [Vocabulary(known.checkout, self._samples(known)) for known in (own, *rivals)]

    def _samples(self, known: KnownProject) -> Iterator[tuple[Note, Chunk]]:
        paths = self.members if known is self._own else self._members_of(known)
        notes = (note for note in map(self._view.note, sorted(paths)) if note)
        for note in islice((note for note in notes if not note.has_entries), _VOCABULARY_NOTES):
            yield from ((note, chunk) for chunk in note.chunks[:_VOCABULARY_PASSAGES])

    def owner(self, note: Note, chunk: Chunk | None = None, asked_for: str = "") -> Owner:
        """`chunk` matters in a note that covers several projects, such as a daily note.

        A project that the text `asked_for` names does not count as another's.
        """
        found = self._projects_of(note, chunk) if self.project or self.is_repository else set()
        if self.project in found:
            return Owner.THIS_PROJECT
        if self.is_repository and self._is_personal(note, chunk):
            return Owner.ELSEWHERE
        if found and found.isdisjoint(self._named_in(asked_for)):
            return Owner.ELSEWHERE
        return Owner.NOBODY

    def _is_personal(self, note: Note, chunk: Chunk | None) -> bool:
        headings = chunk.headings if chunk and note.kind is Kind.DAILY else ()
        is_personal_entry = not _PERSONAL_HEADINGS.isdisjoint(map(name_key, headings))
        return is_personal_entry or _top_folder(note) in self._personal_folders

    def _projects_of(self, note: Note, chunk: Chunk | None) -> set[Project]:
        key = note.path, note.digest, chunk and chunk.mentions
        if key not in self._stated:  # a list of a thousand links takes long to read
            self._stated[key] = self._projects.of(note, chunk, self.project)
        if stated := self._stated[key]:
            own = self._own
            return {own.project if own and one in own.parents else one for one in stated}
        for known in self._known:
            if note.path == known.project.note or (
                known.folder and within(note.path, known.folder)
            ):
                return {known.project}
        text = " ".join((note.title, *note.tags))
        if chunk:
            text += f" {' '.join(chunk.headings)} {chunk.text}"
        if not note.has_entries:
            text += f" {note.description} {note.chunks[0].text[:OPENING_CHARS]}"
        # The alias "api" means the project in a daily note or a memory, but not in any article.
        named = self._named_in(text, ignored=PART_WORDS if note.kind is Kind.NOTE else frozenset())
        return named or ({self.project} if self.holds_vault and self.project else set())

    def _named_in(self, text: str, ignored: frozenset[str] = frozenset()) -> set[Project]:
        keys = self._names_in(text) - ignored
        return {self._names[key] for key in keys}

    @cached_property
    def preferences(self) -> list[str]:
        """The paths of the preferences that hold in every project, the newest first."""
        notes = self._view.notes_where(_is_preference)
        notes.sort(key=lambda note: (note.date, note.path), reverse=True)
        return [note.path for note in notes if not self._projects_of(note, None)]

    @cached_property
    def with_globs(self) -> list[str]:
        """The paths of the notes that say which files they apply to."""
        return sorted(note.path for note in self._view.notes_where(has_globs))

    @property
    def is_documented(self) -> bool:
        return len(self.members) >= _DOCUMENTED

    def library_size(self, note: Note) -> float:
        """From 0 to 1, how far it is one of many reference notes that have no tie to the project.

        Among hundreds of tips and articles, one fits almost any prompt.
        """
        is_plain = note.kind is Kind.NOTE
        count = self._unrelated_folders[_top_folder(note)] if is_plain else 0
        return min(1, math.log(max(1, count / _SMALL_FOLDER), _LARGE_FOLDER / _SMALL_FOLDER))

    @property
    def has_library(self) -> bool:
        return max(self._unrelated_folders.values(), default=0) > 2 * _SMALL_FOLDER

    def is_in_library(self, note: Note) -> bool:
        return self.library_size(note) > 0.5 and note.path not in self.members

    @cached_property
    def outside_libraries(self) -> list[Note]:
        notes = self._view.notes()
        return [n for n in notes if n.kind is not Kind.JOURNAL and not self.is_in_library(n)]

    @cached_property
    def _unrelated_folders(self) -> Counter[str]:
        """The size of each top folder in which under one note in fifty is the project's."""
        notes = [note for note in self._view.notes() if note.kind is not Kind.JOURNAL]
        sizes = Counter(map(_top_folder, notes))
        own = Counter(_top_folder(note) for note in notes if note.path in self.members)
        return Counter({name: size for name, size in sizes.items() if own[name] * 50 < size})

    @cached_property
    def _personal_folders(self) -> set[str]:
        """A diary is personal where the daily notes of work are kept somewhere else."""
        notes = self._view.notes()
        daily = {folder_key(_top_folder(note)) for note in notes if note.kind is Kind.DAILY}
        names = _PERSONAL | {"diary"} if daily - {"diary"} else _PERSONAL
        return {name for name in set(map(_top_folder, notes)) if folder_key(name) in names}

    @cached_property
    def members(self) -> frozenset[str]:
        """The notes that are this project's, wholly or in one entry."""
        return self._members_of(self._own) if self._own else frozenset()

    def _members_of(self, known: KnownProject) -> frozenset[str]:
        paths = {known.project.note}.union(
            *map(self._projects.members, (known.project, *known.parents))
        )
        if known.folder or (self.holds_vault and known is self._own):
            paths.update(n.path for n in self._view.notes() if within(n.path, known.folder))
        lookup = self._view.lookup
        named = (note for name in known.names for note in lookup.with_phrase(name, MAX_MENTIONS))
        return frozenset(
            note.path
            for note in (*filter(None, map(self._view.note, paths)), *named)
            for chunk in (note.chunks if note.has_entries else [None])
            if note.kind is not Kind.JOURNAL and known.project in self._projects_of(note, chunk)
        )


def has_globs(note: Note) -> bool:
    return bool(note.properties and lookup(note.properties, "paths"))


def _is_preference(note: Note) -> bool:
    return bool(note.type) and name_key(note.type) in PREFERENCE_TYPES


def _names_in(keys: frozenset[str], text: str) -> frozenset[str]:
    """Those of the keys that a run of up to three words has.

    The longest run counts: `atlas-desktop` does not name `atlas` too, if both are projects.
    """
    words, found, start = name_words(text), set(), 0
    while start < len(words):
        for size in (3, 2, 1):
            if (key := "".join(words[start : start + size])) in keys:
                found.add(key)
                break
        start += size
    return frozenset(found)


def _top_folder(note: Note) -> str:
    return note.path.partition("/")[0] if "/" in note.path else ""
