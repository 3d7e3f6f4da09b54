"""Finding a section of a note by its heading."""

from itertools import pairwise
from typing import NamedTuple

from indexers.base.errors import NotewatchError
from indexers.vault.body import read_body
from indexers.vault.paths import fold
from indexers.vault.properties import read_header
from indexers.vault.syntax import SYNTAX

_MAX_LISTED = 30


class Section(NamedTuple):
    """Lines count from 0. A section includes the deeper ones below it."""

    trail: tuple[str, ...]  # its heading as written, after those above it
    level: int
    start: int
    body: int
    end: int


def sections(text: str) -> list[Section]:
    from indexers.vault.syntax.parser import PARSER

    header = read_header(text)
    tokens = PARSER.block.parse(header.body, PARSER, {}, []) or []
    offset, total = header.body_line - 1, content_lines(text)
    found: list[Section] = []
    unclosed: list[tuple[str, int]] = []  # each one's level, and its place in `found`
    # On a Kanban board, the rule above a heading is what makes that lane the archive.
    is_board = "kanban-plugin" in header.properties
    rules = {
        number: token.map[0] + offset
        for number, token in enumerate(tokens if is_board else (), 1)
        if token.type == "hr" and token.map
    }
    for number, (token, inline) in enumerate(pairwise(tokens)):
        if token.type != "heading_open" or token.level or not token.map:  # not in a quote or list
            continue
        start, body = (line + offset for line in token.map)
        if start >= total:
            break
        while unclosed and unclosed[-1][0] >= token.tag:
            _, position = unclosed.pop()
            found[position] = found[position]._replace(end=rules.get(number, start))
        above = found[unclosed[-1][1]].trail if unclosed else ()
        unclosed.append((token.tag, len(found)))
        found.append(Section((*above, inline.content), int(token.tag[1]), start, body, total))
    return found


def content_lines(text: str) -> int:
    """How many lines come before a closing `%%` block, in which plugins keep their settings."""
    rest = text.rstrip()
    opening = rest.rfind("%%", 0, -2) if rest.endswith("%%") else -1
    if opening > 0 and text[opening - 1] == "\n":
        return text.count("\n", 0, opening)
    return text.count("\n") + (not text.endswith("\n"))


def find_section(text: str, name: str) -> Section:
    """Finds a section by its heading, as written or as shown.

    `Setup#Linux` and `## Linux` narrow the choice.
    """
    every = sections(text)
    whole = name.strip().lstrip("#").strip()
    found = [section for section in every if _matches(section.trail[-1], whole)]
    if not found and "#" in whole:
        found = [section for section in every if _matches_trail(section.trail, whole.split("#"))]
    marks = name.strip().partition(" ")[0]
    found = [section for section in found if marks == "#" * section.level] or found
    if len(found) == 1:
        return found[0]
    if found:
        places = ", ".join(
            f"{'#'.join(s.trail)!r} at line {s.start + 1}" for s in found[:_MAX_LISTED]
        )
        raise NotewatchError(f"{name!r} could be several sections: {places}.")
    headings = ", ".join(repr(section.trail[-1]) for section in every[:_MAX_LISTED]) or "none"
    raise NotewatchError(f"There is no section {name!r}. The headings are: {headings}.")


def _matches(heading: str, name: str) -> bool:
    blocks = read_body(f"# {heading}").blocks if SYNTAX.search(heading) else []
    return _key(name) in map(_key, (heading, *(block.text for block in blocks)))


def _matches_trail(trail: tuple[str, ...], names: list[str]) -> bool:
    above = iter(trail[:-1])
    return _matches(trail[-1], names[-1]) and all(
        any(_matches(heading, name) for heading in above) for name in names[:-1]
    )


def _key(heading: str) -> str:
    return " ".join(fold(heading).split())
