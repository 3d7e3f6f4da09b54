"""Bringing in the conversations and memories that Claude Code has on disk."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from msgspec import Struct

from daemon.features.journal.auto_memories import (
    memory_copy,
    memory_files,
    relocated_memories,
    slug,
    working_folder,
)
from daemon.features.journal.capture import CaptureStage
from daemon.features.journal.journal import Journal, any_disabled, project_folder
from daemon.features.journal.note_sync import NoteSync, SyncResult
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import describe_error
from daemon.runtime.transcript import Transcript
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView

_MAX_WARNINGS = 20


class Imported(Struct):
    dry_run: bool
    conversations: int = 0  # new notes
    memories: int = 0
    updated: int = 0  # notes whose source has changed
    unchanged: int = 0  # up to date, or edited or deleted by the user
    without_work: int = 0  # conversations
    disabled: int = 0  # conversations and memories of projects in `claude.disabled`
    failed: int = 0
    skipped_lines: int = 0
    for_lessons: int = 0  # conversations that the language model is to read
    projects: dict[str, int] = {}  # how many notes are new in each
    warnings: list[str] = []

    def count(self, sync_result: SyncResult, project: str) -> bool:
        """Counts a note, and returns whether it is new."""
        if sync_result is SyncResult.UPDATED:
            self.updated += 1
        elif sync_result is SyncResult.LEFT_ALONE:
            self.unchanged += 1
        elif sync_result is SyncResult.NEW:
            self.projects[project] = self.projects.get(project, 0) + 1
        return sync_result is SyncResult.NEW


class ClaudeImporter:
    def __init__(
        self, runtime: Runtime, view: VaultView, note_sync: NoteSync, capture: CaptureStage
    ) -> None:
        self.remaining = 0  # files, for the progress bar
        self._runtime, self._view = runtime, view
        self._note_sync, self._capture = note_sync, capture
        self._lock = Lock()

    def run(self, home: Path, dry_run: bool, with_lessons: bool) -> Imported:
        """`home` is Claude Code's folder, its `projects` folder, or one project's in that."""
        home = home / ".claude" if (home / ".claude/projects").is_dir() else home
        projects = _project_folders(home)
        # The oldest first, so that what a fork copied stays with the original.
        files = [file for folder in projects for file in folder.glob("*.jsonl") if file.is_file()]
        files = [file for file in files if not file.name.startswith("agent-")]
        files.sort(key=lambda file: (file.stat().st_mtime, file))
        memories = {folder: memory_files(folder / "memory", self._view.root) for folder in projects}
        shared = relocated_memories(home)
        shared_files = memory_files(shared, self._view.root) if shared else []
        result = Imported(dry_run)
        if not (files or shared_files or any(memories.values())):
            result.warnings.append(f"{home} holds no transcripts or memories of Claude Code's.")
        journal = Journal(self._view, self._runtime.settings, self._note_sync, dry_run)
        with self._lock:
            self.remaining = len(files) + len(shared_files) + sum(map(len, memories.values()))
            try:
                folders = self._conversations(journal, files, result, with_lessons)
                for project, found in memories.items():
                    if found:
                        cwd = working_folder(project, folders[project])
                        name = None if self._is_disabled(project, cwd) else journal.project_at(cwd)
                        self._memories(found, project.parent, name, result)
                if shared:
                    self._memories(shared_files, shared.parent, "", result)
            finally:
                self.remaining = 0
                if not dry_run:
                    self._note_sync.save()
        return result

    def _conversations(
        self, journal: Journal, files: list[Path], result: Imported, with_lessons: bool
    ) -> dict[Path, set[str]]:
        """Returns the working folders that each project's transcripts name."""
        folders: dict[Path, set[str]] = defaultdict(set)
        new: dict[Path, str] = {}
        for file in files:
            transcript = Transcript(file)
            with self._reading(file, result):
                outcome = journal.write(transcript)
                if outcome.is_disabled:
                    result.disabled += 1
                elif outcome.sync_result is None:
                    result.without_work += 1
                elif result.count(outcome.sync_result, outcome.project):
                    new[file] = ""
            result.skipped_lines += transcript.skipped
            folders[file.parent].update(transcript.folders)
        result.conversations = len(new)
        if with_lessons and self._capture.add({} if result.dry_run else new):
            result.for_lessons = len(new)
        return folders

    def _memories(
        self, files: list[Path], top: Path, project: str | None, result: Imported
    ) -> None:
        """`project` is None for a disabled one. A file's path from `top` names it as a source."""
        for file in files:
            with self._reading(file, result):
                if project is None:
                    result.disabled += 1
                elif copy := memory_copy(file, project):
                    source = file.relative_to(top).as_posix()
                    folder = project_folder(self._runtime.settings, project)
                    sync_result = self._note_sync.put(source, folder, *copy, dry_run=result.dry_run)
                    if result.count(sync_result, project):
                        result.memories += 1

    def _is_disabled(self, project: Path, cwd: str) -> bool:
        settings = self._runtime.settings
        if os.path.isdir(cwd):
            return any_disabled(settings, [cwd])
        # Of a folder that is gone, only Claude Code's spelling is known.
        slugs = (slug(os.path.expanduser(off).rstrip("/")) for off in settings.claude.disabled)
        return any(f"{project.name}-".startswith(f"{name}-") for name in slugs)

    @contextmanager
    def _reading(self, file: Path, result: Imported) -> Iterator[None]:
        """One file that fails does not stop the rest."""
        if self._runtime.stopping.is_set():
            raise NotewatchError("The daemon is stopping. Import again to get the rest.")
        try:
            yield
        except Exception as error:
            result.failed += 1
            if result.failed <= _MAX_WARNINGS:
                result.warnings.append(f"{file} was not imported. {describe_error(error)}")
        self.remaining -= 1


def _project_folders(home: Path) -> list[Path]:
    if not home.is_dir():
        raise NotewatchError(f"There is no folder {home}. Name Claude Code's with --from.")
    if (home / "projects").is_dir():
        home /= "projects"
    elif (home / "memory").is_dir() or any(home.glob("*.jsonl")):
        return [home]
    return sorted(folder for folder in home.iterdir() if folder.is_dir())
