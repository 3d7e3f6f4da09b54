"""Reading Claude Code's transcripts, one line at a time. Their format is not a published one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

import msgspec
from msgspec import Raw, Struct

MAX_LINE_BYTES = 32_000_000  # the most that Claude's API takes in one request
_ADDED = re.compile(
    r"<(ide_\w+|system-reminder|task-notification|notewatch-\w+|[\w-]+-hook|teammate-message"
    r"|(?:local-)?command-\w+|bash-\w+)\b.*?(?:</\1>|\Z)|^\[Request interrupted by user[^\]]*\]",
    re.DOTALL,
)
_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>.{0,300}?<command-args>([^<]+)", re.S)
_SELECTION = re.compile(r"<ide_selection>[^\n]{0,100}? from ([^\n]{1,1000}?):?\n")
_HALF_PAIR = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"system|summary|progress|tag|mode|permission-mode|queue-operation|last-prompt|pr-link"
    r"|tools-used|call-started|cost-state|atis-latch|(?:api-request|file-history|agent)[\w-]*"
)


class Message(Struct):
    """What the user typed or Claude wrote, without anything that a program added. Not masked."""

    role: Literal["user", "assistant"]
    text: str
    time: str  # ISO, in UTC
    id: str = ""


class ToolCall(Struct):
    """Other things that Claude is shown count as calls too.

    An attached file is a `Read`, a compaction's summary a `Compact`, and a hook's text a `Hook`.
    """

    name: str
    input: dict[str, Any]
    time: str
    cwd: str
    result: Raw | None = None  # None if the transcript has none
    is_error: bool = False

    def argument(self, name: str) -> str:
        value = self.input.get(name)
        return value if isinstance(value, str) else ""

    def output(self) -> str:
        """Decoded on demand, since it is most of a transcript and is seldom needed."""
        with suppress(ValueError, RecursionError):
            return "\n".join(strings(_decode(bytes(self.result or b'""'), _ANY)))
        return ""


class _Block(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    content: Raw = Raw(b'""')
    is_error: bool | None = False


class _Body(Struct):
    content: str | list[_Block] = ""
    model: str | None = ""


class _Attachment(Struct, rename="camel"):
    type: str = ""
    prompt: str | list[_Block] = ""
    command_mode: str = "prompt"
    is_meta: bool = False
    filename: str = ""
    content: Raw = Raw(b'""')

    @property
    def is_queued_prompt(self) -> bool:
        """Whether the user typed it while Claude was working."""
        return self.type == "queued_command" and self.command_mode == "prompt" and not self.is_meta


class _Line(Struct, rename="camel"):
    type: str
    uuid: str | None = ""
    timestamp: str | None = ""
    cwd: str | None = ""
    git_branch: str | None = ""
    message: _Body | None = None
    attachment: _Attachment | None = None
    custom_title: str = ""
    ai_title: str = ""
    is_meta: bool | None = False
    is_sidechain: bool | None = False
    is_compact_summary: bool | None = False
    is_api_error_message: bool | None = False


_LINE, _ANY = msgspec.json.Decoder(_Line), msgspec.json.Decoder()


class Transcript:
    """The attributes are filled in as `events` is read."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.folders: dict[str, None] = {}  # the working folders, in order
        self.branch = self.given_title = self.generated_title = ""
        self.skipped = 0  # lines that are broken, too long or of an unknown type
        self._calls: dict[str, ToolCall] = {}  # those that await their result
        self._cwd = self._time = self._id = ""

    def events(self) -> Iterator[Message | ToolCall]:
        """A tool call comes when its result does."""
        with open(self.file, "rb") as source:
            for line in self._lines(source):
                yield from self._events_in(line)
        yield from self._unanswered()

    def last_messages(self, tail_bytes: int) -> Iterator[Message]:
        """The latest first, back to a compaction. Only the end of the file is read."""
        with open(self.file, "rb") as source:
            source.seek(max(0, os.fstat(source.fileno()).st_size - tail_bytes))
            tail = source.read(tail_bytes)
        for data in reversed(tail.splitlines()):
            with suppress(ValueError, RecursionError):  # cut off, or half written
                if (line := _LINE.decode(data)).is_compact_summary:
                    return
                yield from (event for event in self._events_in(line) if isinstance(event, Message))

    def subagents(self) -> list["Transcript"]:
        folder = self.file.with_suffix("") / "subagents"
        return [Transcript(file) for file in sorted(folder.rglob("*.jsonl")) if file.is_file()]

    def _lines(self, source: BinaryIO) -> Iterator[_Line]:
        while data := source.readline(MAX_LINE_BYTES):
            try:
                yield _decode(data, _LINE)
            except (ValueError, RecursionError):
                if not data.isspace():
                    self.skipped += 1
                while data and not data.endswith(b"\n"):
                    data = source.readline(1 << 20)

    def _events_in(self, line: _Line) -> Iterator[Message | ToolCall]:
        self._time, self._cwd = line.timestamp or self._time, line.cwd or self._cwd
        self._id = line.uuid or ""
        self.branch = line.git_branch or self.branch
        if line.cwd and "\0" not in line.cwd:
            self.folders[line.cwd] = None
        is_aside = line.is_meta or line.is_sidechain or line.is_api_error_message
        if (attachment := line.attachment) is not None:
            if attachment.filename:
                yield self._call("Read", attachment.content, file_path=attachment.filename)
            elif attachment.type == "hook_additional_context":
                yield self._call("Hook", attachment.content)
            elif attachment.is_queued_prompt and not is_aside:
                yield from self._prompt(attachment.prompt)
        elif (body := line.message) is not None and line.type in ("user", "assistant"):
            if line.is_compact_summary:
                yield self._call("Compact", Raw(msgspec.json.encode(_text(body.content))))
            elif line.type == "user" and not is_aside:
                if _text(body.content) and not _has_results(body.content):
                    yield from self._unanswered()
                yield from self._prompt(body.content)
            elif not is_aside and body.model != "<synthetic>":
                text = without_additions(_text(body.content))
                if text:
                    yield Message("assistant", text, self._time)
            if isinstance(body.content, list):
                yield from self._finished_calls(body.content)
        elif line.custom_title or line.ai_title:
            self.given_title = line.custom_title or self.given_title
            self.generated_title = line.ai_title or self.generated_title
        elif not _BOOKKEEPING.fullmatch(line.type):
            self.skipped += 1

    def _prompt(self, content: str | list[_Block]) -> Iterator[Message | ToolCall]:
        whole = _text(content)
        command = _COMMAND.search(whole) if whole.startswith("<command-") else None
        if command and len(command[2].split()) > 1:  # a request, unlike `/model opus`
            text = f"{command[1]} {command[2]}"
        else:
            text = _typed(content)
        if text:
            yield Message("user", text, self._time, self._id)
        for path in _SELECTION.findall(whole):
            yield self._call("Read", Raw(msgspec.json.encode(whole)), file_path=path)
        if whole.startswith("<bash-"):  # a `!` command of the user's, or its output
            is_input = whole.startswith("<bash-input>")
            command_line = re.sub(r"</?bash-input>", "", whole) if is_input else ""
            yield self._call("Shell", Raw(msgspec.json.encode(whole)), command=command_line)

    def _finished_calls(self, blocks: list[_Block]) -> Iterator[ToolCall]:
        for block in blocks:
            if block.type == "tool_use":
                if unanswered := self._calls.pop(block.id, None):  # its id is used again
                    yield unanswered
                self._calls[block.id] = ToolCall(block.name, block.input, self._time, self._cwd)
            elif block.type == "tool_result" and (call := self._calls.pop(block.tool_use_id, None)):
                call.result, call.is_error = block.content, bool(block.is_error)
                yield call

    def _unanswered(self) -> Iterator[ToolCall]:
        calls, self._calls = self._calls, {}
        yield from calls.values()

    def _call(self, name: str, result: Raw, **arguments: str) -> ToolCall:
        return ToolCall(name, arguments, self._time, self._cwd, result)


def without_additions(text: str) -> str:
    """Removes what the editor, a hook or Claude Code adds to a message."""
    return _ADDED.sub("", text).strip()


def strings(value: object) -> Iterator[str]:
    """All the texts in decoded JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def _text(content: str | list[_Block]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text for block in content if block.type == "text")


def _has_results(content: str | list[_Block]) -> bool:
    return isinstance(content, list) and any(block.type == "tool_result" for block in content)


def _typed(content: str | list[_Block]) -> str:
    parts = [content] if isinstance(content, str) else [b.text for b in content if b.type == "text"]
    return "\n".join(filter(None, map(without_additions, parts)))


def _decode(data: bytes, decoder: "msgspec.json.Decoder[Any]") -> Any:
    try:
        return decoder.decode(data)
    except ValueError:
        # JavaScript writes half of an emoji where it cuts a text short, which is not valid here.
        text = data.decode("utf-8-sig", "replace")
        return decoder.decode(_HALF_PAIR.sub(lambda match: match[1] or "\ufffd", text))
