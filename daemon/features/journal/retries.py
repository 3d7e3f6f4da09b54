"""Pairing a command that failed with the one that then worked."""

import re
from dataclasses import dataclass, field

from daemon.features.journal.steps import Step, StepKind

_MAX_CHARS = 200  # a longer one is a script
_KEPT = 20
_WRAPPING = re.compile(r"^(?:cd [^&;]+(?:&&|;) *)+| *2>&1")
_FILTER = re.compile(r" *(?:\| *(?:head|tail|grep|tee|cat|sed)\b|\|\||; *echo\b).*")
# When these fail, it only means "not found".
_LOOKUP = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|fd|which|type|test|\[|diff|echo|sed|awk|wc|pwd|stat|file|ps"
    r"|pgrep|lsof|sleep|tree|cd|git (?:status|diff|log|show|grep|branch|add|rev-parse))(?: |$)"
)


@dataclass
class Retry:
    failed: str
    worked: str = ""
    commands: list[str] = field(default_factory=list)  # run in between
    files: list[str] = field(default_factory=list)  # changed in between


class Retries:
    def __init__(self) -> None:
        self.solved: dict[str, Retry] = {}
        self.failing: dict[str, Retry] = {}

    def add(self, step: Step) -> None:
        if step.kind is StepKind.EDIT:
            for retry in self.failing.values():
                retry.files = [*dict.fromkeys((*retry.files, step.text))][-2:]
        elif (
            step.kind in (StepKind.COMMAND, StepKind.FAILED_COMMAND)
            and len(step.text) < 10 * _MAX_CHARS
        ):
            self._add_command(_WRAPPING.sub("", step.text.strip()), step.kind is StepKind.COMMAND)

    def _add_command(self, whole: str, has_worked: bool) -> None:
        command = _FILTER.sub("", whole)
        if not command or len(command) > _MAX_CHARS or "\n" in command or _LOOKUP.match(command):
            return
        alike = [failed for failed in self.failing if _is_retry(failed, command)]
        if not has_worked:
            if not alike:
                self.failing[command] = Retry(command)
                self.failing = dict([*self.failing.items()][-_KEPT:])
            return
        for retry in map(self.failing.pop, alike):
            if command == whole:  # after a pipe, the exit status is not the command's
                retry.worked = command
                self.solved[retry.failed] = retry
        for retry in self.failing.values():
            retry.commands = [command]


def _is_retry(failed: str, command: str) -> bool:
    """`uv run pytest -q` is a retry of `pytest`, but `make lint` is not one of `make test`."""
    first, second = (
        {word.rpartition("/")[2] for word in text.split() if not word.startswith("-")}
        for text in (failed, command)
    )
    shared = first & second
    return shared == first or 2 * len(shared) >= len(first | second)
