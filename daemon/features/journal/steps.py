"""A conversation as a series of steps: what was said and done, with no tool's output."""

import heapq
import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec import Struct

from daemon.features.journal.held_back import EDITING_TOOLS, HeldBackFiles, shows_only_names
from daemon.runtime.transcript import Message, ToolCall, Transcript
from indexers.base.hashing import digest
from indexers.base.patterns import lazy_pattern
from indexers.search.terms import terms
from indexers.vault.paths import fold, stem

_COMMITS = lazy_pattern(r"\bgit\b(?: +-[cC] +\S+)* +(?:commit|cherry-pick|revert)\b")
_COMMIT_LINE = lazy_pattern(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)", re.MULTILINE)
_COMMIT_MESSAGE = lazy_pattern(r""" -\w*m\s*(["'])(?:\$\(cat <<\S+\s+)?((?:(?!\1).)+)""")
_TASK_NUMBER = lazy_pattern(r"#(\w+)")
_WORD = lazy_pattern(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_COMMON_WORDS = """
    the and for with that this from have has had was were are not but you your its our can will
    would should could what when then than they them there here into about all any now also just
    text type file true please let use que com para uma por não dos das"""
_COMMON_TERMS = set(terms(_COMMON_WORDS, "english").split())


class StepKind(Enum):
    PROMPT = auto()  # the key is the same in a fork, which copies its messages
    REPLY = auto()
    EDIT = auto()  # the text is an absolute path
    COMMIT = auto()  # the key is its hash, if git printed one
    COMMAND = auto()
    FAILED_COMMAND = auto()
    NEW_TASK_LIST = auto()
    OPEN_TASK = auto()  # the key is the task's id
    CLOSE_TASK = auto()
    OTHER_TOOL = auto()
    OPEN_HELD_BACK = auto()  # the text is what Claude saw, and `read_steps` empties it
    GIVEN_HELD_BACK = auto()  # the same, for a passage that notewatch gave
    LIST_HELD_BACK = auto()  # the text has a path on each line, and `read_steps` gives none


class Step(Struct):
    kind: StepKind
    time: str
    text: str = ""
    key: str = ""


def read_steps(transcript: Transcript, held_back: HeldBackFiles) -> Iterator[Step]:
    """The journal and capture read a conversation through this alone. Its texts are not masked."""
    held_kinds = (StepKind.OPEN_HELD_BACK, StepKind.GIVEN_HELD_BACK, StepKind.LIST_HELD_BACK)
    delegated = [
        step
        for subagent in transcript.subagents()
        for step in _steps(subagent, held_back)
        if step.kind in (StepKind.EDIT, StepKind.COMMIT, *held_kinds)
    ]
    delegated.sort(key=lambda step: step.time)
    steps = heapq.merge(_steps(transcript, held_back), delegated, key=lambda step: step.time)
    return _without_held_back(_without_held_back_names(_without_given(steps)))


def exchanges(steps: Iterable[Step]) -> Iterator[list[Step]]:
    """Each prompt, with all that follows it until the next."""
    exchange: list[Step] = []
    for step in steps:
        if step.kind is StepKind.PROMPT and exchange:
            yield exchange
            exchange = []
        exchange.append(step)
    if exchange:
        yield exchange


def _without_given(steps: Iterable[Step]) -> Iterator[Step]:
    """Empties the later texts that share a word with a held-back passage which notewatch gave.

    The rest is kept, because most such passages come unasked and are never spoken of.
    """
    given: set[str] = set()
    unaffected = (StepKind.EDIT, StepKind.OPEN_HELD_BACK, StepKind.LIST_HELD_BACK)
    for step in steps:
        if is_passage := step.kind is StepKind.GIVEN_HELD_BACK:
            given |= _words(step.text)
        is_shared = given and step.kind not in unaffected and given & _words(step.text)
        yield Step(step.kind, step.time, "", step.key) if is_passage or is_shared else step


def _without_held_back_names(steps: Iterable[Step]) -> Iterator[Step]:
    """Empties the texts that name a held-back file which Claude saw only in a listing."""
    names: set[str] = set()
    for step in steps:
        if step.kind is StepKind.LIST_HELD_BACK:
            names.update(_spaced(stem(path)) for path in step.text.split("\n"))
            step = Step(StepKind.OTHER_TOOL, step.time)
        elif names and step.kind is not StepKind.OPEN_HELD_BACK:
            text = _spaced(step.text)
            if step.kind is not StepKind.EDIT and any(name in text for name in names):
                step = Step(step.kind, step.time, "", step.key)
        yield step


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold(text)))} "


