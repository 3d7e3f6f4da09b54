"""When a note was written, by its name, its properties or its text."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from indexers.base.patterns import lazy_pattern
from indexers.vault.body import Block
from indexers.vault.date_words import is_weekday, month_number
from indexers.vault.labelled import LabelledValue
from indexers.vault.names import name_key, name_keys
from indexers.vault.note import DateOrder, Placement
from indexers.vault.paths import stem
from indexers.vault.properties import lookup, texts
from indexers.vault.words import split_words

_DATE_LABELS = name_keys("date data fecha datum dato päivämäärä dátum дата 日期 日付 날짜 decided")
_CREATED_LABELS = name_keys(
    "created created-at created-on created-date date-created creation-date creation-time "
    "criado criado-em creado erstellt créé создано 创建时间 作成日"
)
_PUBLISHED_LABELS = name_keys("published publish-date pubdate")

_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_NAME = r"(?P<name>[^\W\d_]{3,14})"
_GAP = r"[-_,./ ]{1,3}(?:(?:of|de|del) )?"
_HAS_YEAR = lazy_pattern(_YEAR)
_FORMS = [
    lazy_pattern(rf"(?<![\dA-Za-z])(?<!\d\.){form}(?!\d|\.\d)", re.IGNORECASE)
    for form in (
        # `2024.1.5` is a version, so dots need two digits.
        rf"{_YEAR}(?:[-/_ ]|\. |\.(?=\d\d\.\d\d))(?P<month>\d\d?)(?:[-/_ ]|\. ?)(?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:T?\d{{4}}(?:\d\d)?Z?)?(?![a-z])",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号일]?",
        rf"(?P<day>\d\d?)(?P<separator>[-/_.]) ?(?P<month>\d\d?)(?P=separator) ?{_YEAR}",
        rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}(?:\d\d[-_ ])?{_NAME}{_GAP}{_DAY}",
    )
]
_ISO_START = lazy_pattern(r"\d{4}-\d\d-\d\d")
_YEAR_FOLDER = lazy_pattern(r"(?:^|/)(\d{4}(?:[-_ ]\d\d)?/.*)")
_TIME = lazy_pattern(r"T?\d\d?:\d\d\S*(?: [AaPp][Mm])?")
_TIMESTAMP = lazy_pattern(r"1[0-9]{9}(?:[0-9]{3})?")


class WrittenDate(NamedTuple):
    day: str  # ISO; empty if it is ambiguous
    text: str  # as it was written
    rest: str  # the text around it


class NoteDate(NamedTuple):
    day: str = ""
    is_name: bool = False  # the note's name is this day and nothing else
    ambiguous: str = ""  # a date, as written, whose day and month cannot be told apart


def note_date(
    path: str,
    placement: Placement,
    properties: dict[str, Any],
    values: list[LabelledValue],
    blocks: list[Block],
    language: str,
) -> NoteDate:
    """Finds a note's date. A daily note's name wins: it is often created the evening before."""
    if placement.day:
        return NoteDate(placement.day, True)
    # Of the languages that we know, only English is written with the month first.
    order = placement.date_order or ("" if language in ("", "english", "cjk") else "day first")
    named = find_date(stem(path), order) or _in_folders(path)
    is_name = named is not None and _is_empty_or_weekday(named.rest)
    if named and named.day and is_name:
        return NoteDate(named.day, True)
    found = list(filter(None, _candidates(named, properties, values, blocks, order)))
    if day := next((date.day for date in found if date.day), ""):
        return NoteDate(day, is_name)
    return NoteDate("", is_name, found[0].text if found else "")


def find_date(text: str, order: DateOrder = "") -> WrittenDate | None:
    """The first whole date in a short text. `order` says how to read `03/04/2026`."""
    text = text[:200].replace("\u00a0", " ").replace("\u202f", " ")
    if iso := _ISO_START.match(text):
        with suppress(ValueError):
            return WrittenDate(str(datetime.date.fromisoformat(iso[0])), iso[0], text[10:])
    for form in _FORMS if _HAS_YEAR.search(text) else ():
        for match in form.finditer(text):
            with suppress(ValueError):  # no such day or month
                rest = f"{text[: match.start()]} {text[match.end() :]}"
                return WrittenDate(_day(match.groupdict(), order), match[0], rest)
    return None


def _is_empty_or_weekday(text: str) -> bool:
    """The Portuguese `terça-feira` is two words."""
    return all(is_weekday(word) or word == "feira" for word in split_words(text))


def _day(parts: dict[str, str], order: DateOrder) -> str:
    month = month_number(parts["name"]) if "name" in parts else int(parts["month"])
    day = int(parts["day"])
    if separator := parts.get("separator"):
        # Dates with dots are written day first everywhere.
        is_ambiguous = day != month and 0 < min(day, month) <= max(day, month) <= 12
        if is_ambiguous and not order and separator != ".":
            return ""
        if month > 12 or (is_ambiguous and order == "month first"):
            day, month = month, day
    return str(datetime.date(int(parts["year"]), month, day))


def _timestamp(text: str) -> WrittenDate | None:
    """Seconds or milliseconds since 1970, as Dendron and exports from other programs write."""
    if not _TIMESTAMP.fullmatch(text):
        return None
    moment = datetime.datetime.fromtimestamp(int(text[:10]), datetime.UTC)
    return WrittenDate(str(moment.date()), text, "")


def _in_folders(path: str) -> WrittenDate | None:
    """Reads `2024/05/09.md`, `2024/05-May/09 Thursday.md` or `2024-05-09/Standup.md`."""
    folder, _, _ = path.rpartition("/")
    if not _HAS_YEAR.search(folder):
        return None
    below = _YEAR_FOLDER.search(f"{folder}/{stem(path)}")
    if below and (found := find_date(below[1])):
        # `2024/05/10 tips.md` could be either, so words after the day must be in a file below.
        has_words = not _is_empty_or_weekday(found.rest)
        return None if has_words and "/" not in found.rest else found
    found = find_date(folder.rpartition("/")[2])
    is_day = found and not split_words(found.rest)  # and not `Export 2024-05-09`
    return found._replace(rest=stem(path)) if found and is_day else None


def _candidates(
    named: WrittenDate | None,
    properties: dict[str, Any],
    values: list[LabelledValue],
    blocks: list[Block],
    order: DateOrder,
) -> Iterator[WrittenDate | None]:
    """Yields the dates that a note states, the most reliable first."""
    metadata = lookup(properties, "metadata")
    stated = [*properties.items(), *(metadata.items() if isinstance(metadata, dict) else ())]
    labelled = [(name_key(key), value) for key, value in stated]

    def in_properties(labels: frozenset[str]) -> Iterator[WrittenDate | None]:
        values = texts([value for key, value in labelled if key in labels])
        return (find_date(text, order) or _timestamp(text) for text in values)

    def in_text(labels: frozenset[str]) -> Iterator[WrittenDate | None]:
        # A section called Date may also be about dates, with examples.
        return (
            (_only_date if found.is_section else find_date)(found.value, order)
            for found in values
            if found.label in labels
        )

    yield from in_properties(_DATE_LABELS)
    yield named
    yield from in_text(_DATE_LABELS)
    yield from in_properties(_CREATED_LABELS)
    yield from in_text(_CREATED_LABELS)
    yield from in_properties(_PUBLISHED_LABELS)
    if blocks and blocks[0].kind == "heading":
        yield find_date(blocks[0].text, order)
    opening = next((block for block in blocks[:2] if block.kind == "paragraph"), None)
    if opening and not opening.targets:  # a link to a day is not the note's own date
        yield _only_date(opening.text[:60].partition("\n")[0], order)


def _only_date(text: str, order: DateOrder) -> WrittenDate | None:
    """A date that stands alone, or with a weekday or a time."""
    found = find_date(text, order)
    return found if found and _is_empty_or_weekday(_TIME.sub("", found.rest)) else None
