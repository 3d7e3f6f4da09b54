"""Unstaging what an autocommit left in git's index, where it would pass for the user's own work.

Git reads each file once for the index and again for the commit, so an edit in between makes the
two differ. It also moves the branch before it writes the index, and may die in between. The daemon
may be dead by then too, so each commit is recorded in `.git` until the index is known to be right.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from daemon.features.git import guards
from daemon.features.git.changes import GitStatus, read_changes
from daemon.features.git.never_committed import is_never_committed
from daemon.features.git.repository import FROM_STDIN, Repository, literal, nul_separated
from indexers.base.hashing import digest


@dataclass
class PendingCommit:
    parent: str  # empty for the first commit
    chosen: list[str]
    new: list[str]  # those that get an intent-to-add mark
    left_out: list[str] | None  # set if git is told to read all files but these


def record(repository: Repository, pending: PendingCommit) -> None:
    _file(repository).write_text(json.dumps(asdict(pending)))


def forget(repository: Repository) -> None:
    _file(repository).unlink(missing_ok=True)


def repair(repository: Repository) -> None:
    """Repairs the index after the recorded commit, if any. On an error, the record is kept."""
    try:
        pending = PendingCommit(**json.loads(_file(repository).read_text()))
    except FileNotFoundError:
        return
    except ValueError:  # it was cut off before git started
        forget(repository)
        return
    guards.await_index(repository)  # the git of a killed daemon may still be at work
    changes = read_changes(repository)
    guards.check_state(repository, changes)
    if changes.head == pending.parent:
        _unmark(repository, changes, pending.new)
    elif repository.object_id(f"{changes.head}^") == pending.parent:
        _unstage(repository, changes, pending)
    forget(repository)


def _unmark(repository: Repository, changes: GitStatus, new: list[str]) -> None:
    """No commit was made. A file that kept its mark would be committed even once it is ignored."""
    found = (changes.files.get(path) for path in new)
    if marked := [change.path for change in found if change and not change.staged]:
        words = ("update-index", "--force-remove", "-z", "--stdin")
        repository.run(*words, input=nul_separated(marked))


def _unstage(repository: Repository, changes: GitStatus, pending: PendingCommit) -> None:
    """Content that was stored after the commit is the user's, and stays staged."""
    staged = {path for path, change in changes.files.items() if change.staged}
    if pending.left_out is None:
        read = staged.intersection(pending.chosen)
    else:
        read = {
            path for path in staged.difference(pending.left_out) if not is_never_committed(path)
        }
    committed_at = _stored_at(repository, changes.head)
    ours = [p for p in read if _stored_at(repository, changes.files[p].index_blob) <= committed_at]
    if ours:
        repository.run("reset", "--quiet", *FROM_STDIN, input=nul_separated(map(literal, ours)))


def _stored_at(repository: Repository, name: str) -> int:
    """Git writes or touches a loose object whenever it stores it. A packed one counts as old."""
    with suppress(FileNotFoundError):
        return (repository.common_folder / "objects" / name[:2] / name[2:]).stat().st_mtime_ns
    return 0


def _file(repository: Repository) -> Path:
    vault = abs(digest(os.fsencode(repository.prefix)))  # several may share one `.git`
    return repository.git_folder / f"notewatch-commit-{vault:x}.json"
