"""Asks the model about notes that have no cached answer, once their editing has stopped."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import takewhile
from threading import Event, Lock

from daemon.features.entities.extraction import ExtractionStage
from daemon.features.llm.health import model_health
from daemon.features.llm.models import LanguageModels
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from indexers.base.errors import NotewatchError
from indexers.entities.batches import extract, in_parallel, pack
from indexers.entities.extractions import Extractions
from indexers.entities.passages import Passage
from indexers.index.view import VaultView
from indexers.models.llm.llm import Llm
from indexers.models.llm.provider import UnavailableError

_RECENT_SECONDS = 86_400
_RESERVE = 0.2  # of the daily cap, which older notes leave for new ones, images and capture
_MAX_WAIT_SECONDS = 60  # timers stand still while a laptop sleeps


class ModelCallsStage(Stage):
    name = "llm"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        pipeline: Pipeline,
        models: LanguageModels,
        extraction: ExtractionStage,
    ) -> None:
        super().__init__(runtime)
        self._view, self._pipeline = view, pipeline
        self._models, self._extraction = models, extraction
        extraction.listeners.append(self.wake)
        self.cancelled = Event()
        self.remaining: Callable[[], int] = lambda: 0  # of a running `enrich`
        self._enriching = Lock()
        self._pause_reason = ""  # shown in `status`

    def work(self) -> None:
        extraction, self._pause_reason = self._extraction, ""
        llm, extractions = extraction.llm, extraction.extractions
        if not (llm and extractions and extractions.pending and self.settings.llm.background):
            return

        try:
            wait = self._ask_about_due_notes(llm, extractions)
        except UnavailableError as error:  # `health` asks the model itself why
            wait = max(1, error.retry_at - time.time())
            self._pause_reason = "" if llm.paused() else "paused until midnight"
        if wait is not None:
            self.request(min(wait, _MAX_WAIT_SECONDS))

    @contextmanager
    def manual_run(self) -> Iterator[None]:
        """Pauses the background work, after its current calls have returned.

        Enter it before any slow step, such as a scan: it forgets an earlier `enrich stop`.
        """
        if not self._enriching.acquire(blocking=False):
            raise NotewatchError("Another `enrich` is running. Wait for it to end.")
        try:
            self.cancelled.clear()
            with self._working:
                yield
        finally:
            self.remaining = lambda: 0
            self._enriching.release()
            self.wake()

    def newest_first(
        self, extractions: Extractions, among: Collection[str] | None = None
    ) -> list[str]:
        """Returns the pending notes, except those that have failed too often."""
        paths = extractions.pending.copy().keys() - extractions.failures().keys()
        chosen = paths if among is None else paths & set(among)
        return sorted(chosen, key=lambda path: (-self._modified(path), path))

    def ask_about(
        self,
        llm: Llm,
        extractions: Extractions,
        paths: list[str],
        should_continue: Callable[[], bool],
        keep_reserve: bool,
    ) -> None:
        """Makes one pass over these notes."""
        extraction = self._extraction

        def ask(batch: list[Passage]) -> None:
            batch_paths = {passage.path for passage in batch}
            self.reread(batch_paths)
            is_old = time.time() - max(map(self._modified, batch_paths)) > _RECENT_SECONDS
            if not self._stopped and extraction.extractions is extractions:
                extract(extractions, llm, batch, _RESERVE if keep_reserve and is_old else 0)

        batches = pack(extractions, paths, self.settings.llm.batch_chars)
        try:
            wanted = takewhile(
                lambda _: should_continue() and self.is_current(llm, extractions), batches
            )
            in_parallel(wanted, ask, llm.parallel)
        finally:
            if self.is_current(llm, extractions):
                # Their text may have been answered as part of another note.
                extractions.load(extractions.answered_elsewhere(), ask_shared=False, count=False)
                extractions.describe()

    def reread(self, paths: Collection[str]) -> None:
        """Checks the notes on disk, so that a late event cannot get a private note sent."""
        self._models.gate.reread(paths)

    def is_current(self, llm: Llm, extractions: Extractions) -> bool:
        extraction = self._extraction
        return not self._stopped and extraction.llm is llm and extraction.extractions is extractions

    def health(self) -> Health:
        extraction = self._extraction
        if not (llm := extraction.llm):
            return Health(self.name, "off", problem=self._models.unset, mode="off")
        health = model_health(llm)
        if self._pause_reason:
            health.state += f", {self._pause_reason}"
        health.problem = health.problem or self.problem
        return health

    def _ask_about_due_notes(self, llm: Llm, extractions: Extractions) -> float | None:
        """Returns the seconds until more notes are due, if any will be."""
        settings, additions = self.settings, extractions.additions
        if self._pipeline.backlog or self._pipeline.halted:
            return 30 if self._pipeline.halted else 2
        if self._is_machine_busy():
            self._pause_reason = "paused under high load"
            return 10
        if paused := llm.paused():
            raise paused
        llm.budget.check()
        # With a shared cache, a secondary lets the primary pay first.
        is_secondary = settings.role == "secondary" and settings.cache.url
        quiet, now = settings.llm.quiet_seconds * (3 if is_secondary else 1), time.time()
        due = {path: self._modified(path) + quiet for path in self.newest_first(extractions)}
        ready = [path for path, when in due.items() if when <= now]
        # A little later than the first is due, so that notes saved together share a call.
        next_at = min((when + quiet / 4 for when in due.values() if when > now), default=None)
        if not ready:
            return None if next_at is None else next_at - now

        def should_continue() -> bool:
            are_more_due = next_at is not None and time.time() > next_at
            has_newer_work = are_more_due or extractions.additions != additions
            is_wanted = self.settings.llm.background and not self._enriching.locked()
            return is_wanted and not has_newer_work and not self._is_machine_busy()

        calls = llm.spent.calls
        self.ask_about(llm, extractions, ready, should_continue, keep_reserve=True)
        return 0 if llm.spent.calls != calls else 1

    def _modified(self, path: str) -> float:
        if not (note := self._view.note(path)):
            return 0
        # Another machine's clock may be ahead, and such a note must still come due.
        is_ahead = note.stamp.modified_ns > time.time_ns()
        return (note.stamp.changed_ns if is_ahead else note.stamp.modified_ns) / 1e9

    def _is_machine_busy(self) -> bool:
        limit = self.settings.llm.max_load
        return bool(limit) and os.getloadavg()[0] > limit * (os.cpu_count() or 1)
