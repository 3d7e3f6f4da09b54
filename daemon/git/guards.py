"""When not to commit, and what to leave out of a commit."""

import json
import os
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from daemon.git.changes import Change, Changes
from daemon.git.repository import Repository, joined
from daemon.settings import Settings
from indexers.errors import NotewatchError
from indexers.files import TEMPORARY_SUFFIX
from indexers.vault.note import is_note_path
from indexers.vault.text import decode, read_bytes

# Each reads the same as a gitignore line and as a `:(glob)` pathspec.
NEVER = (
    # These hold keys.
    *("**/.env", "**/.env.*", "**/.envrc", "**/.*/plugins/*/data.json"),
    *("**/.claude/settings.local.json", "**/.credentials.json"),
    # These change all the time, or belong to one machine.
    *("**/.*/workspace.json", "**/.*/workspace-mobile.json", "**/.DS_Store", "**/.*.sw[op]"),
    *("**/.trash/**", "**/.stversions/**", "**/node_modules/**"),
    *("**/.*.icloud", "**/.syncthing.*.tmp", f"**/*{TEMPORARY_SUFFIX}"),
)
_NEVER = GitIgnoreSpec.from_lines(NEVER)
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_LOCK_SECONDS = 1.5
_FEWEST_HELD = 3
_MARKER = re.compile(r"^(?:(<{7}|>{7})(?: |$)|(```|~~~))", re.MULTILINE)


def why_off(root: Path, settings: Settings) -> str:
    if settings.role == "secondary":
        return "this machine is a secondary"
    if settings.git.enabled is not None:
        return "" if settings.git.enabled else "git.enabled is false"
    if not os.path.lexists(root / ".git"):
        if any(os.path.lexists(folder / ".git") for folder in root.parents):
            return "the vault is inside a larger repository; set git.enabled to commit it"
        return "the vault is not a git repository"
    for plugins in root.glob(".*/community-plugins.json"):
        with suppress(OSError, ValueError, TypeError, NotewatchError):
            if "obsidian-git" in json.loads(decode(read_bytes(plugins))):
                return "the obsidian-git plugin commits this vault; set git.enabled to overrule"
    return ""


def check_state(repository: Repository, changes: Changes) -> None:
    """Raises if the user is in the middle of something."""
    for name, what in _UNFINISHED.items():
        if (repository.git_folder / name).exists():
            raise NotewatchError(f"A {what} is unfinished. Commits wait until you finish it.")
    if changes.unmerged:
        raise NotewatchError("A merge conflict is unresolved. Commits wait until it is.")
    if not changes.branch:
        raise NotewatchError("HEAD is detached. Commits wait until you switch to a branch.")


def await_index(repository: Repository) -> None:
    lock, deadline = repository.git_folder / "index.lock", time.monotonic() + _LOCK_SECONDS
    while lock.exists():
        if time.monotonic() > deadline:
            raise NotewatchError(f"Another git holds {lock}. If none is running, delete that file.")
        time.sleep(0.05)


def check_losses(repository: Repository, chosen: list[Change], moved: dict[str, str]) -> None:
    """A sync gone wrong deletes or empties most notes. That must not spread unseen."""

    def is_lost(change: Change) -> bool:
        if change.kind == "delete":
            return change.path not in moved
        return change.kind == "update" and not os.lstat(repository.root / change.path).st_size

    lost = sum(is_lost(change) for change in chosen if _is_plain_note(change.path))
    if lost < _FEWEST_HELD:
        return
    total = sum(map(_is_plain_note, repository.text("ls-files", "-z").split("\0")))
    if lost > total / 2:
        raise NotewatchError(
            f"The commit is held: {lost:,} of {total:,} notes are deleted or empty. If you meant "
            "that, run `notewatch commit --confirm`. If not, `git restore .` in the vault puts "
            "every file back as it was last committed."
        )


def _is_plain_note(path: str) -> bool:
    return is_note_path(path) and "/." not in f"/{path}" and path != "MEMORY.md"


@dataclass
class Selection:
    chosen: list[Change] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # by path, why


CONFLICTED = "has conflict markers"


def select(
    repository: Repository, changes: Changes, max_mb: float, is_unseen: Callable[[str], bool]
) -> Selection:
    """`is_unseen` tells a file that is only out of reach from one that was deleted."""
    selection = Selection(left_out=dict.fromkeys(changes.nested, "is a repository of its own"))
    for change in changes.files.values():
        if _NEVER.match_file(change.path):
            continue
        if change.staged:
            selection.left_out[change.path] = "has staged changes"
        elif change.kind == "delete" and is_unseen(change.path):
            selection.left_out[change.path] = "is out of reach"
        elif change.kind != "delete" and (fault := _fault(repository, change.path, max_mb)):
            selection.left_out[change.path] = fault
        else:
            selection.chosen.append(change)
    return selection


def _fault(repository: Repository, path: str, max_mb: float) -> str:
    file = repository.root / path
    try:
        status = file.lstat()
        if stat.S_ISLNK(status.st_mode):
            return ""
        if not stat.S_ISREG(status.st_mode) or not os.access(file, os.R_OK):
            return "cannot be read"
        if status.st_size > max_mb * 10**6:
            rule = repository.run("check-attr", "-z", "--stdin", "filter", input=joined([path]))
            return "" if rule.endswith(b"\0lfs\0") else f"is over {max_mb:g} MB (git.max_file_mb)"
        if path.lower().endswith((".md", ".canvas", ".base", ".json", ".txt")):
            return CONFLICTED if _has_conflict(file.read_bytes()) else ""
    except OSError:
        return "cannot be read"
    return ""


def _has_conflict(data: bytes) -> bool:
    """Markers in a code block are taken for a note about git."""
    if b"<<<<<<<" not in data:
        return False
    fence, opened = "", False
    for marker, ticks in _MARKER.findall(decode(data)):
        if ticks and not opened and fence in ("", ticks):
            fence = "" if fence else ticks
        elif marker and not fence:
            if opened and marker[0] == ">":
                return True
            opened |= marker[0] == "<"
    return False
