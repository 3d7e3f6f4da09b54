"""The folders in `claude.exclude` and `llm.exclude`. A typing error there is a leak."""

import os
import re

from daemon.settings.schema import Settings
from indexers.base.paths import vault_path
from indexers.vault.paths import fold, folded_paths


def normalise_restricted_folder(vault: str, typed: str) -> str:
    """Turns `~/Notes/Diary` and `Diary/*` into `Diary`."""
    folder = re.sub(r"/\*+$", "", typed.strip())
    full = os.path.expanduser(folder)
    inside = vault_path(vault, full) if os.path.isabs(full) else None
    return folder if inside is None else inside or "/"


def missing_folder_warnings(vault: str, settings: Settings) -> list[str]:
    """Returns a warning for each listed folder that is mistyped or was renamed."""
    listed = {"claude.exclude": settings.claude.exclude, "llm.exclude": settings.llm.exclude}
    return [
        f"{key} names {folder!r}, which is not in the vault. {_remedy(vault, folder)} "
        f"`notewatch config remove {key} FOLDER` ends the rule. "
        "If the folder was renamed, add its new name first, or it is released."
        for key, folders in listed.items()
        for folder in folders
        if not _exists(vault, folder)
    ]


def _remedy(vault: str, folder: str) -> str:
    if _exists(vault, note := f"{folder}.md"):
        return f"To hold back the note of that name, write {note!r}."
    return "Correct it, or make that folder."


def _exists(parent: str, folder: str) -> bool:
    """Whether the folder exists, ignoring case as the rules do."""
    (path,) = folded_paths((folder,))
    for part in filter(None, path.split("/")):
        names = os.listdir(parent) if os.path.isdir(parent) else []
        if not (name := next((name for name in names if fold(name) == part), "")):
            return False
        parent = os.path.join(parent, name)
    return True
