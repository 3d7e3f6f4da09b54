"""Whether Claude saw a held-back file.

It can open one with its own tools. And notewatch may have given it one that is held back only from
providers, or that was not yet held back.
"""

import glob
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice

from daemon.features.journal.cypher_results import cypher_values, visible_values
from daemon.features.recall.context import quoted_passages
from daemon.runtime.transcript import ToolCall, strings
from indexers.base.errors import NotewatchError
from indexers.base.platform import real_path
from indexers.index.view import VaultView
from indexers.privacy.attachments import is_in_trash
from indexers.privacy.audience import Audience
from indexers.vault.paths import fold, is_note_path

EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_FILE_TOOLS = ("Read", *EDITING_TOOLS)
_SEARCH_TOOLS = ("Bash", "Shell", "Grep", "Glob", "Compact")
_NOT_NOTES = {".git", ".obsidian", ".claude", "node_modules"}  # excluded, but nobody's secret
_MAX_PATH_CHARS, _MAX_MATCHES, _MAX_BASE_FOLDERS = 1000, 2000, 20
_SHELL_WORD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s"'\\;&|<>()=`])+""")
_QUOTING = re.compile(r""""([^"]*)"|'([^']*)'|\\(.)""")
# These read a folder's files and do not print their names.
_READS_UNNAMED = re.compile(r"-exec\b|\bxargs\b|--no-filename|grep(?: +-\w+)* +-\w*h|\bfor \w+ in ")
_LISTED_FILE = re.compile(
    r"^(?:==> |[-*│├└─? \t\xa0]*+)([^\n]{1,300}?\.(?:md|canvas|txt))\b", re.M | re.I
)
_LISTING = re.compile(
    r"(?:\s*(?:cd|ls|find|tree|pwd|git status)\b[^|;&`$\n]*"
    r"(?:\| *(?:head|tail|sort|wc)(?: -?\w+)* *)*(?:&&|;|$))+"
)
_OWN_COMMAND = re.compile(r"\bnotewatch +([a-z]+)")
# Its output has a path at the start of a line, after two spaces, or as a string of JSON.
_PRINTED_PATH = re.compile(r'(?:^|  |")(?=(\S[^\n"]{0,300}?\.md)\b)', re.M | re.I)
_PRIVATE = re.compile(r"(?:^|[\t→:])private: *['\"]?(?:true|yes)\b", re.MULTILINE | re.IGNORECASE)


