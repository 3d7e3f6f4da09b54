"""Turning a file in the vault into text."""

import logging
import os
import re
import stat
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from indexers.base.errors import NotewatchError

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file

MAX_NOTE_BYTES = 20_000_000

_SYMBOL_RUN = re.compile(r"[^\x00-\x7f\w]{200,}")


def read_bytes(path: Path) -> bytes:
    # Non-blocking, in case a FIFO took the file's place since the scan.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise NotewatchError("Not a regular file.")
        if status.st_size > MAX_NOTE_BYTES:
            raise NotewatchError(f"Larger than {MAX_NOTE_BYTES // 10**6} MB. Split or exclude it.")
        return file.read()


def sniff(data: bytes) -> "UnicodeDammit":
    from bs4 import UnicodeDammit  # a tenth of a start, which mostly reads only ASCII

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])


def decode(data: bytes) -> str:
    """The text, with every line ending as `\\n`."""
    text = data.decode() if data.isascii() else sniff(data).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def normalise(text: str) -> str:
    """Converts to NFC. Long runs of accents are dropped first: NFC sorts them in quadratic time."""
    if text.isascii():
        return text
    text = _SYMBOL_RUN.sub(lambda run: "".join(filter(_is_not_mark, run[0])), text)
    return unicodedata.normalize("NFC", text)


def _is_not_mark(character: str) -> bool:
    return unicodedata.category(character)[0] != "M"
