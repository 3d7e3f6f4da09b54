"""One autocommit, from reading the changes to the commit."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from unicodedata import normalize

from daemon.features.git import guards, index_repair
from daemon.features.git.changes import FileChange, GitStatus, moves, read_changes
from daemon.features.git.commit import commit
from daemon.features.git.memory_filter import MemoryFilter
from daemon.features.git.message import write_message
from daemon.features.git.privacy import would_be_indexed
from daemon.features.git.repository import LFS_MISSING, GitError, Repository, on_disk
from daemon.features.git.selection import (
    CONFLICTED,
    NEEDS_LFS,
    NESTED,
    STAGED,
    CommitSelection,
    select,
)
from daemon.features.memory_index.stage import MemoryIndexStage
from daemon.runtime.humanize import count
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.settings.paths import config_home, state_home
from indexers.base.errors import NotewatchError
from indexers.base.identity import file_version
from indexers.index.view import VaultView
from indexers.vault.exclusions import affects_exclusions
from indexers.vault.paths import is_dot_path, is_note_path, within, within_any
from indexers.vault.scan import MEMORY_FILE

_MAX_SINGLE_REFRESHES = 32
_MAX_NAMED = 3


@dataclass
class Snapshot:
    branch: str
    subject: str = ""  # empty if nothing was committed
    files: int = 0
    left_out: list[str] = field(default_factory=list)  # in sentences
    conflict: str = ""
    unversioned: str = ""  # which edits get no history, and what to do


class Committer:
    """Claude reads `git log` and `status`, so messages name only the files in its view."""

    def __init__(
        self,
        runtime: Runtime,
        user: VaultView,
        claude: VaultView,
        pipeline: Pipeline,
        memory_index: MemoryIndexStage,
    ) -> None:
        self._runtime, self._user, self._claude = runtime, user, claude
        self._pipeline, self._memory_index = pipeline, memory_index
        self.memory_filter = MemoryFilter(runtime, memory_index)

    def take_snapshot(self, repository: Repository, is_manual: bool, confirmed: bool) -> Snapshot:
        index_repair.repair(repository)
        with self.memory_filter.committing():
            return self._commit(repository, is_manual, confirmed)

    def preview(self, repository: Repository) -> Snapshot:
        """Returns what a commit would skip. Raises if a commit would have to wait."""
        changes = read_changes(repository)
        guards.check_state(repository, changes)
        selection, snapshot = self._select(repository, changes)
        edited = [change for change in selection.chosen if guards.is_user_note(change.path)]
        if not guards.is_pull_only(self._runtime.settings):
            guards.check_mass_deletion(repository, edited, moves(self._runtime.root, edited))
        elif edited:
            names = self.describe([change.path for change in edited])
            snapshot.unversioned = (
                f"This secondary only pulls, so changes to {names} are not committed. "
                "Set git.push to send them to the other machine."
            )
        return snapshot

    def index_pulled_files(self) -> None:
        """Updates the index and `MEMORY.md` after a pull."""
        self._pipeline.refresh({""})
        self._memory_index.catch_up()

    def describe(self, paths: list[str]) -> str:
        """Lists paths for a message. Files that Claude may not see are only counted."""
        named = [name for path in paths if (name := self._visible_name(path))][:_MAX_NAMED]
        if not named:
            return f"{count(len(paths), 'file')} that cannot be named here"
        others = len(paths) - len(named)
        return ", ".join(named) + (f" and {count(others, 'other file')}" if others else "")

    def _select(
        self, repository: Repository, changes: GitStatus
    ) -> tuple[CommitSelection, Snapshot]:
        max_mb = self._runtime.settings.git.max_file_mb
        selection = select(repository, changes, max_mb, self._is_unreachable)
        self._skip_own_state(selection)
        snapshot = Snapshot(changes.branch, left_out=self._skip_messages(selection))
        snapshot.unversioned = self._unversioned(repository, selection)
        if conflicted := [path for path, why in selection.left_out.items() if why == CONFLICTED]:
            name = self._name_or_placeholder(conflicted[0])
            snapshot.conflict = (
                f"{name} has conflict markers, and is skipped until you resolve them."
            )
        return selection, snapshot

    def _unversioned(self, repository: Repository, selection: CommitSelection) -> str:
        def left_out(reason: str) -> list[str]:
            return [path for path, why in selection.left_out.items() if why == reason]

        problems = []
        if staged := left_out(STAGED):
            problems.append(
                f"Staged changes keep {self.describe(staged)} out of autocommits. Run `git commit` "
                "in the vault, or `git restore --staged .` to leave them to notewatch."
            )
        # A plugin or a theme that was cloned into a dot-folder holds no notes.
        nested = [path for path in left_out(NESTED) if not is_dot_path(path)]
        if edited := [path for path in nested if _has_edits(repository, path)]:
            problems.append(
                f"Edits in {self.describe(edited)} get no history, since a submodule or a "
                "repository of its own is not committed. Run `git commit` in that folder."
            )
        if large := left_out(NEEDS_LFS):
            problems.append(f"Commits leave out {self.describe(large)}. {LFS_MISSING}")
        return " ".join(problems)

    def _commit(self, repository: Repository, is_manual: bool, confirmed: bool) -> Snapshot:
        changes = self._changes_with_memory_index(repository)
        selection, snapshot = self._select(repository, changes)
        generated = [MEMORY_FILE, self._runtime.settings.memory_index.folder]
        written = [change for change in selection.chosen if not within_any(change.path, generated)]
        if not selection.chosen or (snapshot.conflict and not written):
            return snapshot
        moved = moves(self._runtime.root, written)
        if not confirmed:
            guards.check_mass_deletion(repository, written, moved)
        may_name = partial(self._may_name, repository)
        message = write_message(written, moved, may_name) if written else f"Update {MEMORY_FILE}"
        guards.await_index(repository)
        try:
            if commit(repository, selection, changes.head, message, is_manual):
                snapshot.subject, snapshot.files = message.partition("\n")[0], len(selection.chosen)
        except GitError as error:
            error.redact_paths(path for path in changes.files if not self._visible_name(path))
            raise
        return snapshot

    def _changes_with_memory_index(self, repository: Repository) -> GitStatus:
        """Git has just looked at every file, so the index need only read those that it names."""
        pipeline = self._pipeline
        generated = (MEMORY_FILE, self._runtime.settings.memory_index.folder)
        before = self._stamps(generated)
        changes = read_changes(repository)
        guards.check_state(repository, changes)
        paths = {
            path for path in changes.files if not is_dot_path(path) or affects_exclusions(path)
        }
        if not pipeline.is_settled or len(paths) > _MAX_SINGLE_REFRESHES:
            pipeline.refresh({""})
            changes = read_changes(repository)  # that may have taken a while
        elif paths:
            pipeline.refresh({on_disk(self._runtime.root, path) for path in paths})
        if self._runtime.stopping.is_set():
            raise NotewatchError("The daemon is stopping.")
        if pipeline.halted:
            raise NotewatchError(
                f"Nothing is committed while indexing is paused. {pipeline.halted}"
            )
        self._memory_index.run_now()
        if self._stamps(generated) != before:
            others = {
                p: c for p, c in changes.files.items() if not any(within(p, g) for g in generated)
            }
            changes.files = others | read_changes(repository, generated).files
        guards.check_state(repository, changes)
        return changes

    def _stamps(self, paths: tuple[str, ...]) -> list[object]:
        """Pages are replaced by renaming, which changes their folder's time too."""
        return [file_version(self._runtime.root / path) for path in paths]

    def _is_unreachable(self, path: str) -> bool:
        """Whether it is in an unreadable folder, on an unmounted drive, or only in iCloud."""
        problems, parts = self._pipeline.problem_paths(), path.split("/")
        above = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        # Git spells in NFC what a Mac's disk may have in NFD.
        absent = (
            p for p in (path, normalize("NFD", path)) if not (self._runtime.root / p).exists()
        )
        is_still_indexed = is_note_path(path) and (
            self._user.has_file(path) or any(map(self._user.has_file, absent))
        )
        return is_still_indexed or any(folder in problems for folder in above)

    def _skip_own_state(self, selection: CommitSelection) -> None:
        """NOTEWATCH_HOME may be a dot-folder of the vault."""
        for home in {config_home(), state_home()}:
            if within(home, self._runtime.paths.vault):
                folder = os.path.relpath(home, self._runtime.root)
                selection.chosen = [c for c in selection.chosen if not within(c.path, folder)]
                selection.left_out[folder] = ""

    def _may_name(self, repository: Repository, change: FileChange) -> bool:
        if change.kind != "delete":
            return bool(self._visible_name(change.path))
        if not self._claude.allows(change.path):
            return False
        with suppress(NotewatchError):  # only its last version can tell whether it was private
            return would_be_indexed(change.path, repository.content(change.blob, change.path))
        return False

    def _name_or_placeholder(self, path: str) -> str:
        return self._visible_name(path) or "A file that is not indexed"

    def _visible_name(self, path: str) -> str:
        """Returns the path, or nothing if Claude may not know of this file or folder."""
        root, claude = self._runtime.root, self._claude
        if path == MEMORY_FILE or claude.has_file(path):
            return path
        path = on_disk(root, path)
        if (root / path).is_dir():
            return path if any(within(note.path, path) for note in claude.notes()) else ""
        return path if claude.has_file(path) else ""

    def _skip_messages(self, selection: CommitSelection) -> list[str]:
        left_out = [(path, why) for path, why in selection.left_out.items() if why]
        messages = [
            f"{self._name_or_placeholder(path)} {why}" for path, why in left_out[:_MAX_NAMED]
        ]
        more = len(left_out) - len(messages)
        return [*messages, f"{more:,} more"] if more else messages


def _has_edits(repository: Repository, folder: str) -> bool:
    status = ("status", "--porcelain", "--untracked-files=normal")
    return bool(repository.run("-C", folder, *status, ok=128))
