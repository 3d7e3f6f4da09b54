"""Finding the note that a caller named, as it is on disk now."""

import os
import re

from daemon.features.notes.trash import TRASH
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.base.paths import vault_path
from indexers.index.view import VaultView
from indexers.privacy.masking import MASK
from indexers.vault.note import Note
from indexers.vault.paths import fold, is_note_path, stem

_MAX_NAME_BYTES = 255
_CITED_LINE = re.compile(r"(?<=\.md):\d+\Z")  # as search and the hooks cite a note


class NoteLookup:
    def __init__(self, view: VaultView, pipeline: Pipeline) -> None:
        self.view, self._pipeline = view, pipeline

    def find(self, name: str) -> Note:
        return require_markdown(self._find(name))

    def find_part(self, name: str, section: str) -> tuple[Note, str]:
        """Returns a note or attachment, and a heading, which `name` may give as `Note#Heading`."""
        try:
            return self._find(name), section
        except NotewatchError:
            name, _, heading = _without_brackets(name).partition("#")
            if section or not heading:
                raise
            return self._find(name), heading

    def _find(self, name: str) -> Note:
        """Finds a note by path, file name, `[[link]]`, `name` property or alias."""
        view, root, name = self.view, self.view.root, _without_brackets(name)
        name = _CITED_LINE.sub("", name)
        inside = vault_path(str(root), name) if name.startswith("/") else None
        name = inside or name.removeprefix("./")
        parts = name.split("/")
        if "\0" in name or not all(map(_is_visible_name, parts)):
            raise NotewatchError(f"{name[:200]!r} is not the path of a note in the vault.")
        path = name if is_note_path(name) else f"{name}.md"
        # The watcher may not have seen it yet, or it may be waiting in a bulk import.
        waiting = (p for p in view.visibility.stale if fold(stem(p)) == fold(stem(path)))
        self._pipeline.refresh([path, *waiting])
        if MASK in name:
            name = self._unmasked(name)
        # A path whose file is private, or was just forgotten, must not lead to a namesake instead.
        is_exact = inside or (
            name == path and any(os.path.lexists(top / path) for top in (root, root / TRASH))
        )
        note = view.find(f"{root}/{name}" if is_exact else name)
        if note.path != path:
            self._pipeline.refresh([note.path])
        return view.find(f"{root}/{note.path}")

    def _unmasked(self, name: str) -> str:
        """Claude is shown a credential masked even in a file's name, and gives that name back."""
        same = [n.path for n in self.view.notes() if self.view.mask(n.path[:-3]) == name[:-3]]
        return same[0] if len(same) == 1 else name


def require_markdown(note: Note) -> Note:
    """The text of PDFs, canvases and images is indexed too. Editing them would ruin them."""
    if not is_note_path(note.path):
        raise NotewatchError(f"{note.path} is an attachment, not a note.")
    return note


def _is_visible_name(name: str) -> bool:
    return 0 < len(os.fsencode(name)) <= _MAX_NAME_BYTES and not name.startswith(".")


def _without_brackets(name: str) -> str:
    name = name.strip()
    return name[2:-2].partition("|")[0] if name.startswith("[[") and name.endswith("]]") else name
