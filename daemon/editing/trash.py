"""The vault's `.trash` folder, which is where Obsidian can put deleted notes too."""

import itertools
import shutil
from contextlib import suppress
from typing import TYPE_CHECKING

from daemon.editing.access import check_inside

if TYPE_CHECKING:
    from daemon.workspace import Workspace

TRASH = ".trash"


def move_to_trash(workspace: "Workspace", path: str) -> str:
    """Under its own path there, so that it is plain where to put it back. Returns that path."""
    check_inside(workspace, path)
    check_inside(workspace, f"{TRASH}/{path}")
    (workspace.root / TRASH / path).parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        trashed = f"{TRASH}/{path}" if number == 1 else f"{TRASH}/{path[:-3]} {number}.md"
        with suppress(FileExistsError):
            (workspace.root / trashed).touch(exist_ok=False)  # claims the name
            break
    try:
        shutil.move(workspace.root / path, workspace.root / trashed)
    except OSError:
        (workspace.root / trashed).unlink()
        raise
    workspace.pipeline.refresh([path])
    return trashed
