"""The excluded notes and canvases, which are read only to learn what they embed."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from indexers.base.errors import NotewatchError
from indexers.media.canvas import is_canvas_path, read_canvas
from indexers.vault.note import Stamp
from indexers.vault.paths import is_note_path, within
from indexers.vault.references import References, references_in, references_of
from indexers.vault.scan import MEMORY_FILE
from indexers.vault.text import read_bytes
from indexers.vault.walk import walk


def _holds_no_notes(folder: str) -> bool:
    return not {".git", "node_modules"}.isdisjoint(folder.split("/"))


class ExcludedNotes:
    def __init__(self, root: Path, is_listed: Callable[[str], bool]) -> None:
        self.references: dict[str, References] = {}
        self.unreadable: set[str] = set()  # notes and folders that are there, but cannot be read
        self._root, self._is_listed = root, is_listed
        self._stamps: dict[str, tuple[int, int, int]] = {}

    def update(self, paths: Collection[str]) -> None:
        """Look again at these files and folders. The empty path is the whole vault."""
        # A new note can be met here before its own event has had it listed.
        for path in [path for path in paths if path in self._stamps and self._is_listed(path)]:
            del self._stamps[path]
            self.references.pop(path, None)
        tops = {""} if "" in paths else {path for path in paths if not self._is_listed(path)}
        for top in tops:
            self.unreadable = {path for path in self.unreadable if not within(path, top)}
            found = set(self._walk(top))
            known = {top} & self._stamps.keys() if is_note_path(top) else self._stamps.keys()
            for path in [p for p in known if within(p, top) and p not in found]:
                if not any(within(path, folder) for folder in self.unreadable):
                    del self._stamps[path]
                    self.references.pop(path, None)
            for path in found:
                self._read(path)

    def _walk(self, top: str) -> Iterator[str]:
        if _holds_no_notes(top) or (top and os.path.islink(self._root / top)):
            return
        if self._is_wanted(top) and os.path.isfile(self._root / top):
            yield top
        for path in walk(self._root, top, _holds_no_notes, self.unreadable.add):
            if self._is_wanted(path):
                yield path
            elif path.endswith(".icloud"):
                folder, slash, name = path.rpartition("/")
                evicted = folder + slash + name.removeprefix(".").removesuffix(".icloud")
                if self._is_wanted(evicted):
                    self.unreadable.add(evicted)

    def _is_wanted(self, path: str) -> bool:
        is_note = is_note_path(path) or is_canvas_path(path)
        return is_note and not self._is_listed(path) and path != MEMORY_FILE

    def _read(self, path: str) -> None:
        file = self._root / path
        try:
            status = file.lstat()
            stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            if stamp == self._stamps.get(path) or file.is_symlink():
                return
            data = read_bytes(file)
            self._stamps[path] = stamp
            if is_canvas_path(path):
                found = references_of(read_canvas(path, Stamp(*stamp, False), data))
            else:
                found = references_in(data)
        except (OSError, NotewatchError, RecursionError):
            self.unreadable.add(path)  # what it was last known to embed stays private
            return
        if found:
            self.references[path] = found
        else:
            self.references.pop(path, None)
