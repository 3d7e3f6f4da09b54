"""Bringing in the remote's commits, wholly or not at all.

The merge is made among git's objects, away from the vault. Only a clean one reaches the notes, as
a fast-forward, so no merge is ever unfinished and no note gets conflict markers.
"""

import os
from collections.abc import Callable

from daemon.features.git import guards, memory_filter
from daemon.features.git.changes import read_changes
from daemon.features.git.commit import commit_tree
from daemon.features.git.late_edits import keeping_late_edits
from daemon.features.git.push import ConcurrentChangeError
from daemon.features.git.repository import GitError, Repository
from indexers.base.errors import NotewatchError
from indexers.base.files import WRITING
from indexers.vault.scan import MEMORY_FILE

_USAGE_ERROR = 129
_BY_HAND = "`git pull --no-rebase` in the vault"

Describe = Callable[[list[str]], str]  # lists paths for a message, without held-back names


def pull(
    repository: Repository, branch: str, theirs: str, may_merge: bool, describe: Describe
) -> int:
    """Returns how many files it changed."""
    ours = repository.object_id(f"refs/heads/{branch}")
    base = repository.text("merge-base", ours, theirs, ok=1) if ours else ""
    if base == theirs:
        return 0
    if base != ours:
        if not base:
            raise NotewatchError(
                "This vault and the remote share no history, so nothing was pulled. If they are "
                "the same notes, run `git pull --no-rebase --allow-unrelated-histories` there."
            )
        if not may_merge:
            raise NotewatchError(
                "This secondary has commits that the remote lacks, so nothing was pulled. "
                f"Set git.push, or run {_BY_HAND} and push."
            )
        theirs = _merge(repository, ours, theirs, describe)
    return _fast_forward(repository, branch, ours, theirs, describe)


def _merge(repository: Repository, ours: str, theirs: str, describe: Describe) -> str:
    """Returns a merge commit that no branch has yet."""
    # Else moving the last note out of `Inbox` would take along what the other machine put there.
    config = ["merge.directoryRenames=false"]
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    try:
        tree = repository.text("merge-tree", *options, ours, theirs, config=config).strip("\0")
    except GitError as error:
        if error.status == _USAGE_ERROR:
            raise NotewatchError(
                f"Merging needs git 2.38 or later. Upgrade it, or run {_BY_HAND}."
            ) from None
        if error.status != 1:
            raise
        tree, *conflicted = filter(None, error.stdout.split("\0"))
        paths = [repository.in_vault(path) for path in conflicted]
        if MEMORY_FILE in paths and _one_lacks_memory_file(repository, ours, theirs):
            paths.remove(MEMORY_FILE)  # the tree has the other's version, so no line is lost
        if paths or not conflicted:
            raise NotewatchError(
                f"This machine and the remote both changed {describe(paths)}, so nothing was "
                f"pulled or pushed. Commits go on here. Run {_BY_HAND}, resolve the conflict and "
                "commit."
            ) from None
    return commit_tree(repository, tree, "Merge the remote's changes", ours, theirs)


def _one_lacks_memory_file(repository: Repository, *commits: str) -> bool:
    """Git calls no merge driver for a file that one side changed and the other deleted."""
    return not all(repository.object_id(f"{commit}:./{MEMORY_FILE}") for commit in commits)


def _fast_forward(
    repository: Repository, branch: str, old: str, new: str, describe: Describe
) -> int:
    incoming = _differences(repository, old, new)
    guards.await_index(repository)
    with WRITING:
        changes = read_changes(repository)
        guards.check_state(repository, changes)
        if (changes.branch, repository.object_id("HEAD")) != (branch, old):
            raise ConcurrentChangeError(
                "The branch changed during the pull. The next run tries again."
            )
        in_the_way = {p for p, is_new in incoming.items() if is_new and _is_file(repository, p)}
        in_the_way |= changes.files.keys() & incoming
        _remove_generated_files(repository, sorted(in_the_way), describe)
        with keeping_late_edits(repository, [p for p, is_new in incoming.items() if not is_new]):
            # Git checks once more, under its own lock.
            options = ("--ff-only", "--quiet", "--no-autostash", "--no-overwrite-ignore")
            try:
                repository.run("merge", *options, new)
            except GitError as error:
                error.redact_paths(incoming)  # some may be held back
                raise ConcurrentChangeError(str(error)) from None
    return len(incoming)


def _differences(repository: Repository, old: str, new: str) -> dict[str, bool]:
    """Returns, for each path that differs, whether the file is new."""
    old = old or repository.text("hash-object", "-t", "tree", "--stdin")
    listed = repository.text("diff-tree", "-r", "-z", "--name-status", "--no-renames", old, new)
    fields = listed.split("\0")
    pairs = zip(fields[1::2], fields[::2], strict=False)
    return {repository.in_vault(path): status == "A" for path, status in pairs}


def _is_file(repository: Repository, path: str) -> bool:
    """Whether a file has exactly this name. On a Mac, `a.md` is not in the way of `A.md`."""
    file = repository.root / path
    return file.is_file() and file.name in os.listdir(file.parent)


def _remove_generated_files(
    repository: Repository, uncommitted: list[str], describe: Describe
) -> None:
    """Removes the generated files that block the pull. Raises if any other file blocks it."""
    generated = [path for path in uncommitted if memory_filter.is_generated(repository.root / path)]
    others = [path for path in uncommitted if path not in generated]
    if MEMORY_FILE in others and memory_filter.refresh(repository, [MEMORY_FILE]):
        others.remove(MEMORY_FILE)  # only its block had changed
    if others:
        raise ConcurrentChangeError(
            f"Nothing was pulled, since that would overwrite uncommitted changes to "
            f"{describe(others)}. Commit them yourself, or move them out of the vault."
        )
    for path in generated:
        (repository.root / path).unlink()
