"""Changing a part of a note."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct, field

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.notes import text_edits
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.encoding import clean
from daemon.features.notes.header import set_property
from daemon.features.notes.operations.read import Heading, NoteName, NoteVersion
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.privacy.masking import MASK
from indexers.vault.properties import read_header

Scalar = str | int | float | bool


class EditParams(Params, kw_only=True):
    note: NoteName
    append: Annotated[str, Meta(description="Text for the end of the note, or of `section`.")] = ""
    old: Annotated[str, Meta(description="A passage to replace. It must be there just once.")] = ""
    new: Annotated[
        str | None, Meta(description="What replaces `old`; without that, the body of `section`.")
    ] = None
    section: Heading = ""
    properties: Annotated[
        dict[str, Scalar | list[Scalar] | None],
        Meta(max_length=100, description="Properties to set. null removes one."),
    ] = field(default_factory=dict)
    version: NoteVersion = ""


class Edited(Struct):
    path: str
    changed: bool
    version: str
    warnings: list[str]


@operation("edit", USER_AND_CLAUDE)
def edit(params: EditParams, view: VaultView, editor: NoteEditor) -> Edited:
    note, section = editor.find_part(params.note, params.section)
    editor.check_writable(note.path)
    is_masked = view.visibility.masks
    _check(params, section, is_masked)
    changes = [partial(_apply_checked, c, is_masked) for c in _changes(params, section, is_masked)]
    changed, version = editor.change(note, *changes, expected_version=params.version)
    warnings = editor.await_vectors(note.path)
    now = view.note(note.path)
    if now and params.old and params.old not in (params.new or ""):
        warnings += [
            f"Its {key} still has the old text. Set that property too."
            for key in ("name", "description")
            if params.old in str(now.properties.get(key, ""))
        ]
    return Edited(note.path, changed, version, warnings)


def _check(params: EditParams, section: str, is_masked: bool) -> None:
    replaces = params.new is not None
    if params.old and not replaces:
        raise NotewatchError("Give the new text too. To delete the passage, give an empty one.")
    if replaces and not (params.old or section):
        raise NotewatchError("Say what the new text replaces: a passage or a section.")
    if not (replaces or params.append.strip() or params.properties):
        raise NotewatchError("Nothing to do. Give text to append, a replacement or a property.")
    if is_masked and replaces and not (params.old or params.version):
        raise NotewatchError("To replace a section, read it first and pass its `version`.")


def _changes(params: EditParams, section: str, is_masked: bool) -> Iterator[Callable[[str], str]]:
    old, new = clean(params.old), clean(params.new or "")

    def replace_passage(text: str) -> str:
        if is_masked and MASK in old and old not in text:
            raise _masked_error()
        return text_edits.replace_passage(text, old, new, section)

    if old:
        yield replace_passage
    elif params.new is not None:
        yield partial(text_edits.replace_section, section=section, new=new)
    if params.append.strip():
        yield partial(text_edits.append, addition=clean(params.append), section=section)
    for key, value in params.properties.items():
        yield partial(set_property, key=key, value=value)


def _apply_checked(change: Callable[[str], str], is_masked: bool, before: str) -> str:
    text = change(before)
    if is_masked and text.count(MASK) > before.count(MASK):
        raise _masked_error()
    if (problem := read_header(text).problem) and not read_header(before).problem:
        raise NotewatchError(f"Nothing was changed: the edit would break the header. {problem}")
    return text


def _masked_error() -> NotewatchError:
    return NotewatchError(
        f"{MASK} stands for a credential that you were not shown, and cannot be matched or "
        "written. Edit the text before or after it."
    )
