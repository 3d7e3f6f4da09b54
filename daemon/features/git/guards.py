"""When not to commit."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from daemon.features.git.changes import FileChange, GitStatus
from daemon.features.git.repository import Repository, repository_top
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.vault.paths import is_dot_path, is_note_path
from indexers.vault.scan import MEMORY_FILE
from indexers.vault.text import decode, read_bytes

_UNFINISHED_REFS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_UNFINISHED_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}
_LOCK_SECONDS = 1.5
_MIN_LOST_NOTES = 3


def why_off(root: Path, settings: Settings) -> str:
    if settings.role == "secondary" and not settings.git.pull:
        return "this machine is a secondary"
    if settings.git.enabled is not None:
        return "" if settings.git.enabled else "git.enabled is false"
    if not os.path.lexists(root / ".git"):
        if repository_top(root):
            return "the vault is inside a larger repository; set git.enabled to commit it"
        return "the vault is not a git repository"
    for plugins in root.glob(".*/community-plugins.json"):
        with suppress(OSError, ValueError, TypeError, NotewatchError):
            if "obsidian-git" in json.loads(decode(read_bytes(plugins))):
                return "the obsidian-git plugin commits this vault; set git.enabled to overrule"
    return ""


def is_pull_only(settings: Settings) -> bool:
    """Whether this is a secondary that does not push. Such a machine makes no commits."""
    return settings.role == "secondary" and not settings.git.push


def check_state(repository: Repository, changes: GitStatus) -> None:
    """Raises if the user is in the middle of something."""
    files = (
        what for name, what in _UNFINISHED_FILES.items() if (repository.git_folder / name).exists()
    )
    if what := next(files, None) or _unfinished_by_refs(repository):
        raise NotewatchError(f"A {what} is unfinished. Commits wait until you finish it.")
    if changes.unmerged:
        raise NotewatchError("A merge conflict is unresolved. Commits wait until it is.")
    if not changes.branch:
        raise NotewatchError("HEAD is detached. Commits wait until you switch to a branch.")


def _unfinished_by_refs(repository: Repository) -> str | None:
    is_reftable = (repository.common_folder / "reftable").exists()  # it keeps refs in no file
    for name, what in _UNFINISHED_REFS.items():
        may_exist = is_reftable or os.path.lexists(repository.git_folder / name)
        if may_exist and repository.object_id(f"{name}^{{commit}}"):
            return what
    return None


def await_index(repository: Repository) -> None:
    lock, deadline = repository.git_folder / "index.lock", time.monotonic() + _LOCK_SECONDS
    while lock.exists():
        if time.monotonic() > deadline:
            raise NotewatchError(f"Another git holds {lock}. If none is running, delete that file.")
        time.sleep(0.05)


def check_mass_deletion(
    repository: Repository, chosen: list[FileChange], moved: dict[str, str]
) -> None:
    """Raises if most notes are deleted or empty, as after a failed sync."""

    def is_lost(change: FileChange) -> bool:
        if change.kind == "delete":
            return change.path not in moved
        return change.kind == "update" and not os.lstat(repository.root / change.path).st_size

    lost = sum(is_lost(change) for change in chosen if is_user_note(change.path))
    if lost < _MIN_LOST_NOTES:
        return
    total = sum(map(is_user_note, repository.text("ls-files", "-z").split("\0")))
    if lost > total / 2:
        raise NotewatchError(
            f"The commit is held: {lost:,} of {total:,} notes are deleted or empty. If you meant "
            "that, run `notewatch commit --confirm`. If not, "
            "`git ls-files -dz | git checkout-index -z --stdin` in the vault brings back the "
            "deleted files and changes no other, and `notewatch restore NOTE` an emptied one."
        )


def is_user_note(path: str) -> bool:
    return is_note_path(path) and not is_dot_path(path) and path != MEMORY_FILE
