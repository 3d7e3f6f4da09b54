"""The results of a run of UI tests."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from indexers.privacy.masking import mask_secrets

MESSAGE_CHARS = 300


class CaseResult(Struct, frozen=True):
    name: str  # of the suite and the test
    status: Literal["passed", "failed", "skipped"]
    step: str = ""  # the keywords that led to a failure, without their arguments
    where: str = ""  # the file and line of that step
    message: str = ""


class SuiteRun(Struct):
    project: str
    started: str  # local time, to the minute
    seconds: float
    outcomes: list[CaseResult]
    errors: list[str]  # about the run, not one test: a bad import, the time limit
    stopped: bool = False  # before its end
    logs: str = ""  # a folder, or an address in object storage

    def with_status(self, status: str) -> list[CaseResult]:
        return [outcome for outcome in self.outcomes if outcome.status == status]

    def counts(self) -> str:
        total = Counter(outcome.status for outcome in self.outcomes)
        counts = f"{total['passed']} passed, {total['failed']} failed"
        return f"{counts}, {total['skipped']} skipped" if total["skipped"] else counts


def shorten(text: str, limit: int = MESSAGE_CHARS) -> str:
    """Returns one masked line. The end is kept, because assertions put the expected value last."""
    line = " ".join(mask_secrets(text).split())
    tail = limit // 3
    return line if len(line) <= limit else f"{line[: limit - tail - 1]}…{line[-tail:]}"
