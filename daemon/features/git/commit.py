"""Committing some files, and leaving the user's staged work as it is.

`git commit --only` does the delicate part under git's own lock: it commits these files on top of
HEAD, and brings the real index in line for them alone. Killing the daemon does not interrupt it.
"""

import os
from contextlib import suppress
from pathlib import Path

from daemon.features.git import index_repair
from daemon.features.git.never_committed import NEVER
from daemon.features.git.repository import (
    FROM_STDIN,
    GitError,
    GitTimeoutError,
    Repository,
    literal,
    nul_separated,
)
from daemon.features.git.selection import CommitSelection
from daemon.runtime.humanize import count, size
from indexers.base.errors import NotewatchError

_MAX_PATHSPECS = 500  # git compares every pathspec with every file


def commit(
    repository: Repository, selection: CommitSelection, parent: str, message: str, is_manual: bool
) -> bool:
    """Commits the selection. Returns False if it turned out to hold no change."""
    chosen = [change.path for change in selection.chosen]
    new = [change.path for change in selection.chosen if not change.tracked]
    specs = _pathspecs(chosen, selection)
    left_out = list(selection.left_out) if _are_too_many(chosen, selection) else None
    identity = missing_identity(repository)
    stamps, is_index_right = _stamps(repository, chosen), False
    index_repair.record(repository, index_repair.PendingCommit(parent, chosen, new, left_out))
    try:
        if new:
            # Only the intent: after a crash, staged content would pass for the user's own work.
            repository.run("add", "--intent-to-add", *FROM_STDIN, input=_pathspecs(new, selection))
        mode = _faster_mode(repository) if is_manual else "--only"
        repository.run(
            *("commit", "--quiet", mode, "--cleanup=whitespace", "--message", message),
            *FROM_STDIN,
            input=specs,
            config=identity,
        )
        is_index_right = left_out is None and _stamps(repository, chosen) == stamps
    except GitTimeoutError as error:
        work = f", on {size(selection.size)} in {count(len(chosen), 'file')}"
        raise GitTimeoutError(error.command, error.seconds, error.culprit, work) from None
    except GitError as error:
        if error.status == 1 and _is_empty(repository, specs):
            return False
        raise
    finally:
        if is_index_right:
            index_repair.forget(repository)
        else:
            with suppress(NotewatchError, OSError):  # the next run tries again
                index_repair.repair(repository)
    return True


def _stamps(repository: Repository, paths: list[str]) -> dict[Path, tuple[int, int]]:
    """Their folders' too, for a file that is gone or there only for a moment."""
    files, stamps = {repository.root / path for path in paths}, {}
    for file in files | {file.parent for file in files}:
        with suppress(OSError):
            status = file.lstat()
            stamps[file] = status.st_ctime_ns, status.st_size
    return stamps


def _is_empty(repository: Repository, specs: bytes) -> bool:
    """A refusing hook gives the same exit status as an empty commit. A dry run calls no hook."""
    try:
        repository.run("commit", "--dry-run", "--only", *FROM_STDIN, input=specs)
    except GitError as error:
        return error.status == 1
    return False


def _faster_mode(repository: Repository) -> str:
    """With nothing staged, `--include` makes the same commit without building a second index.

    Anything staged after this check would be committed too. So scheduled commits, which run while
    the user works, do not use it.
    """
    staged = ("diff", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none")
    return "--only" if repository.prefix or repository.run(*staged) else "--include"


def _are_too_many(paths: list[str], selection: CommitSelection) -> bool:
    """Whether it is quicker to name the files that are left out."""
    return len(paths) > max(_MAX_PATHSPECS, len(selection.left_out))


def _pathspecs(paths: list[str], selection: CommitSelection) -> bytes:
    if not _are_too_many(paths, selection):
        return nul_separated(map(literal, paths))
    never = (f":(exclude,glob){pattern}" for pattern in NEVER)
    return nul_separated(
        [".", *never, *(f":(exclude,literal){path}" for path in selection.left_out)]
    )


def missing_identity(repository: Repository) -> list[str]:
    found = repository.text("config", "--get-regexp", r"^user\.(name|email)$", ".", ok=1)
    known = {line.partition(" ")[0] for line in found.splitlines()}
    defaults = {"name": "notewatch", "email": os.environ.get("EMAIL") or "notewatch@localhost"}
    return [f"user.{key}={value}" for key, value in defaults.items() if f"user.{key}" not in known]


def commit_tree(repository: Repository, tree: str, message: str, *parents: str) -> str:
    """Makes a commit that no branch has yet, signed if the user's commits are."""
    signing = "--gpg-sign" if signs_commits(repository) else "--no-gpg-sign"
    options = [word for parent in parents for word in ("-p", parent)]
    identity = missing_identity(repository)
    return repository.text("commit-tree", signing, *options, "-m", message, tree, config=identity)


def signs_commits(repository: Repository) -> bool:
    return repository.text("config", "--type=bool", "commit.gpgSign", ok=1) == "true"
