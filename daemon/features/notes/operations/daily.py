"""The daily note, where Obsidian would put it and from its template."""

import datetime
import posixpath
import re
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.notes import text_edits
from daemon.features.notes.editor import NoteEditor, check_inside
from daemon.features.notes.encoding import clean, rewrite
from daemon.features.notes.moment_format import format_moment
from daemon.features.notes.operations.read import Heading
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.base.files import WRITING, update_file
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.vault.note import Kind
from indexers.vault.obsidian import Conventions, DailySettings
from indexers.vault.paths import is_note_path, stem
from indexers.vault.text import decode, read_bytes

_VARIABLE = re.compile(r"\{\{\s*(title|date|time)\s*(?::([^{}\n]+))?\}\}", re.IGNORECASE)
_DATED_FOLDERS = re.compile(r"(?:^|/)\d{4}\b.*")  # `Daily/2026/03` holds only that month


class DailyParams(Params, kw_only=True):
    append: Annotated[
        str,
        Meta(max_length=1_000_000, description="Text for the end of the note, or of `section`."),
    ] = ""
    section: Heading = ""
    date: Annotated[str, Meta(description="Such as 2026-03-01. Default: today.")] = ""


class Daily(Struct):
    path: str
    created: bool
    warnings: list[str]


@operation("daily", USER_AND_CLAUDE)
def daily(params: DailyParams, view: VaultView, editor: NoteEditor, pipeline: Pipeline) -> Daily:
    when, settings = _moment(params.date), Conventions(view.root).daily_settings()
    folder = settings.folder or _usual_folder(view)
    path = _checked_path(f"{folder}/{format_moment(when, settings.format).strip()}.md")
    if not (view.root / path).exists():  # Obsidian may name months in another language
        day = str(when.date())
        path = min((n.path for n in view.notes() if n.placement.day == day), default=path)
    is_user, file = view.audience is Audience.USER, view.root / path
    append = partial(_append, clean(params.append), params.section)
    warnings: list[str] = []
    with WRITING:
        pipeline.check_present()
        pipeline.refresh_or_raise([path])
        if not (is_user or view.has_file(path) or (view.allows(path) and not file.exists())):
            raise NotewatchError("That daily note is held back from Claude.")
        if created := not file.exists():
            template = _template(view, pipeline, settings.template, warnings)
            editor.create_at(path, append(_fill(template, stem(path), when, settings)))
        elif params.append.strip() and (note := view.note(path)):
            editor.change(note, append)
        elif params.append.strip():  # the user's own note, which is held back
            editor.check_writable(path)
            update_file(file, lambda data: rewrite(data, append))
    return Daily(path, created, warnings + (editor.await_vectors(path) if view.note(path) else []))


def _usual_folder(view: VaultView) -> str:
    """Where the latest daily note is, in a vault that Obsidian has no settings for."""
    if any(view.root.glob(".*/app.json")) or (view.root / ".obsidian").exists():
        return ""
    days = (n for n in view.notes() if n.kind is Kind.DAILY and n.stem == n.date)
    latest = max(days, key=lambda note: (note.date, note.path), default=None)
    folder = posixpath.dirname(latest.path) if latest else ""
    return _DATED_FOLDERS.sub("", folder)


def _moment(date: str) -> datetime.datetime:
    now = datetime.datetime.now().astimezone()
    try:
        day = datetime.date.fromisoformat(date.strip()) if date else now.date()
    except ValueError:
        day = None
    if not day or not 1900 <= day.year < 3000:
        raise NotewatchError(f"{date[:40]!r} is not a date such as 2026-03-01.")
    return datetime.datetime.combine(day, now.timetz())


def _checked_path(path: str) -> str:
    """Refuses dot-folders and `..`: anyone who can write to the vault can edit its settings."""
    path = posixpath.normpath(path.lstrip("/"))
    if "\0" in path or any(part.startswith(".") for part in path.split("/")):
        raise NotewatchError("Obsidian's daily notes settings name a hidden or outside file.")
    return path


def _append(addition: str, section: str, text: str) -> str:
    return text_edits.append(text, addition, section) if addition.strip() else text


def _template(view: VaultView, pipeline: Pipeline, name: str, warnings: list[str]) -> str:
    if not name:
        return ""
    path = _checked_path(name if is_note_path(name) else f"{name}.md")
    if not (view.root / path).is_file():
        path = view.resolve(name, "") or path
    pipeline.refresh_or_raise([path])
    if view.audience is not Audience.USER and not view.has_file(path):
        # Going without it could lose a `private: true`, and the user would not notice.
        raise NotewatchError(
            "Only the user can create that note: its template is held back or missing."
        )
    if not (view.root / path).is_file():
        raise NotewatchError(f"The daily notes template, {path}, is missing.")
    check_inside(view.root, path)
    text = decode(read_bytes(view.root / path))
    if "<%" in text:
        warnings.append("The template has Templater commands, which only Obsidian can run.")
    return text


def _fill(template: str, title: str, when: datetime.datetime, settings: DailySettings) -> str:
    formats = {"date": settings.date_format, "time": settings.time_format}

    def value(variable: re.Match[str]) -> str:
        name = variable[1].lower()
        if name == "title":
            return title
        return format_moment(when, (variable[2] or formats[name]).strip())

    return _VARIABLE.sub(value, template)
