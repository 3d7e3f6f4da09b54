"""A note's YAML header, read as people type it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from indexers.vault.broken_headers import (
    BROKEN_HEADER,
    has_valid_delimiters,
    is_private_in_broken_header,
)
from indexers.vault.header_entries import Entry, split_entries
from indexers.vault.paths import fold

MAX_HEADER_CHARS = 1_000_000

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]{0,14}[1-9]|\.0)?")
_WORDS: dict[str, Any] = {"": None, "~": None, "null": None, "true": True, "false": False}
_NO = {"", "false", "no", "n", "off", "0", "none", "null", "~", "não", "nao", "non", "nein"}
_ANCHOR = re.compile(r"(?<!\w)&[\w-]")
_KEY_LINE = re.compile(r"[^\s:#][^\n:]{0,80}:(?:\s|$)")
_PRIVATE_ANYWHERE = re.compile(
    r"""^[^#\n]{0,200}?private(?:["']?[ \t]*[:=]+|.{0,3}?(?=true\b))\s*[-\["' ]*(\w*)""",
    re.I | re.M,
)
_PRIVATE_LINE = re.compile(
    r"""^[ \t{]*["']?private["']?[ \t]*[:=]+\s*[-\["' ]*(\w*)""", re.I | re.M
)


@dataclass
class Header:
    properties: dict[str, Any]
    body: str
    body_line: int = 1
    private: bool = False
    problem: str = ""


def _sequence(items: list[Any], in_brackets: bool) -> Any:
    # To YAML, an unquoted [[link]] is a list in a list.
    if in_brackets and len(items) == 1 and isinstance(items[0], list):
        return f"[[{', '.join(texts(items[0]))}]]"
    return [item for item in items if item is not None]


def _mapping(items: list[Any]) -> Any:
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if isinstance(key, dict | list):
            return None  # a template's {{placeholder}}
        key = fold(as_text(key)).strip()
        if not (key == "private" and is_yes(mapping.get(key))):
            mapping[key] = value
    return mapping


def scalar(text: str) -> Any:
    """A number or a boolean, only where writing it back would give the same text."""
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    return _WORDS.get(text.lower(), text)


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def texts(value: Any) -> Iterator[str]:
    """Every scalar in a property's value, as text."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)
    elif value is not None and (text := as_text(value).strip()):
        yield text


def lookup(properties: dict[str, Any], key: str) -> Any:
    """A property, by a dotted key if nested. Claude Code keeps its own under `metadata`."""
    if properties.get(key) is not None:
        return properties[key]
    first, _, rest = key.partition(".")
    nested = properties.get(first if rest else "metadata")
    return lookup(nested, rest or key) if isinstance(nested, dict) else None


def is_yes(value: Any) -> bool:
    """True for anything but a clear no, so that a doubtful `private` keeps a note private."""
    return any(text.lower() not in _NO for text in texts(value))


def count_private_lines(text: str) -> int:
    """Counts the lines that say `private`. A broken note stays private until the count drops."""
    return sum(is_yes(match[1]) for match in _PRIVATE_ANYWHERE.finditer(text))


def read_header(text: str) -> Header:
    header = _read_header(text)
    if not header.private and is_private_in_broken_header(header.body):
        header.private, header.problem = True, BROKEN_HEADER
    elif header.private and not header.problem and not has_valid_delimiters(text):
        header.problem = BROKEN_HEADER
    return header


def _read_header(text: str) -> Header:
    from yaml import YAMLError

    from indexers.vault.header_yaml import HANDLER, MAX_DEPTH, MAX_VALUES, LimitError

    start = text.lstrip()
    if not HANDLER.detect(start):
        return Header({}, text)
    try:
        source, body = HANDLER.split(start)
    except ValueError:
        if not _KEY_LINE.match(start.partition("\n")[2].lstrip()):
            return Header({}, text, private=_says_private(start))  # a horizontal rule
        return _broken(text, start, "The properties have no closing `---`.")
    body_line = text.count("\n", 0, len(text) - len(body)) + 1
    try:
        if len(source) > MAX_HEADER_CHARS:
            raise LimitError
        properties = _load(source)
    except LimitError:
        problem = f"The properties exceed {MAX_VALUES:,} values, {MAX_DEPTH} levels or 1 MB."
        return Header({}, body, body_line, _says_private(source), problem)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 1}" if mark else ""
        header = _broken(text, source, f"The properties are not valid YAML{where}.")
        entries, is_complete = split_entries(source)
        header.properties = _mapping([part for e in entries for part in (e.key, _read_alone(e))])
        header.private |= is_yes(lookup(header.properties, "private"))
        if is_complete and "::" not in source:  # else the body keeps stray lines and inline fields
            header.body, header.body_line = body, body_line
        return header
    if not isinstance(properties, dict):
        return _broken(text, source, "The properties are not `name: value` lines.")
    private = is_yes(lookup(properties, "private")) or (
        "private" not in properties and _says_private(source)
    )
    return Header(properties, body, body_line, private)


def _load(source: str) -> Any:
    """Unlike YAML's own rules, this keeps `01234` and `no` as text."""
    from indexers.vault.header_yaml import HANDLER, HeaderLoader

    loader = partial(HeaderLoader, scalar=scalar, sequence=_sequence, mapping=_mapping)
    return HANDLER.load(source, Loader=loader)


def _read_alone(entry: Entry) -> Any:
    """Reads one entry of an invalid header. A value such as `Rule: never deploy` stays text."""
    from yaml import YAMLError

    if not _ANCHOR.search(entry.value):  # each entry could expand to the limit of a whole header
        with suppress(YAMLError):
            if isinstance(read := _load(f"key: {entry.value}"), dict):
                return read["key"]
    return entry.literal()


def _broken(text: str, source: str, problem: str) -> Header:
    """Treats the whole file as the body: the header may really be prose between two rules."""
    return Header({}, text, 1, _says_private(source), problem)


def _says_private(source: str) -> bool:
    return any(is_yes(match[1]) for match in _PRIVATE_LINE.finditer(source))
