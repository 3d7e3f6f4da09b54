"""Keeping `MEMORY.md` and its pages on disk."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from indexers.base.errors import NotewatchError
from indexers.base.files import create_file, update_file
from indexers.index.view import VaultView
from indexers.memory_index import block
from indexers.memory_index.render import Rendering, render
from indexers.vault.body import read_body
from indexers.vault.generated import INDEX_PAGE_MARK
from indexers.vault.note import Note
from indexers.vault.paths import is_note_path
from indexers.vault.scan import MEMORY_FILE, check_present
from indexers.vault.text import decode, read_bytes

_NEW_PAGE = f"{INDEX_PAGE_MARK}\n".encode()
_NOTES_PER_LOCK = 500


class MemoryWriter:
    def __init__(self, view: VaultView, folder: str) -> None:
        """`view` is Claude's, since Claude Code loads the file."""
        self._root, self._view, self._folder = view.root, view, folder
        self._cached: tuple[object, Rendering] | None = None
        self._written: Rendering | None = None

    def write(self, old_pages: list[str], repair: bool) -> None:
        """Brings the files up to date.

        Unless `repair` is set, it writes only when its own rendering has changed. Otherwise two
        machines that render differently would overwrite each other for ever.
        """
        path = self._root / MEMORY_FILE
        if path.is_symlink():
            raise NotewatchError("It is a symbolic link, so it is left alone.")
        if path.exists() and MEMORY_FILE not in os.listdir(self._root):  # macOS ignores case
            raise NotewatchError("A note has its name, in another case. Rename that note.")
        data = read_bytes(path) if path.exists() else b""
        if not block.split(data) and not self._view.notes():
            return  # nothing to list, and the folder may be a bare mount point
        rendering = self.rendering(data)
        if rendering == self._written and block.is_filled(data) and not repair:
            return
        # An unmounted drive sends no event, and a file of ours would pass for the whole vault.
        check_present(self._root, expect_files=True)
        for page in rendering.pages:
            (self._root / page.path).parent.mkdir(parents=True, exist_ok=True)
            _create_or_update(
                self._root / page.path, _NEW_PAGE, partial(block.with_block, lines=page.lines)
            )
        _create_or_update(
            path, b"", lambda data: block.with_block(data, self.rendering(data).lines)
        )
        wanted = {page.path for page in rendering.pages}
        ours = [page.path for page in self._written.pages] if self._written else []
        self._remove_pages({*old_pages, *ours} - wanted)
        self._written = rendering

    def remove(self, old_pages: list[str]) -> None:
        """Removes all generated text, which would otherwise outlive the notes that it quotes."""
        path = self._root / MEMORY_FILE
        if path.is_file() and not path.is_symlink() and block.split(data := read_bytes(path)):
            if block.outside(data).strip():
                update_file(path, block.without_block)
            else:
                path.unlink()
        self._remove_pages(old_pages)

    def _remove_pages(self, pages: Iterable[str]) -> None:
        for page in map(Path, pages):
            # A nested vault manages its own pages.
            if not any(
                (self._root / folder / MEMORY_FILE).exists() for folder in page.parents[:-1]
            ):
                self._remove_page(self._root / page)

    def rendering(self, data: bytes) -> Rendering:
        """The block and the pages for a `MEMORY.md` that holds `data`."""
        own_text = decode(block.outside(data)).strip()
        targets = {link.target for link in read_body(own_text).links}
        with self._view.lock:
            rules = self._view.rules_line(data)
            cache_key = (self._view.outline_version, own_text, rules)
            if self._cached and self._cached[0] == cache_key:
                return self._cached[1]
            notes = [note for note in self._view.notes() if is_note_path(note.path)]
            listed = {path for t in targets if (path := self._view.resolve(t, MEMORY_FILE))}
        incoming = self._backlinks(notes)
        fixed_text = "\n".join([own_text, *rules]).strip()  # both count towards the file's limits
        rendering = render(
            notes, self._view.projects(), fixed_text, listed, incoming, self._free_page_path
        )
        rendering.lines.extend(rules)
        self._cached = (cache_key, rendering)
        return rendering

    def _backlinks(self, notes: list[Note]) -> dict[str, int]:
        """Counts links to each note, releasing the lock often so that searches go on."""
        counts: dict[str, int] = {}
        for start in range(0, len(notes), _NOTES_PER_LOCK):
            with self._view.lock:
                for note in notes[start : start + _NOTES_PER_LOCK]:
                    counts[note.path] = len(self._view.backlinks(note.path))
            time.sleep(0)  # locks are not fair
        return counts

    def _free_page_path(self, name: str) -> str:
        """A path for a page that is not one of the user's files."""
        folder = self._root / self._folder
        if os.path.realpath(folder) != str(folder) or folder.is_file():
            raise NotewatchError(f"{self._folder} is not a plain folder. Set memory_index.folder.")
        while os.path.lexists(path := folder / f"{name}.md") and not _is_page(path):
            name += " (notewatch)"
        return f"{self._folder}/{name}.md"

    def _remove_page(self, path: Path) -> None:
        if not _is_page(path):
            return
        if block.outside(read_bytes(path)).strip() != _NEW_PAGE.strip():  # the user wrote in it
            update_file(path, partial(block.with_block, lines=[]))
            return
        path.unlink()
        if path.parent == self._root / self._folder:
            with suppress(OSError):
                path.parent.rmdir()


def _is_page(path: Path) -> bool:
    return (
        not path.is_symlink()
        and path.is_file()
        and decode(read_bytes(path)).startswith(INDEX_PAGE_MARK)
    )


def _create_or_update(path: Path, initial: bytes, change: Callable[[bytes], bytes]) -> None:
    if not path.exists():
        with suppress(FileExistsError):
            create_file(path, change(initial))
            return
    update_file(path, change)
