"""Retiring a memory in favour of a newer one."""

from collections.abc import Iterator
from contextlib import suppress

from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.file_names import wikilink
from daemon.features.notes.header import set_property
from indexers.base.errors import NotewatchError
from indexers.vault.note import Note

SUCCESSOR = "superseded_by"


def find_current(editor: NoteEditor, name: str) -> Note:
    """Finds a note that has no successor yet. Two successors would contradict each other."""
    note = editor.find(name)
    editor.check_writable(note.path)
    if successor := next(_linked(editor, note, SUCCESSOR), None):
        raise NotewatchError(
            f"{note.path} is already superseded by {successor.path}. Supersede that one."
        )
    return note


def retire(editor: NoteEditor, old: Note, new_path: str) -> None:
    editor.change(old, lambda text: set_property(text, SUCCESSOR, wikilink(new_path)))


def predecessors(editor: NoteEditor, note: Note) -> list[Note]:
    older = _linked(editor, note, "supersedes")
    return [old for old in older if old.superseded_by]


def _linked(editor: NoteEditor, note: Note, field: str) -> Iterator[Note]:
    for link in note.links:
        if link.field == field:
            with suppress(NotewatchError):
                yield editor.find(link.target)