class HeldBackFiles:
    """By the rules as they are now. A journal note is read by Claude and by model providers."""

    def __init__(self, view: VaultView) -> None:
        self._view, self._root = view, str(view.root)
        self._views = [view.narrowed(audience) for audience in (Audience.CLAUDE, Audience.PROVIDER)]
        if blocked := self._views[0].visibility.blocked:
            raise NotewatchError(f"No conversation is read. {blocked}")
        self._locate = lru_cache(10_000)(self._locate_uncached)

    def seen_by(self, call: ToolCall) -> list[str]:
        """The vault paths of the held-back files and folders that the call names or shows."""
        is_server = call.name.startswith("mcp__")  # one for Obsidian takes vault paths
        base_folders = [call.cwd, self._root] if is_server else [call.cwd]
        files = [self._locate(self._root, path) for path in self._shown_by_own_command(call)]
        for word in _named_paths(call):
            found = [
                full for base_folder in base_folders for full in self._expand(base_folder, word)
            ]
            files += found
            near = (
                full for full in found if full not in base_folders and self._is_near_vault(full)
            )
            base_folders += islice(
                filter(os.path.isdir, near), _MAX_BASE_FOLDERS - len(base_folders)
            )
        is_search = is_server or call.name in _SEARCH_TOOLS
        is_inside = any(map(self._is_in_vault, (*files, *base_folders) if is_search else files))
        is_near = call.name == "Compact" or (
            is_search and any(map(self._is_near_vault, base_folders))
        )
        output = call.output() if is_inside or is_near else ""
        if is_search:
            named = re.findall(rf"{re.escape(self._root)}/[^\n`]{{1,300}}?\.md", output)
            shown = dict.fromkeys((*_LISTED_FILE.findall(output), *named))
            files += [
                self._locate(base_folder, name) for name in shown for base_folder in base_folders
            ]
        seen = list(filter(None, map(self._held_back, files)))
        # A note that was private then may be gone now.
        is_unsure = _PRIVATE.search(output) or _READS_UNNAMED.search(call.argument("command"))
        if not seen and is_inside and is_unsure:
            return ["."]  # some file of the vault
        return seen

    def given_by(self, call: ToolCall) -> str:
        """The names and text of the held-back notes that notewatch's hook or tool gave."""
        passages: list[tuple[str, str]] = []
        if call.name == "Hook":
            passages += quoted_passages(call.output())
        elif call.name.startswith("mcp__notewatch"):
            for line in call.output().split("\n"):  # the result is one line among others
                with suppress(ValueError, RecursionError):
                    passages += _returned_passages(json.loads(line))
        held_back = {
            text
            for path, text in passages
            if not is_in_trash(path) and self._held_back(f"{self._root}/{path}")
        }
        if (values := cypher_values(call)) and self._view.holds_back_anything():
            held_back |= values - self._visible_values
        return "\n".join(held_back)

    @cached_property
    def _visible_values(self) -> set[str]:
        return visible_values(
            self._view.graph(), lambda path: any(view.rule_for(path) for view in self._views)
        )

    def _shown_by_own_command(self, call: ToolCall) -> Iterator[str]:
        """Yields the notes that a `notewatch` command showed, in whatever folder it ran."""
        if not (names := _OWN_COMMAND.findall(call.argument("command"))):
            return
        yield from (path for path in _PRINTED_PATH.findall(call.output()) if not is_in_trash(path))
        if "read" in names:  # it prints no path, and takes any of a note's names
            for word in _named_paths(call):
                name = word.partition("#")[0]
                try:
                    yield self._view.find(name).path
                except NotewatchError:  # it may have become private since
                    yield name if is_note_path(name) else f"{name}.md"

    def _expand(self, base_folder: str, word: str) -> list[str]:
        is_bare = "/" not in word and word[0] not in ".~$"  # as most words of a script are
        if is_bare and not (
            self._is_near_vault(base_folder) or os.path.islink(f"{base_folder}/{word}")
        ):
            return []
        full = self._locate(base_folder, word)
        if glob.has_magic(word) and self._is_in_vault(full):
            return [full, *islice(glob.iglob(full), _MAX_MATCHES)]
        return [full]

    def _held_back(self, full: str) -> str:
        if not full.startswith(f"{self._root}/"):
            return ""
        path = full[len(self._root) + 1 :]
        parts = path.split("/")
        is_tool_file = not _NOT_NOTES.isdisjoint(parts) or parts[-1].startswith(".")
        return path if not is_tool_file and any(v.rule_for(path) for v in self._views) else ""

    def _is_in_vault(self, full: str) -> bool:
        return f"{self._locate('', full)}/".startswith(f"{self._root}/")

    def _is_near_vault(self, full: str) -> bool:
        """In the vault, or a folder that holds it."""
        above = f"{self._locate('', full).rstrip('/')}/"
        return self._is_in_vault(full) or self._root.startswith(above)

    def _locate_uncached(self, base_folder: str, word: str) -> str:
        if "\0" in base_folder + word:
            return "/"
        home = re.sub(r"^\$\{?HOME\b\}?", "~", word)
        full = os.path.realpath(os.path.join("/", base_folder, os.path.expanduser(home)))
        return real_path(full) if fold(full).startswith(fold(self._root)) else full


def shows_only_names(call: ToolCall) -> bool:
    command = call.argument("command").replace("2>/dev/null", "").replace("2>&1", "")
    is_listing = _LISTING.fullmatch(command[:500]) and not _READS_UNNAMED.search(command)
    return call.name == "Glob" or bool(is_listing and len(command) <= 500)


def _returned_passages(value: object) -> Iterator[tuple[str, str]]:
    """Yields each path in a tool's result, with all the text of its object or row.

    The graph's tools give a note's path under other keys than `path`, and Cypher under none.
    """
    if not isinstance(value, dict | list):
        return
    items = list(value.values()) if isinstance(value, dict) else value
    paths = {item for item in items if isinstance(item, str) and is_note_path(item)}
    if isinstance(value, dict) and isinstance(value.get("path"), str):
        paths.add(value["path"])  # it may be an attachment's
    if paths:
        text = " ".join(strings(value))
        yield from ((path, text) for path in paths)
    if isinstance(value, dict) and isinstance(value.get("mentions"), list):
        # An entity's description and aliases come from the notes that mention it.
        about = " ".join(strings([value.get("description"), value.get("aliases")]))
        yield from ((path, about) for path, _ in _returned_passages(value["mentions"]))
    for item in items:
        yield from _returned_passages(item)


def _named_paths(call: ToolCall) -> Iterator[str]:
    """The arguments, and the words of a command, that could be paths."""
    if call.name in _FILE_TOOLS:
        words = [call.argument("file_path"), call.argument("notebook_path")]
    elif command := call.argument("command"):
        typed = _SHELL_WORD.findall(command)
        words = [_QUOTING.sub(lambda m: m[1] or m[2] or m[3] or "", word) for word in typed]
        words += re.findall(r"""['"]([~/][^'"\n]+)['"]""", command)  # inside a script
    else:
        words = list(strings(call.input))
        if call.name.startswith("mcp__"):
            words += [f"{word}.md" for word in words]
    plausible = (word for word in words if 0 < len(word) <= _MAX_PATH_CHARS and "\n" not in word)
    yield from dict.fromkeys(word for word in plausible if not word.startswith("-"))
