"""Comparing and taking apart paths within a vault. They are strings with `/` between names."""

import posixpath
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


def fold(name: str) -> str:
    """Names that Obsidian takes for the same fold to the same string."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", name).lower().replace("\u00a0", " ").replace("\u202f", " ")


def is_note_path(path: str) -> bool:
    return path[-3:].lower() == ".md"


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return unicodedata.normalize("NFC", name[:-3] if is_note_path(name) else name)


def is_dot_path(path: str) -> bool:
    """Whether it is a dot-file or is in a dot-folder. Obsidian ignores those."""
    return "/." in f"/{path}"


def folders_above(paths: Iterable[str]) -> set[str]:
    """Returns every folder that holds one of these paths, except the vault itself."""
    folders = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. The empty folder is the whole vault."""
    return not folder or path == folder or path.startswith(folder + "/")


def within_any(path: str, folders: list[str]) -> bool:
    """Like `within`, for folder names as people type them."""
    return within_folded(path, folded_paths(tuple(folders)))


def within_folded(path: str, folders: frozenset[str]) -> bool:
    if not folders:
        return False
    above = fold(path)
    while above and above not in folders:
        above = above.rpartition("/")[0]
    return above in folders


@lru_cache(maxsize=16)
def folded_paths(folders: tuple[str, ...]) -> frozenset[str]:
    """`./Notes/` is `notes`. Both `.` and `/` are the whole vault, which is the empty path."""
    paths = (posixpath.normpath(fold(folder)).strip("/") for folder in folders)
    return frozenset("" if path == "." else path for path in paths)
