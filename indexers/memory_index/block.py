"""The marked block in a file that is otherwise the user's."""

import re

from indexers.base.errors import NotewatchError
from indexers.vault.generated import END, START

# Each mark starts a line. That is checked after its first character, to which `re` can skip.
_START = re.compile(rb"<(?:(?<![^\n]<)|(?<=\xef\xbb\xbf<))!-- notewatch:start\b[^\r\n]*?-->")
_END = re.compile(rb"<(?<![^\n]<)!-- notewatch:end -->")


def split(data: bytes) -> tuple[bytes, bytes] | None:
    """Returns the bytes before and after the block, or None if there is no block."""
    if b"\0" in data:
        raise NotewatchError("It is not UTF-8 text, so it is left alone. Save it as UTF-8.")
    starts, ends = list(_START.finditer(data)), list(_END.finditer(data))
    if not starts and not ends:
        return None
    if len(starts) != 1 or len(ends) != 1 or ends[0].start() < starts[0].start():
        raise NotewatchError(
            "Its notewatch:start and notewatch:end lines do not pair up, so it is left alone. "
            "Keep one pair, or none."
        )
    return data[: starts[0].start()], data[ends[0].end() :]


def partition(data: bytes) -> tuple[bytes, bytes, bytes]:
    """Returns the bytes before the block, the block and the rest, as `bytes.partition` does."""
    before, after = split(data) or (data, b"")
    return before, data[len(before) : len(data) - len(after)], after


def is_filled(data: bytes) -> bool:
    """Whether the block has any entries. The committed copy has only its comments."""
    return not all(line.startswith(b"<!--") for line in partition(data)[1].splitlines())


def outside(data: bytes) -> bytes:
    """Returns the user's own text."""
    return b"".join(split(data) or (data,))


def without_block(data: bytes) -> bytes:
    """Removes the block, and the blank line that `with_block` put before it."""
    if not (parts := split(data)):
        return data
    before, after = parts
    if after.strip():
        return before + after.removeprefix(b"\r").removeprefix(b"\n")
    return re.sub(rb"(?<=\n)\r?\n\Z", b"", before)


def with_block(data: bytes, lines: list[str]) -> bytes:
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    gap = b"" if not data else newline if data.endswith(b"\n") else newline * 2
    before, after = split(data) or (data + gap, newline)
    return before + newline.join(line.encode() for line in (START, *lines, END)) + after
