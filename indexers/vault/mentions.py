"""What a note or one of its lines says that could name a project."""

import re
from collections import defaultdict
from collections.abc import Iterable

from indexers.vault.body import Block
from indexers.vault.note import Link
from indexers.vault.paths import stem
from indexers.vault.syntax.tags import TAG_NAME

_TAG = re.compile(rf"(?<!\S)#(?:{TAG_NAME})")
_FIELD = re.compile(r"\bproject::? *([^\n\])#,;]{1,60})", re.IGNORECASE)
_PREFIX = re.compile(
    r"(?:\[.\] )?(?:\d\d?:\d\d )?(?:\[([^\]]{2,40})\]|([^:\n]{2,40}?)(?::| [-–—])) "
)


class Mentions:
    """The tags (with `#`), link targets, `project::` fields and `Name:` prefixes in a note."""

    def __init__(self, links: Iterable[Link]) -> None:
        self._links: dict[int, list[str]] = defaultdict(list)
        for link in links:
            self._links[link.line].append(stem(link.target))

    def of(self, blocks: list[Block]) -> tuple[str, ...]:
        found: list[str] = []
        if prefix := _PREFIX.match(blocks[0].text):
            found.append(prefix[1] or prefix[2])
        for block in blocks:
            if block.kind != "code":
                found += map(str.strip, _FIELD.findall(block.text))
                found += (match[0] for match in _TAG.finditer(block.text))
                for line in range(block.line, block.line + block.text.count("\n") + 1):
                    found += self._links.get(line, ())
        return tuple(dict.fromkeys(filter(None, found)))[:20]

    def of_heading(self, heading: Block) -> tuple[str, ...]:
        """`## Atlas` in a daily note names the project of the bullets below it."""
        return (*self.of([heading]), heading.text[:60])
