"""Comparing names that people spell in several ways."""

import re
import unicodedata
from functools import lru_cache

from indexers.vault.words import split_words

_ASCII_PUNCTUATION = bytes(c for c in range(128) if not chr(c).isalnum())
_ACCENTS = re.compile("[\u0300-\u036f]")
_ORDERING = re.compile(r"\A[\W\d_]+")


def name_words(name: str) -> list[str]:
    """The words of a name, in lower case and without accents."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", name)))
    return split_words(name.casefold().replace("++", "plusplus"))  # C++ is not C


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """`acme-api`, `Acme API` and `Açme_api` have one key."""
    if name.isascii() and "++" not in name:  # quick enough for every name in a large vault
        return name.encode().lower().translate(None, _ASCII_PUNCTUATION).decode()
    return "".join(name_words(name))


@lru_cache(maxsize=16_384)
def folder_key(name: str) -> str:
    """Also drops what only sorts a folder: `1. Projects` and `📁 Projects` are `projects`."""
    return name_key(_ORDERING.sub("", name) or name)


def name_keys(names: str) -> frozenset[str]:
    """The keys of names with spaces between them."""
    return frozenset(map(name_key, names.split()))
