"""Facts that a note states in its text: `Status: accepted`, a table's row, a short section."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexers.vault.body import Block
from indexers.vault.names import name_key

FIRST_BLOCKS = 14
_LABELLED = re.compile(r"[|\s]*([^\W\d_][^:：|]{0,24}?)\s*(?:::?|：|\|)\s*([^|]+)[|\s]*")


class LabelledValue(NamedTuple):
    label: str  # a `name_key`
    value: str
    line: int
    is_section: bool = False


def labelled_values(blocks: list[Block]) -> list[LabelledValue]:
    """Returns the values near the top, where a note describes itself."""
    return list(_values(blocks[:FIRST_BLOCKS]))


def _values(blocks: list[Block]) -> Iterator[LabelledValue]:
    heading = ""
    for block in blocks:
        if block.kind == "paragraph" and block.text.startswith("|"):
            yield from _columns(block)
        if block.kind != "code":
            for line, text in enumerate(block.text[:2000].split("\n")[:12], block.line):
                if heading and block.kind != "heading":
                    yield LabelledValue(heading, text.strip(), line, True)
                if match := _LABELLED.fullmatch(text[:300]):
                    yield LabelledValue(name_key(match[1]), match[2].strip(), line)
        if block.kind == "heading":
            heading = name_key(block.text[:40])


def _columns(table: Block) -> Iterator[LabelledValue]:
    """A table of one row has its labels above the values."""
    rows = [line.split("|") for line in table.text[:2000].split("\n") if line.strip()]
    for label, value in zip(*rows, strict=False) if len(rows) == 2 else ():
        yield LabelledValue(name_key(label), value.strip(), table.line + 2)