def _without_held_back(steps: Iterable[Step]) -> Iterator[Step]:
    """Once Claude has seen a held-back file, anything said later may repeat or reword it.

    So the text of that exchange is left out, and of each later one that changes no file. In
    those that do, a text is left out if it shares a word with what was left out of the first.
    """
    seen: set[str] | None = None
    for exchange in exchanges(steps):
        opens_held_back = any(step.kind is StepKind.OPEN_HELD_BACK for step in exchange)
        if opens_held_back:
            said = (StepKind.OPEN_HELD_BACK, StepKind.PROMPT, StepKind.REPLY)
            seen = (seen or set()).union(*(_words(s.text) for s in exchange if s.kind in said))
        if seen is None:
            yield from exchange
            continue
        is_work = not opens_held_back and any(
            step.kind in (StepKind.EDIT, StepKind.COMMIT) for step in exchange
        )
        for step in exchange:
            is_kept = step.kind is StepKind.EDIT or (is_work and seen.isdisjoint(_words(step.text)))
            yield step if is_kept else Step(step.kind, step.time, "", step.key)


def _words(text: str) -> set[str]:
    found = set(terms(text, "english").split()) - _COMMON_TERMS
    return {word for word in found if len(word) > 2 or not word.isascii()}


def _steps(transcript: Transcript, held_back: HeldBackFiles) -> Iterator[Step]:
    for event in transcript.events():
        if isinstance(event, Message):
            key = event.id and f"{digest(f'{event.id} {event.time} {event.text}'.encode()):x}"
            kind = StepKind.PROMPT if event.role == "user" else StepKind.REPLY
            yield Step(kind, event.time, event.text, key)
            continue
        if passages := held_back.given_by(event):
            yield Step(StepKind.GIVEN_HELD_BACK, event.time, passages)
        if event.name == "Hook":
            continue
        if (paths := "\n".join(held_back.seen_by(event))) and shows_only_names(event):
            yield Step(StepKind.LIST_HELD_BACK, event.time, paths)
        elif paths:
            yield Step(StepKind.OPEN_HELD_BACK, event.time, f"{paths} {event.output()}")
        elif event.name not in ("Compact", "Shell"):
            yield from _tool_steps(event)


def _tool_steps(call: ToolCall) -> Iterator[Step]:
    time = call.time
    path = call.argument("file_path") or call.argument("notebook_path")
    if call.name == "Bash" and call.result is not None:
        yield from _command_steps(call)
    elif call.is_error:
        yield Step(StepKind.OTHER_TOOL, time)
    elif call.name in EDITING_TOOLS and path:
        yield Step(StepKind.EDIT, time, os.path.normpath(os.path.join(call.cwd, path)))
    elif call.name == "TaskCreate":
        number = _TASK_NUMBER.search(call.output())
        yield Step(
            StepKind.OPEN_TASK, time, call.argument("subject"), number[1] if number else time
        )
    elif call.name == "TaskUpdate" and call.argument("status") in ("completed", "deleted"):
        yield Step(StepKind.CLOSE_TASK, time, key=str(call.input.get("taskId")))
    elif call.name == "TodoWrite" and isinstance(todos := call.input.get("todos"), list):
        yield Step(StepKind.NEW_TASK_LIST, time)
        for position, todo in enumerate(todos):
            if isinstance(todo, dict) and todo.get("status") != "completed":
                yield Step(StepKind.OPEN_TASK, time, str(todo.get("content") or ""), str(position))
    else:
        yield Step(StepKind.OTHER_TOOL, time)


def _command_steps(call: ToolCall) -> Iterator[Step]:
    command = call.argument("command")
    if _COMMITS.search(command):
        output = call.output()
        commits = _COMMIT_LINE.findall(output)
        is_quiet = re.search(r"commit\b[^\n'\"]* -(?:-quiet|\w*q)", command) and not call.is_error
        if is_quiet and not commits and (message := _COMMIT_MESSAGE.search(command)):
            commits = [("", message[2])]
        yield from (Step(StepKind.COMMIT, call.time, subject, name) for name, subject in commits)
        yield Step(StepKind.OTHER_TOOL, call.time)
    elif call.input.get("run_in_background"):  # how it ends is not known
        yield Step(StepKind.OTHER_TOOL, call.time)
    elif not call.is_error:
        yield Step(StepKind.COMMAND, call.time, command)
    elif re.match(r"(?i)(?:Error: )?The user |.*permission|<tool_use_error>", call.output()[:200]):
        yield Step(StepKind.OTHER_TOOL, call.time)  # it was refused, and never ran
    else:
        yield Step(StepKind.FAILED_COMMAND, call.time, command)
