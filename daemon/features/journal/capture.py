"""Having a model distil conversations into lessons. The journal's stage says when."""

import os
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from daemon.features.journal.held_back import HeldBackFiles
from daemon.features.journal.journal import any_disabled, project_at, project_folder
from daemon.features.journal.lessons import (
    Lesson,
    Turn,
    comparison_key,
    extract_lessons,
    turns_in,
    windows,
)
from daemon.features.journal.steps import Step, StepKind, read_steps
from daemon.features.llm.models import LanguageModels
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.header import compose
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.runtime.transcript import Transcript
from daemon.settings.schema import Settings
from indexers.index.view import VaultView
from indexers.models.llm.llm import Llm
from indexers.models.llm.provider import BadAnswerError, UnavailableError
from indexers.store.records import Records
from indexers.vault.kinds import LESSONS_TYPE
from indexers.vault.note import Kind, Note

_MAX_CALLS = 12  # for one conversation at one time; of a longer one, the end is read
_HOSTED_CHARS = 24_000  # what claude and codex get in a call
_ATTEMPTS = 3
_REMEMBERED_TURNS, _SHOWN_LINES = 20_000, 20
_QUEUE, _SEEN = "conversations", "captured turns"


class QueuedTranscript(Struct):
    cwd: str = ""  # for a transcript that names no working folder
    failures: int = 0


class CaptureStage(Stage):
    name = "capture"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        editor: NoteEditor,
        models: LanguageModels,
        records: Records,
    ) -> None:
        super().__init__(runtime)
        self._view, self._editor, self._models, self._records = view, editor, models, records
        self._queue: dict[str, QueuedTranscript] = {}  # also on disk, so that it outlasts a restart
        self._given_up = ""
        # An answer that could not be written yet, so that a retry does not pay for it again.
        self._unwritten: tuple[list[Turn], list[Lesson]] = ([], [])

    @property
    def enabled(self) -> bool:
        return self.settings.llm.capture

    def configure(self, settings: Settings) -> None:
        if self.enabled:
            self.wake(1)

    def add(self, transcripts: Mapping[Path, str]) -> bool:
        """Queues these, each with its working folder. Returns whether capture is on."""
        if not (self.enabled and self._models.llm):
            return False
        with self._records.transaction():
            new = {str(file): QueuedTranscript(cwd) for file, cwd in transcripts.items()}
            self._queue = self._read_queue() | new
            self._records.write(_QUEUE, self._queue)
        self.wake()
        return True

    def work(self) -> None:
        if not (self.enabled and (llm := self._models.llm)):
            return
        while (waiting := self._read_queue()) and not self._runtime.stopping.is_set():
            transcript, entry = next(reversed(waiting.items()))  # today's before an import's
            try:
                self._capture(llm, Path(transcript), entry)
            except UnavailableError as error:  # the model's own line in `status` says why
                self.request(min(max(1, error.retry_at - time.time()), 60))
                return
            except BadAnswerError as error:
                entry.failures += 1
                if entry.failures < _ATTEMPTS:
                    self._update_queue(transcript, entry)
                    continue
                self._given_up = f"Gave up on the lessons of a conversation: {error}"
            self._update_queue(transcript, None)

    def health(self) -> Health:
        if not self.enabled:
            return self.report_off()
        health = self.report("on", len(self._queue))
        unset = "" if self._models.llm else "llm.capture needs llm.provider."
        health.problem = health.problem or unset or self._given_up
        return health

    def _read_queue(self) -> dict[str, QueuedTranscript]:
        with self._records.transaction():
            self._queue = self._records.read(_QUEUE, dict[str, QueuedTranscript], {})
            return self._queue

    def _update_queue(self, transcript: str, entry: QueuedTranscript | None) -> None:
        with self._records.transaction():
            queue = {name: other for name, other in self._queue.items() if name != transcript}
            self._queue = queue | ({transcript: entry} if entry else {})
            self._records.write(_QUEUE, self._queue)

    def _capture(self, llm: Llm, file: Path, entry: QueuedTranscript) -> None:
        if not file.is_file():
            return
        seen = self._records.read(_SEEN, list[int], [])
        known = set(seen)
        chars = self.settings.llm.batch_chars
        if all(route.provider != "openai" for route in llm.routes):
            chars = max(chars, _HOSTED_CHARS)
        transcript, parts = Transcript(file), deque[list[Turn]]()
        edited_folders: set[str] = set()

        def steps() -> Iterator[Step]:
            for step in read_steps(transcript, HeldBackFiles(self._view)):
                if step.kind is StepKind.EDIT:
                    edited_folders.add(os.path.dirname(step.text))
                yield step

        all_turns = turns_in(steps(), file.stat().st_mtime)
        for part in windows((turn for turn in all_turns if turn.id not in known), chars):
            parts.append(part)
            if len(parts) > _MAX_CALLS:
                seen += [turn.id for turn in parts.popleft()]
        folders = [*transcript.folders] or [entry.cwd]
        if any_disabled(self.settings, (*folders, *edited_folders)):
            return
        project = project_at(self._view, folders[0])
        for turns in parts:
            notes = self._project_notes(project)
            recorded_keys = {comparison_key(line) for note in notes for line in _lines(note)}
            if self._unwritten[0] != turns:
                self._unwritten = (turns, list(extract_lessons(llm, turns, self._recorded(notes))))
            found = {comparison_key(lesson.line): lesson for lesson in self._unwritten[1]}
            if new_lessons := [lesson for key, lesson in found.items() if key not in recorded_keys]:
                self._write(project, turns[0].date, notes, new_lessons)
            seen += [turn.id for turn in turns]
            self._records.write(_SEEN, seen[-_REMEMBERED_TURNS:])
            self._given_up, self._unwritten = "", ([], [])

    def _recorded(self, notes: list[Note]) -> list[str]:
        """Returns the latest lessons that the model may read, so that it does not repeat them."""
        lessons = (note for note in notes if note.type == LESSONS_TYPE)
        readable = (note for note in lessons if self._models.may_extract(note, self._view.root))
        return [line for note in readable for line in _lines(note.masked or note)][-_SHOWN_LINES:]

    def _project_notes(self, project: str) -> list[Note]:
        if project:
            paths = self._view.projects().members_named(project)
            notes = list(filter(None, map(self._view.note, paths)))
        else:
            notes = [n for n in self._view.notes() if n.type == LESSONS_TYPE and not n.project]
        own = (note for note in notes if note.kind is not Kind.JOURNAL)
        return sorted(own, key=lambda note: (note.date, note.path))

    def _write(self, project: str, date: str, notes: list[Note], lessons: list[Lesson]) -> None:
        lines = "\n".join(lesson.line for lesson in lessons)
        for note in notes:
            if note.type == LESSONS_TYPE and note.dated == date:
                self._editor.change(note, lambda text: f"{text.rstrip()}\n{lines}\n")
                return
        properties = {"type": LESSONS_TYPE, "project": project or None, "date": date}
        name = " ".join(filter(None, (date, project, "conversations")))
        self._editor.create(
            project_folder(self.settings, project), name, compose(properties, lines)
        )


def _lines(note: Note) -> list[str]:
    return [line for chunk in note.chunks for line in chunk.text.split("\n") if line]


def keep_captures(present: Records, backup: Records) -> None:
    """For a restore: turns would be paid for again, and deleted lessons would come back."""
    seen = (turn for records in (backup, present) for turn in records.read(_SEEN, list[int], []))
    backup.write(_SEEN, list(dict.fromkeys(seen))[-_REMEMBERED_TURNS:])
    backup.merge(_QUEUE, dict[str, QueuedTranscript], present)
