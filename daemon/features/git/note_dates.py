"""Dating notes by the commit that added them, since a clone gives every file one time."""

from collections.abc import Collection
from contextlib import suppress

from msgspec import Struct

from daemon.features.git.repository import GitError, Repository, repository_top
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from indexers.base.errors import NotewatchError
from indexers.index.commit_dates import CommitDates, date_key
from indexers.store.records import Records

_RECORD = "commit dates"
_QUIET_SECONDS, _LIMIT_SECONDS = 5, 60
_LOG = ("log", "-z", "--reverse", "--topo-order", "--relative", "--no-show-signature")
_CHANGES = ("--no-color", "--name-status", "--diff-filter=ADR", "--format=%as")
_OFFLINE = ("protocol.allow=never",)  # a partial clone would fetch files to compare them


class DatedHistory(Struct):
    head: str = ""
    days: dict[int, str] = {}  # by `date_key`: the history also names notes that are held back
    is_shallow: bool = False


class NoteDatesStage(Stage):
    name = "git dates"

    def __init__(self, runtime: Runtime, dates: CommitDates, records: Records) -> None:
        super().__init__(runtime)
        self._dates, self._records = dates, records
        self._history: DatedHistory | None = None
        self._repository: Repository | None = None

    def compared(self, paths: Collection[str]) -> None:
        """A pull or a checkout shows as changed files."""
        self.wake(_QUIET_SECONDS if self._history else 0, _LIMIT_SECONDS)

    def catch_up(self) -> bool:
        return self.run_now()

    def stop(self) -> None:
        super().stop()
        if self._repository:
            self._repository.abort()

    def work(self) -> None:
        root = self._runtime.root
        known = self._history or self._records.read(_RECORD, DatedHistory, DatedHistory())
        history = known
        if repository_top(root):
            # If git fails, the earlier dates stay. Indexing needs no git, so nothing is reported.
            with suppress(NotewatchError):
                self._repository = self._repository or Repository(root, 60)
                history = _read_history(self._repository, known)
        elif known.head and root.is_dir() and any(root.iterdir()):  # and not just unmounted
            history = DatedHistory()
        if history is not self._history:
            self._dates.replace(history.days)
        if history is not known:
            self._records.write(_RECORD, history)
        self._history = history

    def health(self) -> Health:
        if self._history and self._history.head:
            return self.report(f"{len(self._history.days):,} notes in the history")
        return self.report_idle("no history")


def _read_history(repository: Repository, known: DatedHistory) -> DatedHistory:
    head = repository.text("rev-parse", "--verify", "--quiet", "HEAD", ok=1)
    if not head:
        return DatedHistory() if known.head else known
    if head == known.head and not known.is_shallow:
        return known
    # The first commit of a shallow clone seems to add every note.
    is_shallow = repository.text("rev-parse", "--is-shallow-repository") == "true"
    if known.is_shallow != is_shallow:
        known = DatedHistory()
    elif head == known.head:
        return known
    days, commits = {}, head
    if known.head and _only_adds_commits(repository, known.head, head):
        days, commits = dict(known.days), f"{known.head}..{head}"
    words = (commits, "--", ":(icase)*.md")
    config = (*_OFFLINE, f"log.showRoot={not is_shallow}")
    try:
        output = repository.run(*_LOG, *_CHANGES, "-M", *words, config=config)
    except GitError:
        output = repository.run(*_LOG, *_CHANGES, "-M100%", *words, config=config)
    fields, day = iter(output.decode(errors="replace").split("\0")), ""
    for field in map(str.strip, fields):
        if field == "A":
            days.setdefault(date_key(next(fields)), day)
        elif field == "D":
            days.pop(date_key(next(fields)), None)
        elif field.startswith("R"):
            added = days.pop(date_key(next(fields)), "")
            days[date_key(next(fields))] = added
        else:
            day = field
    return DatedHistory(head, days, is_shallow)


def _only_adds_commits(repository: Repository, old: str, new: str) -> bool:
    """Whether reading on from `old` gives what reading everything would: no merge, no rewrite."""
    lines = repository.text("rev-list", "--parents", f"{old}..{new}", ok=128).splitlines()
    return bool(lines) and lines[-1].endswith(old) and all(line.count(" ") == 1 for line in lines)
