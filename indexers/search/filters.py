"""Narrowing a search to some of the notes."""

import datetime
import re
from collections.abc import Callable, Collection, Container
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from indexers.base.errors import NotewatchError
from indexers.vault.dates import find_date
from indexers.vault.note import Kind, Note
from indexers.vault.paths import fold, within, within_any
from indexers.vault.properties import lookup, texts

_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_SPAN = re.compile(r"(\d{1,4})([dwmy])")
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


ProjectMembers = Callable[[str], Container[str]]  # from a project's name to its notes' paths


class Filters(Struct, kw_only=True, forbid_unknown_fields=True):
    folder: Annotated[str | list[str], Meta(description="Only notes below this folder.")] = ""
    tag: Annotated[str | list[str], Meta(description="Only notes with all these tags.")] = ""
    type: Annotated[
        str, Meta(description="Only notes of this `type` or kind, such as decision.")
    ] = ""
    project: Annotated[
        str, Meta(description="Only this project's notes. Its repository's name works too.")
    ] = ""
    properties: Annotated[
        dict[str, str | int | float | bool],
        Meta(description="Only notes with these property values. An empty value means any."),
    ] = {}
    since: Annotated[
        str, Meta(description="From this date (2026-03-01), or this long ago (7d, 2w, 3m).")
    ] = ""
    until: Annotated[str, Meta(description="Up to and including this date.")] = ""

    def predicate(self, members: ProjectMembers) -> Callable[[Note], bool] | None:
        """The test that a note must pass, or None if all do."""
        tests: list[Callable[[Note], bool]] = []
        if folders := list(texts(self.folder)):
            tests.append(lambda note: within_any(note.path, folders))
        if tags := tag_names(self.tag):
            tests.append(lambda n: all(any(within(own, tag) for own in n.tags) for tag in tags))
        if self.project:
            paths = members(self.project)
            tests.append(lambda note: note.path in paths)
        if self.type:
            kind = _bare(self.type)
            has_type = _has("type", kind)
            tests.append(lambda note: has_type(note) or (note.kind == kind and kind != Kind.NOTE))
        for key, value in self.properties.items():
            tests.append(_has(fold(key), _bare(next(texts(value), ""))))
        if self.since or self.until:
            first, last = read_day(self.since or "0001-01-01"), read_day(self.until or "9999-12-31")
            tests.append(lambda note: first <= note.date <= last)
        return (lambda note: all(test(note) for test in tests)) if tests else None

    def warnings(self, notes: Collection[Note]) -> list[str]:
        """Names each folder and tag that none of these notes has, and that may be mistyped."""
        return [
            f"No indexed note is in the folder {folder!r}. Give its path from the top of the vault."
            for folder in texts(self.folder)
            if not any(within_any(note.path, [folder]) for note in notes)
        ] + [
            f"No indexed note has the tag {tag!r}."
            for tag in tag_names(self.tag)
            if not any(within(own, tag) for note in notes for own in note.tags)
        ]

    def key(self) -> str:
        """Equal for filters that pass the same notes today."""
        values = [getattr(self, name) for name in Filters.__struct_fields__]
        return repr([datetime.date.today(), values])


class OutsideFolder(Filters, kw_only=True):
    outside: str

    def predicate(self, members: ProjectMembers) -> Callable[[Note], bool]:
        return lambda note: not within_any(note.path, [self.outside])

    def key(self) -> str:
        return f"outside {self.outside}"


def tag_names(typed: object) -> list[str]:
    """Returns one tag or a list of them as notes store tags: folded, and without `#`."""
    return [fold(tag).lstrip("#") for tag in texts(typed)]


def _has(key: str, wanted: str) -> Callable[[Note], bool]:
    def test(note: Note) -> bool:
        values = texts(lookup(note.properties, key))
        return any(not wanted or _bare(value) == wanted for value in values)

    return test


def _bare(value: str) -> str:
    """`[[People/Ada|her]]` is the value Ada."""
    if value.startswith("[[") and value.endswith("]]"):
        value = value[2:-2].partition("|")[0].partition("#")[0].rpartition("/")[2]
    return fold(value.strip())


def read_day(text: str, ahead: bool = False) -> str:
    """The ISO day that a user typed. `7d` is a week ago, or with `ahead` a week from now."""
    today, typed = datetime.date.today(), text.strip().lower()
    with suppress(ValueError, OverflowError):
        if typed in _NEAR_DAYS:
            return str(today + datetime.timedelta(_NEAR_DAYS[typed]))
        if span := _SPAN.fullmatch(typed):
            days = datetime.timedelta(int(span[1]) * _DAYS[span[2]])
            return str(today + days if ahead else today - days)
        if (written := find_date(text)) and written.day and not written.rest.strip():
            return written.day
        return str(datetime.date.fromisoformat(text))
    raise NotewatchError(f"{text!r} is not a date. Write 2026-03-01, or 7d, 2w, 3m.")
