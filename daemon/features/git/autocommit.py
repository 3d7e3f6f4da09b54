"""Committing the vault on a schedule, then pulling and pushing."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from msgspec import Struct

from daemon.features.git import index_repair
from daemon.features.git.dry_run import check_signer_and_remote
from daemon.features.git.guards import await_index, is_pull_only, why_off
from daemon.features.git.pull import pull
from daemon.features.git.push import ConcurrentChangeError, fetch, push, set_upstream
from daemon.features.git.repository import Repository
from daemon.features.git.snapshot import Committer, Snapshot
from daemon.runtime.humanize import ago
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, NotReady, Stage, describe_error
from daemon.settings import schedule
from daemon.settings.git import PUSH_NOTICE
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView

_MAX_WAIT_SECONDS = 600  # for edits to go quiet
_STOP_SECONDS = 5
_ATTEMPTS = 3
_ONLY_PULLS = "This machine is a secondary, and only pulls."

log = logging.getLogger(__name__)


class Committed(Struct):
    committed: bool
    reason: str  # the commit's subject, or why there is none
    files: int = 0
    left_out: list[str] = []
    pulled: int = 0  # how many files the remote's commits changed
    pushed: bool = False
    problem: str = ""


class AutocommitStage(Stage):
    name = "git"

    def __init__(
        self, runtime: Runtime, view: VaultView, pipeline: Pipeline, committer: Committer
    ) -> None:
        super().__init__(runtime)
        self._pipeline, self._committer = pipeline, committer
        self._repository: Repository | None = None
        self._due = False
        self._last = Snapshot("")
        self._last_commit: float | None = None
        self._pushing = False
        self._pushed = ""  # the commit that the remote is known to have
        view.subscribe(self._edited)

    def configure(self, settings: Settings) -> None:
        if settings.git.push and not self._pushing and self.is_daemon:
            log.info("git: pushing is on. %s", PUSH_NOTICE)
        self._pushing = settings.git.push

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        # Also while it is off, so that a later `git init` is noticed.
        return {"commit": (schedule.trigger(self.settings.git.schedule), self._on_schedule)}

    def start(self) -> None:
        super().start()
        self.wake()

    def stop(self) -> None:
        super().stop()
        if self._working.acquire(timeout=_STOP_SECONDS):
            self._working.release()
        elif self._repository:
            self._repository.abort()  # or a hung hook would keep git's lock for ever

    def close(self) -> None:
        self._committer.memory_filter.close()

    def work(self) -> None:
        if self._why_off():
            self._due = False
        elif self._due:
            self._commit(is_manual=False, confirmed=False)
            self._pull_and_push(Committed(False, ""))
        elif self._last.branch:  # only the pull or the push failed
            self._pull_and_push(Committed(False, ""))
        else:  # just started: the machine may have been off when a run was due
            index_repair.repair(self.repository())  # before the user's own next commit
            settings = self.settings.git
            since = self._last_commit = self.repository().last_commit_time()
            if settings.pull or (since and schedule.was_missed(settings.schedule, since)):
                self._due = True
                self._await_quiet(time.monotonic())

    def commit_now(self, confirmed: bool) -> Committed:
        """Commits on request.

        A failure shows in `status`, and is retried at the next scheduled run.
        """
        if off := self._why_off():
            return Committed(False, f"Autocommit is off: {off}.")
        with self._working:
            result = None
            try:
                done = self._commit(is_manual=True, confirmed=confirmed)
                idle = _ONLY_PULLS if is_pull_only(self.settings) else "Nothing to commit."
                reason = done.subject or done.conflict or idle
                result = Committed(bool(done.subject), reason, done.files, done.left_out)
                self._pull_and_push(result)
                self.problem, self.last_success = "", time.time()
            except (NotewatchError, OSError) as error:
                self.problem = describe_error(error)
                result = result or Committed(False, self.problem)
            result.problem = self._problems()
            return result

    def check(self) -> str:
        """For `doctor`. Raises if an edit would not be committed, or would not reach the remote."""
        # Our own commit would look like a foreign lock.
        if not self._working.acquire(timeout=_STOP_SECONDS):
            raise NotReady("A commit, pull or push is under way.")
        try:
            repository = self.repository()
            found = self._committer.preview(repository)
            await_index(repository)
            self._last.unversioned, self._last.conflict = found.unversioned, found.conflict
        finally:
            self._working.release()
        if problem := f"{found.conflict} {found.unversioned}".strip():
            raise NotewatchError(problem)
        check_signer_and_remote(self._runtime.root, self.settings, found.branch)
        if self.settings.git.pull and self._due and not self._last.branch:
            raise NotReady("The first pull since the daemon started is about to run.")
        return f"On {found.branch}; {self.health().state}"

    def paused(self) -> AbstractContextManager[object]:
        return self._working

    def repository(self) -> Repository:
        root, timeout = self._runtime.root, self.settings.git.timeout_seconds
        known = self._repository
        if not known or self.problem or _is_outdated(known):
            known = self._repository = Repository(root, timeout)
        known.timeout = timeout
        return known

    def health(self) -> Health:
        if off := self._why_off():
            return Health(self.name, f"off: {off}", mode="off")
        settings = self.settings.git
        when = "every" if schedule.interval_seconds(settings.schedule) else "on"
        last = f"last commit {ago(self._last_commit)}" if self._last_commit else "no commit yet"
        steps = {
            "commits": not is_pull_only(self.settings),
            "pulls": settings.pull,
            "pushes": settings.push,
        }
        *first, final = (step for step, is_on in steps.items() if is_on)
        doing = f"{', '.join(first)} and {final}" if first else final
        state = f"{doing} {when} {settings.schedule}, {last}"
        if self._last.left_out:
            state += f". Left out: {'; '.join(self._last.left_out)}"
        if problem := self._problems():
            problem += f" ({last.capitalize()}.)"
        return Health(self.name, state, last_success=self.last_success, problem=problem)

    def _problems(self) -> str:
        last, filter_problem = self._last, self._committer.memory_filter.problem
        found = (self.problem or last.conflict or filter_problem, last.unversioned)
        return " ".join(filter(None, found))

    def _why_off(self) -> str:
        return why_off(self._runtime.root, self.settings)

    def _on_schedule(self) -> None:
        if not self._why_off():
            self._due = True
            self._await_quiet(self._pipeline.last_change)

    def _edited(self, _: object) -> None:
        if self._due:
            self._await_quiet(time.monotonic())

    def _await_quiet(self, last_edit: float) -> None:
        settings = self.settings.git
        limit = min(
            schedule.interval_seconds(settings.schedule) or _MAX_WAIT_SECONDS, _MAX_WAIT_SECONDS
        )
        quiet = min(settings.quiet_seconds, limit / 2)
        self.request(max(0, last_edit + quiet - time.monotonic()), limit)

    def _commit(self, is_manual: bool, confirmed: bool) -> Snapshot:
        repository = self.repository()
        if repository.prefix and not self.settings.git.enabled:
            raise NotewatchError("The vault's .git is not a repository. Run `git init` there.")
        done = None
        try:
            if is_pull_only(self.settings):
                done = self._last = self._committer.preview(repository)
            else:
                done = self._last = self._committer.take_snapshot(repository, is_manual, confirmed)
        finally:
            committed = done and done.subject
            self._last_commit = time.time() if committed else repository.last_commit_time()
        self._due = False
        if done.subject:
            log.info("git: committed %d files", done.files)
        return done

    def _pull_and_push(self, result: Committed) -> None:
        """Pulls and pushes, if those are on, and records the outcome in `result`."""
        for _ in range(_ATTEMPTS - 1 if self.settings.git.pull else 0):
            try:
                return self._pull_and_push_once(result)
            except ConcurrentChangeError:  # by an edit, or by the other machine's push
                self._commit(is_manual=False, confirmed=False)
        return self._pull_and_push_once(result)

    def _pull_and_push_once(self, result: Committed) -> None:
        settings, branch = self.settings.git, self._last.branch
        if not (settings.pull or (settings.push and self._last_commit)):
            return
        repository = self.repository()
        upstream = set_upstream(repository, branch)
        if settings.pull:
            theirs = self._pushed = fetch(repository, upstream)
            may_merge, describe = not is_pull_only(self.settings), self._committer.describe
            if theirs and (files := pull(repository, branch, theirs, may_merge, describe)):
                log.info("git: pulled %d files", files)
                result.pulled += files
                self._last_commit = repository.last_commit_time()
                self._committer.index_pulled_files()
        head = repository.object_id(f"refs/heads/{branch}")
        if settings.push and head and head != self._pushed:
            push(repository, branch, upstream)
            self._pushed, result.pushed = head, True


def _is_outdated(repository: Repository) -> bool:
    """Whether its `.git` has gone, or the vault has gained or lost one of its own."""
    had_own, has_own = not repository.prefix, (repository.root / ".git").exists()
    return had_own != has_own or not repository.git_folder.exists()
