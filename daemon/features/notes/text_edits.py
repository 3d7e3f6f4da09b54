"""Appending to a note's text, and replacing a part of it."""

import re
import unicodedata

from daemon.features.notes.encoding import split_lines
from daemon.features.notes.sections import content_lines, find_section
from indexers.base.errors import NotewatchError
from indexers.vault.properties import read_header

_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]")


def append(text: str, addition: str, section: str = "") -> str:
    """Adds the text as a paragraph of its own, unless it continues a list or a table."""
    before, part, after = _split_at_section(text, section)
    if not section:
        lines, end = split_lines(text), content_lines(text)
        part, after = "".join(lines[:end]), "".join(lines[end:])
    addition = addition.strip("\n") + "\n"
    content, blank = _split_end(before + part)
    if not content:
        return text + addition
    last = content.rstrip("\n").rpartition("\n")[2]
    continues = (_ITEM.match(last) and _ITEM.match(addition)) or last[0] == addition[0] == "|"
    if not after and not continues and blank.endswith("\n"):
        return content + blank + addition
    gap = "" if continues else "\n"
    return with_final_newline(content) + gap + addition + _before_heading(blank, after) + after


def replace_passage(text: str, old: str, new: str, section: str = "") -> str:
    before, part, after = _split_at_section(text, section)
    # What a caller types is composed, but a Mac may have saved it otherwise.
    spellings = (old, *(unicodedata.normalize(form, old) for form in ("NFC", "NFD")))
    found = next((spelling for spelling in spellings if spelling in part), None)
    if not found:
        raise NotewatchError("The passage to replace is not there. Read the note, and copy it.")
    body = read_header(text).body
    if not section and found in body and part.find(found) != part.rfind(found):
        before, part = text[: -len(body)], body  # a description often repeats the first sentence
    if part.find(found) != part.rfind(found):
        raise NotewatchError(
            "The passage is there more than once. Give more of the text around it."
        )
    return before + part.replace(found, new) + after


def replace_section(text: str, section: str, new: str) -> str:
    """Replaces a section's body. The heading and the blank lines around the body stay."""
    before, part, after = _split_at_section(text, section)
    heading = before.rstrip("\n").rpartition("\n")[2]
    first, _, rest = new.strip("\n").partition("\n")
    new = (rest if first.strip() == heading.strip() else new).strip("\n")
    content, blank = _split_end(part)
    before = with_final_newline(before)
    if not new:
        return before + blank + after
    gap = content[: len(content) - len(content.lstrip("\n"))]
    return f"{before}{gap}{new}\n{_before_heading(blank, after)}{after}"


def with_final_newline(text: str) -> str:
    return text if text.endswith("\n") else f"{text}\n"


def _split_at_section(text: str, section: str) -> tuple[str, str, str]:
    """The text before a section's body, the body, and the rest."""
    if not section:
        return "", text, ""
    found, lines = find_section(text, section), split_lines(text)
    body, end = found.body, found.end
    return "".join(lines[:body]), "".join(lines[body:end]), "".join(lines[end:])


def _split_end(text: str) -> tuple[str, str]:
    """The text up to the end of its last line of content, and the blank lines after that."""
    if not text.strip():
        return "", text
    end = text.find("\n", len(text.rstrip())) + 1 or len(text)
    return text[:end], text[end:]


def _before_heading(blank: str, after: str) -> str:
    """Returns the blank lines to put before `after`. An underlined heading needs one."""
    if blank or not after or after.lstrip().startswith("#"):
        return blank
    return "\n"
