"""Moving a note to the vault's trash."""

from msgspec import Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.operations.read import NoteName, NoteVersion
from daemon.features.notes.supersede import SUCCESSOR, predecessors


class ForgetParams(Params, kw_only=True):
    note: NoteName
    version: NoteVersion = ""


class Forgotten(Struct):
    path: str
    trash: str
    warnings: list[str]


@operation("forget", USER_AND_CLAUDE)
def forget(params: ForgetParams, editor: NoteEditor) -> Forgotten:
    note = editor.find(params.note)
    warnings = [
        f"{old.path} is still superseded. To bring it back, remove its property {SUCCESSOR}."
        for old in predecessors(editor, note)
    ]
    return Forgotten(note.path, editor.trash(note, params.version), warnings)
