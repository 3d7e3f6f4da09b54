"""The daemon's periodic jobs."""

import datetime
import logging
import time
from collections.abc import Callable
from typing import Any

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.interval import IntervalTrigger

from daemon.runtime.allocator import release_memory
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.stages import Stages
from daemon.runtime.watcher import Watcher
from daemon.settings.schedule import every
from daemon.settings.schema import Settings

SETTINGS_SECONDS = 3
TIDY_SECONDS = 60
_CLOCK_STEP_SECONDS = 0.5

log = logging.getLogger(__name__)


class _SkipMissed(BaseTrigger):  # type: ignore[misc]
    """APScheduler lists each missed run before it drops them: millions, if the clock leaps."""

    def __init__(self, trigger: Any) -> None:
        self.trigger = trigger

    def get_next_fire_time(self, previous: Any, now: datetime.datetime) -> Any:
        due = self.trigger.get_next_fire_time(previous, now)
        is_missed = previous and due and due <= now
        return self.trigger.get_next_fire_time(now, now) if is_missed else due


class Scheduler:
    def __init__(
        self, reload: Callable[[], None], pipeline: Pipeline, stages: Stages, watcher: Watcher
    ) -> None:
        self._reload, self._pipeline = reload, pipeline
        self._stages, self._watcher = stages, watcher
        self._clock_offset = time.time() - time.monotonic()
        self._polls = False
        self._triggers: dict[str, str] = {}
        self._stage_jobs: set[str] = set()
        # However long the laptop slept, each job runs once on waking.
        self._scheduler = BackgroundScheduler(
            timezone=datetime.UTC, job_defaults={"coalesce": True, "misfire_grace_time": None}
        )

    def __enter__(self) -> "Scheduler":
        self._every("settings", SETTINGS_SECONDS, self._reload)
        self._every("tidy", TIDY_SECONDS, self._tidy)
        self._scheduler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._scheduler.shutdown(wait=False)
        self._watcher.stop()

    def configure(self, settings: Settings) -> None:
        self._polls = settings.watch.poll
        self._every("rescan", settings.watch.rescan_seconds, self._rescan)
        self._every("poll", settings.watch.poll_seconds, self._check_watcher)
        self._check_watcher()
        jobs = {name: job for stage in self._stages.all for name, job in stage.jobs().items()}
        for name in self._stage_jobs - jobs.keys():
            self._scheduler.remove_job(name)
            del self._triggers[name]
        for name, (trigger, job) in jobs.items():
            self._schedule(name, trigger, job)
        self._stage_jobs = set(jobs)

    def check_clock(self) -> None:
        """APScheduler goes by the wall clock. When that steps back, its jobs must step with it."""
        offset = time.time() - time.monotonic()
        step, self._clock_offset = offset - self._clock_offset, offset
        if step < -_CLOCK_STEP_SECONDS:
            log.info("The clock stepped back %.0f seconds", -step)
            for job in self._scheduler.get_jobs():
                if isinstance(job.trigger.trigger, IntervalTrigger):
                    job.modify(next_run_time=job.next_run_time + datetime.timedelta(seconds=step))
                else:
                    job.reschedule(job.trigger)

    def check_watches(self) -> None:
        if self._watcher.is_suspect:
            self._check_watcher()

    def _schedule(self, name: str, trigger: Any, job: Callable[[], object]) -> None:
        """Adds or replaces a job. One whose trigger is unchanged keeps its next time."""

        def run() -> None:
            try:
                job()
            except Exception:
                log.exception("The job %s failed", name)

        if self._triggers.get(name) != str(trigger):
            self._triggers[name] = str(trigger)
            self._scheduler.add_job(run, _SkipMissed(trigger), id=name, replace_existing=True)

    def _every(self, name: str, seconds: float, job: Callable[[], object]) -> None:
        self._schedule(name, every(seconds), job)

    def _check_watcher(self) -> None:
        if self._polls:
            self._watcher.stop()
        else:
            self._watcher.check()
        if not self._watcher.is_watching or self._pipeline.halted:
            self._pipeline.hint("")

    def _rescan(self) -> None:
        self._watcher.suspect()
        if not self._watcher.is_watching:  # else the new watch asks for it
            self._pipeline.hint("")

    def _tidy(self) -> None:
        self._pipeline.tidy_if_idle(TIDY_SECONDS)
        release_memory()
