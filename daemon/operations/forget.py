"""Moving a note to the vault's trash."""

from typing import TYPE_CHECKING

from msgspec import Struct

from daemon.operations import Params, operation
from daemon.operations.read import NoteName, Version

if TYPE_CHECKING:
    from daemon.workspace import Workspace


class ForgetParams(Params, kw_only=True):
    note: NoteName
    version: Version = ""


class Forgotten(Struct):
    path: str
    trash: str
    warnings: list[str]


@operation("forget")
def forget(workspace: "Workspace", params: ForgetParams) -> Forgotten:
    from daemon.editing.access import check_not_skill, check_version, find_note, read_note
    from daemon.editing.retiring import SUCCESSOR, predecessors
    from daemon.editing.trash import move_to_trash

    note = find_note(workspace, params.note, params.for_claude)
    check_not_skill(workspace, note.path, params.for_claude)
    check_version(note.path, read_note(workspace, note), params.version)
    warnings = [
        f"{old.path} stays retired. To bring it back, remove its property {SUCCESSOR}."
        for old in predecessors(workspace, note, params.for_claude)
    ]
    return Forgotten(note.path, move_to_trash(workspace, note.path), warnings)
