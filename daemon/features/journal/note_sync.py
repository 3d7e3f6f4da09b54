"""Notes that are kept in step with a source outside the vault, until the user changes them."""

import re
from collections import defaultdict
from collections.abc import Collection
from enum import Enum, auto
from functools import cached_property
from threading import RLock

from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.file_names import file_name
from daemon.features.notes.header import property_line
from daemon.features.recall.resume import SOURCE
from indexers.base.hashing import digest
from indexers.index.view import ChangedPaths
from indexers.store.records import Records
from indexers.vault.note import Note

_RECORD = "journal sources"
_CHECKSUM = re.compile(r"^checksum: .*\n", re.MULTILINE)


class SyncResult(Enum):
    NEW = auto()
    UPDATED = auto()
    LEFT_ALONE = auto()


class NoteSync:
    """For any thread. Call `save` after a series of `put`.

    A note carries its own checksum, so that an edit is known after a crash and on another machine.
    """

    def __init__(self, editor: NoteEditor, records: Records) -> None:
        self._editor, self._view, self._records = editor, editor.view, records
        self._lock = RLock()
        self._unindexed: list[str] = []
        # By source, the paths that have had its note. They are only hints, which `_find` checks.
        self._paths: dict[str, set[str]] = defaultdict(set)
        self._is_listed = False
        self._changed: set[str] = set()  # the paths that `_paths` has yet to take in
        self._view.subscribe(self._notes_changed)
        self._view.on_policy_change(lambda: setattr(self, "_is_listed", False))

    def put(
        self, source: str, folder: str, name: str, text: str, *, dry_run: bool, rename: bool = False
    ) -> SyncResult:
        """Creates or updates the source's note. `text` must start with a header.

        With `rename`, a note that has another name is renamed.
        """
        text = _with_property(text, SOURCE, source)
        text = _with_property(text, "checksum", _checksum(text))
        with self._lock:
            if not (note := self._find(source)):
                if source in self._sources:
                    return SyncResult.LEFT_ALONE
                if not dry_run:
                    self._unindexed.append(self._editor.create(folder, name, text, index=False))
                    self._sources[source] = []
                return SyncResult.NEW
            self._sources.setdefault(source, [])
            if note.properties.get("checksum") == _checksum(text):
                return SyncResult.LEFT_ALONE
            if not _is_unedited(note, self._view.read(note).text):
                return SyncResult.LEFT_ALONE
            if dry_run:
                return SyncResult.UPDATED
            if rename and not re.fullmatch(rf"{re.escape(file_name(name))}( \d+)?", note.stem):
                self._editor.create(note.path.rpartition("/")[0], name, text)
                (self._view.root / note.path).unlink()
                self._editor.index_written(note.path)
            else:
                self._editor.change(note, lambda now: text if _is_unedited(note, now) else now)
            return SyncResult.UPDATED

    def knows(self, source: str) -> bool:
        with self._lock:
            return source in self._sources

    def claim(self, source: str, prompts: Collection[str]) -> None:
        """Records that these prompts are in this source's note, if it has one."""
        with self._lock:
            if source in self._sources:
                self._sources[source] = list(prompts)
                self._owners.update(dict.fromkeys(prompts, source))

    def is_in_other_note(self, source: str, prompt: str) -> bool:
        with self._lock:
            return self._owners.get(prompt, source) != source

    def save(self) -> None:
        """Also indexes the new notes."""
        with self._lock:
            paths, self._unindexed = self._unindexed, []
            if paths:
                self._editor.index_written(*paths)
            self._records.write(_RECORD, self._sources)

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        """Each source that ever had a note, with the keys of its prompts. No path and no text."""
        return self._records.read(_RECORD, dict[str, list[str]], {})

    @cached_property
    def _owners(self) -> dict[str, str]:
        return {prompt: source for source, ids in self._sources.items() for prompt in ids}

    def _notes_changed(self, change: ChangedPaths) -> None:
        if self._is_listed:
            self._changed.update(change.put)

    def _find(self, source: str) -> Note | None:
        if not self._is_listed:
            self._is_listed = True
            self._changed.update([note.path for note in self._view.notes_where(_has_source)])
        while self._changed:
            if (note := self._view.note(self._changed.pop())) and _has_source(note):
                self._paths[note.properties[SOURCE]].add(note.path)
        notes = map(self._view.note, self._paths.get(source, ()))
        found = (note for note in notes if note and note.properties.get(SOURCE) == source)
        return min(found, key=lambda note: (len(note.path), note.path), default=None)


def keep_sources(present: Records, backup: Records) -> None:
    """For a restore: a note that the user has deleted since would be written again."""
    backup.merge(_RECORD, dict[str, list[str]], present)


def _has_source(note: Note) -> bool:
    return isinstance(note.properties.get(SOURCE), str)


def _with_property(text: str, key: str, value: str) -> str:
    """The property goes last in the header, which must not have it yet."""
    end = text.index("\n---", 3) + 1
    return text[:end] + property_line(key, value) + text[end:]


def _checksum(text: str) -> str:
    """It starts with a letter, or YAML could read it as a number."""
    without_checksum = _CHECKSUM.sub("", text.replace("\r", ""), 1)
    return f"c{digest(without_checksum.encode()) % 2**32:08x}"


def _is_unedited(note: Note, text: str) -> bool:
    return bool(note.properties.get("checksum") == _checksum(text))
