"""Retiring a memory in favour of a newer one."""

from typing import TYPE_CHECKING

from daemon.editing.access import find_note
from daemon.editing.header import set_property
from daemon.editing.names import wikilink
from daemon.editing.writing import change_note
from indexers.errors import NotewatchError
from indexers.vault.note import Note

if TYPE_CHECKING:
    from daemon.workspace import Workspace

SUCCESSOR = "superseded_by"


def find_live(workspace: "Workspace", name: str, for_claude: bool) -> Note:
    """Superseding a note twice would leave two successors that contradict each other."""
    note = find_note(workspace, name, for_claude)
    for target in (link.target for link in note.links if link.field == SUCCESSOR):
        try:
            successor = find_note(workspace, target, for_claude)
        except NotewatchError:
            continue
        raise NotewatchError(
            f"{note.path} is already superseded by {successor.path}. Supersede that one."
        )
    return note


def retire(workspace: "Workspace", old: Note, new_path: str) -> None:
    change_note(workspace, old, lambda text: set_property(text, SUCCESSOR, wikilink(new_path)))
