"""Committing some files, and leaving the user's staged work as it is.

`git commit --only` does the delicate part under git's own lock: it commits these files on top of
HEAD, and brings the real index in line for them alone. Killing the daemon does not interrupt it.
"""

import os
from contextlib import suppress

from daemon.features.git.changes import read_changes
from daemon.features.git.never_committed import NEVER
from daemon.features.git.repository import (
    GitError,
    GitTimeoutError,
    Repository,
    literal,
    nul_separated,
)
from daemon.features.git.selection import CommitSelection
from daemon.runtime.humanize import count, size
from indexers.base.errors import NotewatchError

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
_MAX_PATHSPECS = 500  # git compares every pathspec with every file


def commit(
    repository: Repository, selection: CommitSelection, message: str, is_manual: bool
) -> bool:
    """Commits the selection. Returns False if it turned out to hold no change."""
    new = [change.path for change in selection.chosen if not change.tracked]
    specs = _pathspecs([change.path for change in selection.chosen], selection)
    identity = missing_identity(repository)
    stamps = {change.path: _stamp(repository, change.path) for change in selection.chosen}
    try:
        if new:
            # Only the intent: after a crash, staged content would pass for the user's own work.
            repository.run("add", "--intent-to-add", *_FROM_STDIN, input=_pathspecs(new, selection))
        mode = _faster_mode(repository) if is_manual else "--only"
        repository.run(
            *("commit", "--quiet", mode, "--cleanup=whitespace", "--message", message),
            *_FROM_STDIN,
            input=specs,
            config=identity,
        )
    except NotewatchError as error:
        try:
            if isinstance(error, GitError) and error.status == 1 and _is_empty(repository, specs):
                return False
        finally:
            _undo_intent_to_add(repository, set(new))
        if isinstance(error, GitTimeoutError):
            work = f", on {size(selection.size)} in {count(len(selection.chosen), 'file')}"
            raise GitTimeoutError(error.command, error.seconds, error.culprit, work) from None
        raise
    # Git reads each file for the index, and again for the commit. A save in between would look
    # like the user's staged work, and keep that note out of every later commit.
    saved = [path for path, stamp in stamps.items() if _stamp(repository, path) != stamp]
    if saved or len(stamps) > _MAX_PATHSPECS:  # then git has read files that were not chosen too
        with suppress(NotewatchError):  # the next run names what is still staged
            specs = specs if len(stamps) > _MAX_PATHSPECS else _pathspecs(saved, selection)
            repository.run("reset", "--quiet", *_FROM_STDIN, input=specs)
    return True


def _stamp(repository: Repository, path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.lstat(repository.root / path)
        return status.st_ctime_ns, status.st_size
    return None


def _is_empty(repository: Repository, specs: bytes) -> bool:
    """A refusing hook gives the same exit status as an empty commit. A dry run calls no hook."""
    try:
        repository.run("commit", "--dry-run", "--only", *_FROM_STDIN, input=specs)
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


def _pathspecs(paths: list[str], selection: CommitSelection) -> bytes:
    if len(paths) <= max(_MAX_PATHSPECS, len(selection.left_out)):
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


def _undo_intent_to_add(repository: Repository, new: set[str]) -> None:
    """Asks git which marks remain, since a hook may have hung after the commit was made."""
    with suppress(NotewatchError):
        files = read_changes(repository).files.values() if new else ()
        if marked := [c.path for c in files if c.path in new and c.kind == "add" and c.tracked]:
            repository.run(
                "update-index", "--force-remove", "-z", "--stdin", input=nul_separated(marked)
            )
