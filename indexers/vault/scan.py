"""Listing a vault, or parts of it, without reading any note."""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from indexers.base.errors import NotewatchError
from indexers.base.files import TEMPORARY_SUFFIX
from indexers.base.platform import is_dataless
from indexers.vault.conflict_copies import is_conflict_copy
from indexers.vault.exclusions import Exclusions
from indexers.vault.note import Stamp
from indexers.vault.paths import fold, is_note_path

MEMORY_FILE = "MEMORY.md"
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_ICLOUD_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
_CONFLICT_COPY = "A sync conflict copy, left out of results. Merge it into the original."
_IN_ICLOUD = "It is in iCloud only. Download it, or choose Keep Downloaded in Finder."


@dataclass
class Listing:
    notes: dict[str, Stamp] = field(default_factory=dict)
    attachments: dict[str, Stamp] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    temporary_files: list[str] = field(default_factory=list)  # only our own
    problems: dict[str, str] = field(default_factory=dict)
    # Files and folders that could not be read. What the index has of them is kept.
    unreadable: set[str] = field(default_factory=set)


def check_present(root: Path, expect_files: bool) -> None:
    """A vault that is missing, or suddenly empty, is an unmounted drive and not a deletion."""
    try:
        with os.scandir(root) as entries:
            is_empty = all(entry.name == ".DS_Store" for entry in entries)
    except OSError as error:
        raise NotewatchError(
            f"The vault cannot be read: {error.strerror}. Its index is kept."
        ) from error
    if is_empty and expect_files:
        raise NotewatchError(
            "The vault is empty, as if its drive were not mounted. Its index is kept. "
            "If the notes are gone for good, run `notewatch reindex`."
        )


class Scanner:
    def __init__(self, root: Path, exclusions: Exclusions, follow_symlinks: bool) -> None:
        self._root = str(root)
        self._exclusions = exclusions
        self._follow_symlinks = follow_symlinks
        self._device = os.stat(root).st_dev
        self._listing = Listing()

    def scan(self, paths: Collection[str]) -> Listing:
        """List these files and folders. The empty path is the whole vault."""
        self._listing = Listing()
        if "" in paths:
            self._list_folder("", None)
            return self._listing
        names: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            self._listing.folders.update(map(str, PurePosixPath(path).parents))
            folder, _, name = path.rpartition("/")
            names[folder] |= {name, f".{name}.icloud"}
        for folder, wanted in names.items():
            if self._may_enter(folder):
                # Listing the folder, not asking for the name, tells `a.md` from `A.md` on macOS.
                self._list_folder(folder, wanted)
        return self._listing

    def _may_enter(self, folder: str) -> bool:
        if not folder:
            return True
        if _NOT_UTF8.search(folder) or self._exclusions.reason_with_parents(folder, is_folder=True):
            return False
        full = f"{self._root}/{folder}"
        return os.path.realpath(full) == full or self._may_follow(full)

    def _may_follow(self, link: str) -> bool:
        """A link back into the vault would only repeat notes, or reach excluded ones."""
        target = Path(os.path.realpath(link))
        return (
            self._follow_symlinks
            and not target.is_relative_to(self._root)
            and not Path(self._root).is_relative_to(target)
            and not any(
                Path(os.path.realpath(p)).is_relative_to(target) for p in Path(link).parents
            )
        )

    def _list_folder(self, top: str, wanted: set[str] | None) -> None:
        folders = [top]
        while folders:
            folder = folders.pop()
            try:
                names = os.listdir(f"{self._root}/{folder}")
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self._add_unreadable(folder, f"Cannot be listed: {error.strerror}.")
                continue
            prefix = folder + "/" if folder else ""
            self._listing.folders.add(folder)
            for name in names if wanted is None else wanted.intersection(names):
                if self._add(prefix, name):
                    folders.append(prefix + name)
            wanted = None

    def _add(self, prefix: str, name: str) -> bool:
        """Record one entry. Returns whether it is a folder to go into."""
        path, listing = prefix + name, self._listing
        if name[0] == ".":
            if name.endswith(TEMPORARY_SUFFIX):
                listing.temporary_files.append(path)
            if (real := _ICLOUD_PLACEHOLDER.fullmatch(name)) and not self._exclusions.reason(
                prefix + real[1]
            ):
                self._add_unreadable(prefix + real[1], _IN_ICLOUD)
            return False
        full = f"{self._root}/{path}"
        try:
            status = os.lstat(full)
            if stat.S_ISLNK(status.st_mode) and self._may_follow(full):
                status = os.stat(full)
        except FileNotFoundError:
            return False
        except OSError as error:
            if not self._exclusions.reason(path):
                self._add_unreadable(path, f"Cannot be read: {error.strerror}.")
            return False
        is_folder = stat.S_ISDIR(status.st_mode)
        if self._exclusions.reason(path, is_folder) or path == MEMORY_FILE:
            return False
        if problem := _unindexable_reason(full, name, status.st_mode):
            listing.problems[path] = problem
        elif is_dataless(status):  # reading it would wait for a download
            listing.unreadable.add(path)
            if is_folder or is_note_path(name):
                self._add_unreadable(path, _IN_ICLOUD)
        elif is_folder:
            return True
        elif stat.S_ISREG(status.st_mode):
            (listing.notes if is_note_path(name) else listing.attachments)[path] = Stamp(
                status.st_mtime_ns,
                status.st_ctime_ns,
                status.st_size,
                status.st_dev != self._device,
            )
        return False

    def _add_unreadable(self, path: str, problem: str) -> None:
        self._listing.unreadable.add(path)
        self._listing.folders.add(path)
        self._listing.problems[path] = problem


def _unindexable_reason(full: str, name: str, mode: int) -> str | None:
    if not name.isascii() and _NOT_UTF8.search(name):
        return "Its name is not valid UTF-8. Rename it."
    if stat.S_ISREG(mode):
        return _CONFLICT_COPY if is_conflict_copy(fold(name)) else None
    if stat.S_ISLNK(mode) and (is_note_path(name) or os.path.isdir(full)):
        return "A symbolic link. Those that leave the vault are read with watch.follow_symlinks."
    if not stat.S_ISDIR(mode) and is_note_path(name):
        return "Not a regular file."
    return None
