"""From a transcript to its note."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from daemon.features.journal.held_back import HeldBackFiles
from daemon.features.journal.note import local_time, note_body, title_of
from daemon.features.journal.note_sync import NoteSync, SyncResult
from daemon.features.journal.steps import StepKind, exchanges, read_steps
from daemon.features.journal.summary import ConversationSummary
from daemon.features.notes.file_names import file_name
from daemon.features.notes.header import compose
from daemon.features.recall.scope import Scope
from daemon.runtime.project import checkout_top, is_disabled, project_names
from daemon.runtime.transcript import Transcript
from daemon.settings.schema import Settings
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.privacy.masking import mask_secrets
from indexers.vault.kinds import JOURNAL_TYPE

FOLDER = "Conversations"
_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]+")  # Claude Code's own, which it later deletes


class JournalOutcome(NamedTuple):
    sync_result: SyncResult | None  # None if the conversation deserves no note
    is_disabled: bool = False
    project: str = ""
    date: str = ""


class Journal:
    """Make one for each series of transcripts: it keeps what it has looked up."""

    def __init__(
        self, view: VaultView, settings: Settings, note_sync: NoteSync, dry_run: bool = False
    ) -> None:
        self._view, self._settings = view, settings
        self._note_sync, self._dry_run = note_sync, dry_run
        self._held_back = HeldBackFiles(view)
        self.project_at = cache(lambda cwd: project_at(view, cwd))
        self._in_this_run: set[str] = set()  # a dry run claims no prompts

    def write(self, transcript: Transcript, cwd: str = "") -> JournalOutcome:
        """`cwd` is for a transcript that names no working folder."""
        source = transcript.file.stem
        summary, prompts = self._summarize(transcript)
        folders = [*transcript.folders] or [cwd]
        if any_disabled(self._settings, (*folders, *map(os.path.dirname, summary.files))):
            return JournalOutcome(None, is_disabled=True)
        # A note that was written before a file was held back must lose what it says of it.
        if not (summary.is_real_work or (summary.has_held_back and self._note_sync.knows(source))):
            return JournalOutcome(None)
        modified = transcript.file.stat().st_mtime
        date = local_time(summary.started, modified).date().isoformat()
        project = self.project_at(folders[0])
        # A title that a model wrote may tell of anything that the model saw.
        generated = "" if summary.has_held_back else transcript.generated_title
        title = title_of(summary, transcript.given_title or generated)
        branch = "" if transcript.branch == "HEAD" else mask_secrets(transcript.branch)[:200]
        properties = {
            "type": JOURNAL_TYPE,
            "project": project or None,
            "date": date,
            "ended": local_time(summary.ended, modified).isoformat(),
            "branch": branch or None,
            "extract": False,
        }
        base_folders = self._base_folders(folders)
        # Masked again, since dropping markup can bring a value next to its label.
        body = mask_secrets(note_body(summary, lambda file: _display_path(file, base_folders)))
        text = compose(properties, body)
        sync_result = self._note_sync.put(
            source,
            f"{project_folder(self._settings, project)}/{FOLDER}",
            f"{date} {title.removesuffix('…')}",
            text,
            dry_run=self._dry_run,
            rename=summary.has_held_back,
        )
        if self._dry_run:
            self._in_this_run.update(prompts)
        else:
            self._note_sync.claim(source, prompts)
        return JournalOutcome(sync_result, False, project, date)

    def _summarize(self, transcript: Transcript) -> tuple[ConversationSummary, list[str]]:
        """Also returns its prompts' keys. A fork begins with a copy, which is left out."""
        source, summary = transcript.file.stem, ConversationSummary()
        prompts: list[str] = []
        for exchange in exchanges(read_steps(transcript, self._held_back)):
            summary.add(exchange)
            if exchange[0].kind is not StepKind.PROMPT or not (key := exchange[0].key):
                continue
            is_copy = key in self._in_this_run or self._note_sync.is_in_other_note(source, key)
            if is_copy and not prompts:
                summary = ConversationSummary(summary.has_held_back)
            else:
                prompts.append(key)
        return summary, prompts

    def _base_folders(self, folders: list[str]) -> list[str]:
        """The folders to which changed files' paths are relative."""
        base_folders = [str(checkout_top(Path(cwd))) for cwd in folders[:20] if cwd]
        return [*base_folders, *filter(None, folders[:1]), str(self._view.root)]


def project_at(view: VaultView, cwd: str) -> str:
    """Returns the project's name as the brief has it, so that the next brief finds the note."""
    if not (cwd := _WORKTREE.sub("", cwd)):
        return ""
    scope = Scope(view.narrowed(Audience.CLAUDE), cwd)
    if scope.top.is_relative_to(view.root):
        return ""
    return scope.project.name if scope.project else next(iter(project_names(cwd)), "")


def project_folder(settings: Settings, project: str) -> str:
    return settings.memories.folder + (f"/{file_name(project)}" if project else "")


def any_disabled(settings: Settings, folders: Iterable[str]) -> bool:
    usable = {folder for folder in folders if folder and "\0" not in folder}
    return any(is_disabled(settings, folder) for folder in usable)


def _display_path(file: str, base_folders: list[str]) -> str:
    """Nothing for a scratch file, or for Claude Code's own plans and memories."""
    paths = (file.removeprefix(f"{top}/") for top in base_folders if file.startswith(f"{top}/"))
    path = _WORKTREE.sub("", f"/{next(paths, '')}")[1:]
    return "" if path.startswith((".claude/plans/", ".claude/projects/")) else path[-300:]
