"""Reading a note, a section or some lines."""

import re
from itertools import groupby
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.sections import find_section
from daemon.features.notes.versions import version
from daemon.runtime.runtime import Runtime
from indexers.base.errors import NotewatchError
from indexers.base.paths import vault_path
from indexers.index.view import VaultView
from indexers.privacy.file_text import FileText
from indexers.vault.note import Note
from indexers.vault.paths import is_note_path

NoteName = Annotated[str, Meta(max_length=4096, description="Its path, or its name.")]
Heading = Annotated[
    str, Meta(max_length=4096, description="A heading. Parent#Child for one below another.")
]
NoteVersion = Annotated[
    str, Meta(description="As `read` gave it. If the note has changed since, nothing is done.")
]

_RANGE = re.compile(r"\s*(\d{0,9})\s*([-:,–]?)\s*(\d{0,9})\s*")


class ReadParams(Params, kw_only=True):
    note: NoteName
    section: Heading = ""
    lines: Annotated[str | int, Meta(description="Such as 10-40, or 200- for the rest.")] = ""
    max_bytes: Annotated[int, Meta(ge=100)] | None = None  # of the text as JSON


class NoteText(Struct, omit_defaults=True):
    path: str
    version: str
    first_line: int
    last_line: int
    total_lines: int
    text: str
    warnings: list[str]
    status: str = ""


@operation("read", USER_AND_CLAUDE)
def read(params: ReadParams, view: VaultView, editor: NoteEditor, runtime: Runtime) -> NoteText:
    try:
        note, section = editor.find_part(params.note, params.section)
    except NotewatchError:
        from indexers.memory_index.reading import read_memory_index

        name = params.note.strip().removeprefix("./")
        path = (vault_path(str(view.root), name) if name.startswith("/") else None) or name
        path = path if is_note_path(path) else f"{path}.md"
        if index := read_memory_index(view, runtime.settings.memory_index.folder, path):
            return _part(path, index, params.section, params)
        raise
    file = (
        view.read(note)
        if is_note_path(note.path)
        else FileText(_attachment_markdown(note), note.digest)
    )
    result = _part(note.path, file, section, params)
    result.status = note.status
    if note.superseded_by:
        result.warnings.insert(0, f"It is superseded by {note.superseded_by}.")
    elif note.is_retired:
        result.warnings.insert(0, f"It is {note.status}.")
    return result


def _part(path: str, file: FileText, section: str, params: ReadParams) -> NoteText:
    total = file.total_lines
    start, end = 0, total
    if section and params.lines != "":
        raise NotewatchError("Ask for a section or for lines, not both.")
    if section:
        found = find_section(file.outline, section)
        start, end = found.start, found.end
    elif params.lines != "":
        start, end = _range(str(params.lines), total)
    lines = file.lines(start, end, params.max_bytes)
    shown = _lines_that_fit(lines, params.max_bytes) if params.max_bytes else lines
    last = start + len(shown)
    warnings = []
    if shown and shown[-1] != lines[len(shown) - 1]:
        warnings.append(f"Line {last} is too long to show whole.")
    if last < end:
        warnings.append(f"There is more: read lines {last + 1}-{end}.")
    return NoteText(path, version(file.digest), start + 1, last, total, "".join(shown), warnings)


def _attachment_markdown(attachment: Note) -> str:
    """Returns an attachment's indexed text as Markdown, in which a PDF's pages are sections."""
    parts = []
    for headings, chunks in groupby(attachment.chunks, lambda chunk: chunk.headings):
        parts += [f"# {headings[-1]}"] if headings else []
        parts += [chunk.text for chunk in chunks]
    return "\n\n".join(parts) + "\n"


def _range(typed: str, total: int) -> tuple[int, int]:
    if not (match := _RANGE.fullmatch(typed)) or not (match[1] or match[3]):
        raise NotewatchError(f"{typed[:40]!r} is not a range of lines. Write 10-40, 10- or 10.")
    first = int(match[1] or 1)
    last = int(match[3] or (max(first, total) if match[2] else first))
    if not 1 <= first <= min(last, max(total, 1)):
        raise NotewatchError(f"There are no lines {typed}. The note has lines 1-{total}.")
    return first - 1, min(last, total)


def _lines_that_fit(lines: list[str], max_bytes: int) -> list[str]:
    """Returns as many whole lines as fit, or else the start of the first."""
    left = max_bytes
    for number, line in enumerate(lines):
        left -= len(msgspec.json.encode(line)) - 2
        if left < 0:
            return lines[:number] or [line[: max_bytes // 6]]  # JSON takes up to 6 a character
    return lines
