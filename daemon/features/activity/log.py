"""The activity log. It holds paths and no text, and only paths of files that are indexed."""

import datetime
from collections import deque
from collections.abc import Iterable
from threading import Lock

from msgspec import Struct

from daemon.runtime.pipeline import Pipeline
from daemon.runtime.project import project_names
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schema import Settings
from indexers.index.view import ChangedPaths, VaultView
from indexers.store.records import Records
from indexers.vault.paths import stem

MAX_EVENTS, MAX_EVENT_NOTES = 1000, 50
_RECORD = "activity"
_SAVE_SECONDS, _LATEST_SAVE_SECONDS = 2, 30


class ActivityEvent(Struct):
    time: str
    project: str
    event: str  # the occasion of an injection, or the operation that Claude called
    notes: list[str]
    wrote: bool = False


class _Saved(Struct):
    since: str  # the day on which the log began
    events: list[ActivityEvent] = []
    used: set[str] = set()
    digests: dict[str, int] = {}


class ActivityLog(Stage):
    name = "activity"

    def __init__(
        self, runtime: Runtime, view: VaultView, pipeline: Pipeline, records: Records
    ) -> None:
        super().__init__(runtime)
        self._view, self._pipeline, self._records = view, pipeline, records
        self._lock = Lock()
        saved = records.read(_RECORD, _Saved, _Saved(str(datetime.date.today())))
        self.since = saved.since
        self._events = deque(saved.events, MAX_EVENTS)
        self._used = saved.used  # it outlasts the events, for `review`
        self._digests = saved.digests  # of each file that was recorded, to know it when renamed
        self._just_dropped: set[str] = set()  # recorded files that have just left the index
        view.subscribe(self._changed)

    def add(
        self, event: str, paths: Iterable[str], cwd: str, wrote: bool = False, used: bool = False
    ) -> None:
        """`used` says that Claude got the notes' text, and not only their names."""
        project = next(iter(project_names(cwd)), "")[:100] if cwd else ""
        time = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        with self._lock:
            notes = [p for p in dict.fromkeys(paths) if event == "forget" or self._view.has_file(p)]
            if not notes:
                return
            self._events.append(ActivityEvent(time, project, event, notes[:MAX_EVENT_NOTES], wrote))
            self._digests |= {path: self._digest(path) for path in notes}
            if used:
                self._used.update(notes)
        self.wake(_SAVE_SECONDS, _LATEST_SAVE_SECONDS)

    def events(self) -> list[ActivityEvent]:
        """Returns the events, the newest first."""
        self._drop_missing()
        with self._lock:
            return list(reversed(self._events))

    def was_used(self, path: str) -> bool:
        return path in self._used

    def configure(self, settings: Settings) -> None:
        self.wake(_SAVE_SECONDS)

    def work(self) -> None:
        self._drop_missing()
        with self._lock:
            saved = _Saved(self.since, list(self._events), set(self._used), dict(self._digests))
        self._records.write(_RECORD, saved)
        if saved.digests and not self._pipeline.is_settled:
            self.wake(_LATEST_SAVE_SECONDS)

    def close(self) -> None:
        self.run_now()

    def health(self) -> Health:
        return self.report_idle("records what Claude is given")

    def _digest(self, path: str) -> int:
        return note.digest if (note := self._view.note(path)) else 0

    def _changed(self, change: ChangedPaths) -> None:
        """Follows moves. A move arrives as a drop and a put, matched by content or else by name."""
        with self._lock:
            self._digests |= {p: self._digest(p) for p in change.put if p in self._digests}
            self._just_dropped |= change.dropped
            self._just_dropped = (self._just_dropped & self._digests.keys()) - change.put
            if not self._just_dropped:
                return
            arrived = sorted(change.put - self._digests.keys())
            by_digest = {digest: path for path in arrived if (digest := self._digest(path))}
            by_name = {stem(path): path for path in arrived}
            moves = {
                p: by_digest.get(self._digests[p]) or by_name.get(stem(p))
                for p in self._just_dropped
            }
            self._replace({old: new for old, new in moves.items() if new})
        self.wake(1, _SAVE_SECONDS)

    def _drop_missing(self) -> None:
        """Forgets files that are held back or gone. A missing one may be renamed and private."""
        view, is_settled = self._view, self._pipeline.is_settled
        with self._lock:
            known = self._digests.keys() - view.visibility.stale
            # A note that Claude put in the trash stays listed: the user needs to see that.
            trashed = {path for e in self._events if e.event == "forget" for path in e.notes}
        missing = (path for path in known if not view.has_file(path))
        gone = [p for p in missing if (is_settled and p not in trashed) or view.rule_for(p)]
        with self._lock:
            self._replace(dict.fromkeys(gone, ""))
            if is_settled:
                self._just_dropped.clear()

    def _replace(self, paths: dict[str, str]) -> None:
        """Gives paths their new values throughout the log. An empty value removes the path."""
        if not paths:
            return
        for event in self._events:
            event.notes = list(filter(None, (paths.get(path, path) for path in event.notes)))
        self._events = deque((event for event in self._events if event.notes), MAX_EVENTS)
        self._used = {paths.get(path, path) for path in self._used} - {""}
        self._digests = {new: d for p, d in self._digests.items() if (new := paths.get(p, p))}
