"""Following the transcripts of running conversations. A killed terminal announces no end."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock

from msgspec import Struct

from daemon.api.hook_payload import HookPayload
from daemon.features.journal.capture import CaptureStage
from daemon.features.journal.journal import Journal
from daemon.features.journal.note_sync import NoteSync
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage, describe_error
from daemon.runtime.transcript import Transcript
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.store.records import Records

_RECORD = "followed transcripts"
_TRAIL_SECONDS = 1  # the transcript can be written after the hook has run
_QUIET_SECONDS = 10  # a pause that long brings the note up to date
_BYTES_PER_QUIET_SECOND = 1_000_000  # a transcript is read whole, so a huge one is read seldom
_ABANDONED_SECONDS = 3600  # with no end announced. Its next event has it followed again.
_BRIEF_SECONDS = 0.6  # what a new session's brief waits for the last conversation's note


class FollowedTranscript(Struct):
    cwd: str
    heard: float  # when its last event came
    read_bytes: int = 0
    is_compacted: bool = False
    has_ended: bool = False


class JournalStage(Stage):
    """It also hands each conversation to capture, when that is compacted, ends or is abandoned."""

    name = "journal"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        note_sync: NoteSync,
        capture: CaptureStage,
        records: Records,
    ) -> None:
        super().__init__(runtime)
        self._view, self._note_sync = view, note_sync
        self._capture, self._records = capture, records
        self._followed = records.read(_RECORD, dict[str, FollowedTranscript], {})
        self._lock = Lock()
        self._briefs: list[Event] = []  # each waits until all notes are up to date

    @property
    def enabled(self) -> bool:
        return self.settings.claude.journal or self._capture.enabled

    def configure(self, settings: Settings) -> None:
        if self._followed:
            self.wake(_TRAIL_SECONDS)

    def on_hook(self, payload: HookPayload) -> None:
        """Runs before recall, so that the brief has the last conversation's note."""
        path, event = payload.transcript_path or "", payload.hook_event_name
        if not self.enabled:
            return
        if event == "SessionStart" and self.settings.claude.journal:
            self._catch_up(path)
        if not path.endswith(".jsonl") or "\0" in path:
            return
        with self._lock:
            is_new = path not in self._followed
            followed = self._followed.setdefault(path, FollowedTranscript(payload.cwd, 0))
            followed.heard, followed.has_ended = time.time(), event == "SessionEnd"
            followed.is_compacted |= event == "PreCompact"
        is_urgent = is_new or followed.has_ended or followed.is_compacted
        self.wake(0 if is_urgent else _QUIET_SECONDS)

    def work(self) -> None:
        with self._lock:
            briefs, self._briefs = self._briefs, []
            if not self.enabled:
                self._followed.clear()
            newest = sorted(self._followed.items(), key=lambda pair: -pair[1].heard)
        waits, failures = [], []
        for path, followed in newest:
            try:
                waits.append(self._follow(Path(path), followed, is_urgent=bool(briefs)))
            except Exception as error:  # the others are still written
                failures.append(describe_error(error))
        for brief in briefs:
            brief.set()
        self._save()
        if pending := [wait for wait in waits if wait is not None]:
            self.wake(min(pending))
        if failures:
            raise NotewatchError(f"A conversation has no note yet. {failures[0]}")

    def close(self) -> None:
        with suppress(NotewatchError):  # a damaged file must not keep the index from saving
            if self._followed:
                self._save()

    def health(self) -> Health:
        return self.report("on") if self.settings.claude.journal else self.report_off()

    def _catch_up(self, own_path: str) -> None:
        with self._lock:
            others = [(path, one) for path, one in self._followed.items() if path != own_path]
            if all(_size_and_time(Path(path))[0] == one.read_bytes for path, one in others):
                return
            self._briefs.append(done := Event())
        self.request()
        done.wait(_BRIEF_SECONDS)

    def _follow(self, file: Path, followed: FollowedTranscript, is_urgent: bool) -> float | None:
        """Returns the seconds until it is to be looked at again, or None if it is over."""
        size, modified = _size_and_time(file)
        heard, is_due = followed.heard, followed.has_ended or followed.is_compacted
        quiet = abs(time.time() - max(modified, heard))
        pause = _TRAIL_SECONDS if is_due else max(_QUIET_SECONDS, size / _BYTES_PER_QUIET_SECOND)
        is_over = quiet >= (_TRAIL_SECONDS if followed.has_ended else _ABANDONED_SECONDS)
        if size != followed.read_bytes and (is_urgent or is_over or quiet >= pause):
            if size and self.settings.claude.journal:
                journal = Journal(self._view, self.settings, self._note_sync)
                journal.write(Transcript(file), followed.cwd)
                self._note_sync.save()
            followed.read_bytes = size
        if quiet < pause and not is_over:
            return pause - quiet
        if size and (is_over or followed.is_compacted):
            self._capture.add({file: followed.cwd})
        with self._lock:
            if followed.heard != heard:
                return pause
            followed.is_compacted = False
            if is_over:
                del self._followed[str(file)]
        return None if is_over else min(quiet, _ABANDONED_SECONDS - quiet)

    def _save(self) -> None:
        with self._lock:
            followed = dict(self._followed)
        self._records.write(_RECORD, followed)


def keep_followed_transcripts(present: Records, backup: Records) -> None:
    """For a restore: a conversation that is under way would get no last note and no lessons."""
    backup.merge(_RECORD, dict[str, FollowedTranscript], present)


def _size_and_time(file: Path) -> tuple[int, float]:
    """Zeros if there is none: a conversation in which nothing was said leaves no transcript."""
    with suppress(OSError):
        if file.is_file():
            status = file.stat()
            return status.st_size, status.st_mtime
    return 0, 0
