"""Git versions every note. This says which of them may be named, or shown to Claude."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from daemon.features.git.changes import read_changes
from daemon.features.git.history import Revision, added_in
from daemon.features.git.repository import Repository
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.vault.note import Note, Stamp
from indexers.vault.parse import NotANote, parse_note
from indexers.vault.paths import is_note_path
from indexers.vault.properties import count_private_lines
from indexers.vault.text import decode


def visible_revisions(
    view: VaultView, repository: Repository, path: str, revisions: Iterable[Revision]
) -> Iterator[Revision]:
    """Returns those of a note's revisions, the newest first, that Claude may see."""
    file = view.root / path
    # A broken header is known only by a `private` line that the note has since lost.
    private_lines = count_private_lines(decode(file.read_bytes())) if file.is_file() else 0
    for position, revision in enumerate(revisions):
        is_deletion = revision.change == "deleted"
        is_uncommitted_deletion = position == 0 and not file.is_file()
        if is_deletion or is_uncommitted_deletion:
            commit = revision.commit if is_deletion else ""
            if _may_be_held_back_elsewhere(view, repository, revision.path, commit):
                return
        if view.allows(revision.path):
            data = repository.content(revision.blob, revision.path)
            is_open = would_be_indexed(revision.path, data)
            if is_open and count_private_lines(decode(data)) <= private_lines:
                yield revision


def _may_be_held_back_elsewhere(
    view: VaultView, repository: Repository, path: str, commit: str
) -> bool:
    """Whether a note that `commit` deleted, or that is just gone, may now be held back elsewhere.

    Git misses a move if the text changed much, so any note that arrived with it may be the same.
    """
    if commit:
        arrived = added_in(repository, commit)
    else:
        arrived = [c.path for c in read_changes(repository).files.values() if c.kind == "add"]
    notes = (other for other in arrived if is_note_path(other) and not other.startswith("."))
    return view.holds_back_namesake(path) or not all(map(view.note, notes))


def would_be_indexed(path: str, data: bytes) -> bool:
    """Whether these bytes would be indexed as a note."""
    return isinstance(_parse(path, data), Note)


def is_private(path: str, data: bytes) -> bool:
    return _parse(path, data) is NotANote.PRIVATE


def _parse(path: str, data: bytes) -> object:
    with suppress(NotewatchError):
        return is_note_path(path) and parse_note(path, Stamp(0, 0, 0, False), data)
    return None
