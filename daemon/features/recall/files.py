"""The notes about a source file: those that name it, its folder or its symbols."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from daemon.features.recall.candidates import Volunteered
from daemon.features.recall.scope import Owner, Scope
from indexers.index.view import VaultView
from indexers.vault.note import Chunk, Kind, Note
from indexers.vault.properties import lookup, texts

# How surely a mention means this file. The project's own notes need less than others.
_GLOB, _PATH, _NAME, _SYMBOL, _FOLDER = 9, 4, 3, 2, 1
_MAX_NOTES = 12  # a name in more notes than this points to none of them
_MAX_SYMBOLS, _READ_BYTES, _MAX_GLOBS, _MAX_FOLDERS = 30, 32_000, 100, 20
_DEFINITION = re.compile(
    rb"^[ \t]{0,4}(?:[a-z]+ ){0,3}(?:def|class|fn|func|fun|function|struct|enum|interface|trait"
    rb"|type|module) (?:\([^)\n]*\) |self\.)?(\w{6,60})|^(?:export )?(?:const )?(\w{6,60}) ?[:=]",
    re.MULTILINE,
)
_CODE_NAME = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]")  # unlike a word of prose
_NAME_START, _NAME_END = re.compile(r"(?<![\w.-])"), re.compile(r"(?![\w-])(?:/[\w.]|/|\.\w)?")
_BRACES = re.compile(r"\{([^{}]*)\}")


class FileMention(NamedTuple):
    strength: int
    note: Note
    chunk: Chunk


def notes_about(
    view: VaultView, scope: Scope, filters: Volunteered, path: str
) -> list[FileMention]:
    """`path` is relative to the top of the checkout. The surest come first."""
    found = {
        note.path: FileMention(_GLOB, note, note.chunks[0])
        for note in filter(None, map(view.note, scope.with_globs))
        if _globs(tuple(texts(lookup(note.properties, "paths")))).match_file(path)
        and scope.owner(note) is not Owner.ELSEWHERE
    }
    for name, strength in _names(scope, path):
        for note in view.lookup.with_phrase(name, _MAX_NOTES):
            for chunk in note.chunks:
                if name in chunk.text and (sure := _strength(chunk.text, name, strength, path)):
                    sure += _standing(view, scope, note, chunk)
                    if note.path not in found or sure > found[note.path].strength:
                        found[note.path] = FileMention(sure, note, chunk)
    sure_ones = (m for m in found.values() if m.strength >= _NAME and filters.passes(m.note))
    return sorted(sure_ones, key=lambda m: (m.strength, m.note.date), reverse=True)


def is_sure(mention: FileMention) -> bool:
    return mention.strength == _GLOB


def _names(scope: Scope, path: str) -> Iterator[tuple[str, int]]:
    file = PurePosixPath(path)
    if _has_namesakes(scope.top / path) and len(file.parts) > 1:
        yield f"{file.parent.name}/{file.name}", _NAME
    elif file.suffix or not file.name.islower():
        yield file.name, _NAME
    symbols = [file.name.partition(".")[0], *_definitions(f"{scope.top}/{path}")]
    for symbol in list(dict.fromkeys(filter(_CODE_NAME.search, symbols)))[:_MAX_SYMBOLS]:
        yield symbol, _SYMBOL
    for folder in list(file.parents)[:-1][:3]:
        yield "/".join(folder.parts[-2:]), _FOLDER


def _has_namesakes(file: Path) -> bool:
    """`main.tf` or `__init__.py` alone says nothing of which one is meant."""
    with suppress(OSError, ValueError), os.scandir(file.parent.parent) as entries:
        beside = (e.path for e in islice(entries, _MAX_FOLDERS) if e.name != file.parent.name)
        return any(os.path.exists(f"{folder}/{file.name}") for folder in beside)
    return False


def _strength(text: str, name: str, strength: int, path: str) -> int:
    """0 unless the text has the name whole, and any folders before it are the file's own."""
    best = 0
    for start, after in _mentions(text, name):
        before = re.split(r"[^\w./-]", text[max(0, start - 200) : start])[-1]
        written = f"/{before.lstrip('./')}{name}"
        if strength == _SYMBOL:
            best = max(best, 0 if before else strength)
        elif strength == _FOLDER:
            is_folder = after == "/" or (not after and written.count("/") > 1)
            if is_folder and f"{written}/" in f"/{path}":
                is_nearest = "/" in name and f"/{path}".rpartition("/")[0].endswith(written)
                best = max(best, _SYMBOL if is_nearest else strength)
        elif not after and (
            f"/{path}".endswith(written)
            or (before and "/" in path and written.endswith(f"/{path}"))
        ):
            best = max(best, _PATH if before else strength)
    return best


def _mentions(text: str, name: str) -> Iterator[tuple[int, str]]:
    """Where the name stands whole, and what joins it to a longer path. No pattern is compiled."""
    start = text.find(name)
    while start >= 0:
        if _NAME_START.match(text, start) and (end := _NAME_END.match(text, start + len(name))):
            yield start, end[0]
        start = text.find(name, start + 1)


def _standing(view: VaultView, scope: Scope, note: Note, chunk: Chunk) -> int:
    """What the note's owner and kind add to a mention."""
    owner = scope.owner(note, chunk)
    if owner is Owner.ELSEWHERE:
        return -_GLOB
    if owner is Owner.THIS_PROJECT:
        return 2 if note.kind is Kind.MEMORY else 1
    if note.has_entries or note.kind in (Kind.MEMORY, Kind.DECISION):
        return 1
    return -1 if scope.is_in_library(note) else 0


def _definitions(file: str) -> list[str]:
    with suppress(OSError, ValueError):
        if os.path.isfile(file):
            with open(file, "rb") as source:
                code = source.read(_READ_BYTES)
            return [(first or second).decode() for first, second in _DEFINITION.findall(code)]
    return []


@lru_cache(maxsize=1024)
def _globs(written: tuple[str, ...]) -> GitIgnoreSpec:
    """As in Claude Code's rules: `src/**/*.{ts,tsx}`, in a list or with commas between them."""
    waiting = [glob for text in written for glob in re.split(r",(?![^{]*\})", text)]
    globs: list[str] = []
    while waiting and len(globs) < _MAX_GLOBS:
        glob = waiting.pop().strip().removeprefix("./")
        if braces := _BRACES.search(glob):
            waiting += [glob.replace(braces[0], one, 1) for one in braces[1].split(",")]
        else:
            globs.append(glob)
    with suppress(ValueError):
        return GitIgnoreSpec.from_lines(reversed(globs))
    return GitIgnoreSpec([])
