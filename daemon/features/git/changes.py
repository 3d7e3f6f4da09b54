"""How the vault differs from its last commit."""

import hashlib
import posixpath
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from daemon.features.git.repository import Repository, literal
from indexers.base.errors import NotewatchError
from indexers.vault.paths import is_note_path
from indexers.vault.text import read_bytes


@dataclass
class FileChange:
    path: str
    kind: Literal["add", "update", "delete"]
    blob: str = ""  # what the last commit has
    tracked: bool = True
    staged: bool = False  # by the user
    index_blob: str = ""


@dataclass
class GitStatus:
    files: dict[str, FileChange] = field(default_factory=dict)
    branch: str = ""  # empty if HEAD is detached
    head: str = ""  # empty before the first commit
    unmerged: bool = False
    nested: list[str] = field(default_factory=list)  # repositories and submodules with changes


def read_changes(repository: Repository, paths: tuple[str, ...] = ()) -> GitStatus:
    """Returns git's status of these files and folders, or of the whole vault."""
    within = [literal(path) for path in paths] or (["."] if repository.prefix else [])
    output = repository.text(
        *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
        *("--untracked-files=all", "--ignore-submodules=none", "--", *within),
    )
    changes = GitStatus()
    for entry in output.split("\0"):
        if entry.startswith("# branch.head "):
            changes.branch = entry.split(" ", 2)[2].replace("(detached)", "")
        elif entry.startswith("# branch.oid "):
            changes.head = entry.split(" ", 2)[2].replace("(initial)", "")
        elif entry.startswith("u "):
            changes.unmerged = True
        elif entry.startswith("1 "):
            _, letters, submodule, _, _, _, blob, index_blob, path = entry.split(" ", 8)
            staged, unstaged = letters[0], letters[1]
            if submodule.startswith("S"):
                changes.nested.append(repository.in_vault(path))
                continue
            change = FileChange(repository.in_vault(path), "update", blob, staged=staged != ".")
            change.index_blob = index_blob
            if unstaged in "AD":
                change.kind = "add" if unstaged == "A" else "delete"
            changes.files[change.path] = change
        elif entry.startswith("? ") and entry.endswith("/"):
            changes.nested.append(repository.in_vault(entry[2:-1]))
        elif entry.startswith("? "):
            path = repository.in_vault(entry[2:])
            # After `git rm --cached`, a file is listed twice. The staged entry is kept.
            changes.files.setdefault(path, FileChange(path, "add", tracked=False))
    return changes


def moves(root: Path, changes: list[FileChange]) -> dict[str, str]:
    """Returns, by old path, the new path of each deleted note whose content or name reappears."""
    notes = [change for change in changes if is_note_path(change.path)]
    deleted = [change for change in notes if change.kind == "delete"]
    if not deleted:
        return {}
    algorithm = "sha1" if len(deleted[0].blob) == 40 else "sha256"
    added: dict[str, list[str]] = defaultdict(list)  # by blob, and by name
    for path in (change.path for change in notes if change.kind == "add"):
        added[posixpath.basename(path)].append(path)
        with suppress(OSError, NotewatchError):
            data = read_bytes(root / path)
            blob = hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()
            added[blob].append(path)
    sources: dict[str, str] = {}
    for old in deleted:
        for candidates in (added[old.blob], added[posixpath.basename(old.path)]):
            while candidates and candidates[-1] in sources:
                candidates.pop()
            if candidates:
                sources[candidates.pop()] = old.path
                break
    return {old: new for new, old in sources.items()}
