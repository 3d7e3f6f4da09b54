"""What goes into a commit, and what is left out."""

import math
import os
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from daemon.features.git.changes import FileChange, GitStatus
from daemon.features.git.never_committed import is_never_committed, why_not_committed
from daemon.features.git.repository import Repository, nul_separated
from indexers.vault.text import decode

CONFLICTED = "has conflict markers"
STAGED = "has staged changes"
NESTED = "is a repository of its own"
NEEDS_LFS = "needs Git LFS"
_UNREADABLE = "cannot be read"
_MARKER = re.compile(r"^(?:(<{7}|>{7})(?: |$)|(```|~~~))", re.MULTILINE)


@dataclass
class CommitSelection:
    chosen: list[FileChange] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # by path, why; empty if it is routine
    size: int = 0  # of the chosen files, in bytes


def select(
    repository: Repository, changes: GitStatus, max_mb: float, is_unreachable: Callable[[str], bool]
) -> CommitSelection:
    """`is_unreachable` tells a file that cannot be read just now from one that was deleted."""
    selection = CommitSelection(left_out=dict.fromkeys(changes.nested, NESTED))
    files = [change for change in changes.files.values() if not is_never_committed(change.path)]
    in_lfs = _in_lfs(repository, [change.path for change in files if change.kind != "delete"])
    lacks_lfs = bool(in_lfs) and not repository.has_lfs()
    umask_is_private = not (repository.git_folder / "HEAD").stat().st_mode & 0o077
    for change in files:
        path, why = change.path, None
        if change.staged:
            why = STAGED
        elif change.kind == "delete":
            why = "cannot be reached" if is_unreachable(path) else None
        elif path in in_lfs and lacks_lfs:
            why = NEEDS_LFS
        else:
            try:
                limit = math.inf if path in in_lfs else max_mb
                why = _skip_reason(repository.root, path, limit, umask_is_private)
                if why is None:
                    selection.size += os.lstat(repository.root / path).st_size
            except OSError:
                why = _UNREADABLE
        if why is None:
            selection.chosen.append(change)
        else:
            selection.left_out[path] = why
    return selection


def _in_lfs(repository: Repository, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    found = repository.run("check-attr", "-z", "--stdin", "filter", input=nul_separated(paths))
    fields = os.fsdecode(found).split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value == "lfs"}


def _skip_reason(root: Path, path: str, max_mb: float, umask_is_private: bool) -> str | None:
    file = root / path
    status = file.lstat()
    if stat.S_ISLNK(status.st_mode):
        return None
    if not stat.S_ISREG(status.st_mode) or not os.access(file, os.R_OK):
        return _UNREADABLE
    if (unwanted := why_not_committed(root, path, umask_is_private)) is not None:
        return unwanted
    if status.st_size > max_mb * 10**6:
        return f"is over {max_mb:g} MB (git.max_file_mb)"
    is_text = path.lower().endswith((".md", ".canvas", ".base", ".json", ".txt"))
    return CONFLICTED if is_text and _has_conflict(file.read_bytes()) else None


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
