"""One vault's `.notewatchignore`, and its excluded files in Obsidian."""

import json
import re
import time
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from indexers.base.errors import NotewatchError
from indexers.vault.paths import fold
from indexers.vault.text import decode, read_bytes

IGNORE_FILE = ".notewatchignore"
OBSIDIAN = "Obsidian's excluded files"
_SAVING_SECONDS = 1.0


class UnreadableRulesError(NotewatchError):
    """Without its rules, nothing new may be indexed: any file could be an excluded one."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"Indexing is paused until this file can be read: {cause}")
        self.path = path


class IgnoreRule(NamedTuple):
    source: str  # IGNORE_FILE or OBSIDIAN
    text: str


class IgnoreRules:
    """Matching ignores case and Unicode form, so that a rule errs towards excluding."""

    def __init__(self, root: Path, is_other_vault: bool = False) -> None:
        """Raises if the rules are unreadable. An inner or outer vault's then match everything."""
        self.problems: dict[str, str] = {}
        self.sources: dict[str, str] = {}
        self.all: list[IgnoreRule] = []
        self._filters: dict[IgnoreRule, str | re.Pattern[str]] = {}
        self._ignored: GitIgnoreSpec | None = None
        # Obsidian's settings folder can have any dot-name, and a vault can have several.
        files = sorted(f"{file.parent.name}/app.json" for file in root.glob(".*/app.json"))
        try:
            self.sources = {name: _read(root, name) for name in (IGNORE_FILE, *files)}
            self._add_ignore_file(self.sources[IGNORE_FILE])
            for name in files:
                self._add_obsidian_filters(name, self.sources[name])
        except UnreadableRulesError as error:
            if not is_other_vault:
                raise
            self.problems[error.path] = "Its folder is not indexed until this file can be read."
            self._filters[IgnoreRule(OBSIDIAN, "")] = ""
        self.all += self._filters

    def matching(self, folded: str, is_folder: bool) -> list[IgnoreRule]:
        path = f"{folded}/" if is_folder else folded
        found = [
            rule
            for rule, test in self._filters.items()
            if (
                path.startswith(test)
                if isinstance(test, str)
                else not is_folder and test.search(path)
            )
        ]
        if self._ignored and (result := self._ignored.check_file(path)).include:
            found.append(self.all[result.index or 0])
        return found

    def _add_ignore_file(self, text: str) -> None:
        for number, line in enumerate(fold(text).split("\n"), 1):
            line = re.sub(r"^(!?)\./", r"\1/", line.lstrip())
            try:
                patterns = GitIgnoreSpec.from_lines([line]).patterns
            except (ValueError, re.error):
                self.problems[IGNORE_FILE] = f"Line {number} is not a gitignore pattern."
            else:
                if any(pattern.include is not None for pattern in patterns):
                    self.all.append(IgnoreRule(IGNORE_FILE, line))
        if self.all:
            self._ignored = GitIgnoreSpec.from_lines(rule.text for rule in self.all)

    def _add_obsidian_filters(self, name: str, text: str) -> None:
        try:
            filters = [str(entry) for entry in json.loads(text).get("userIgnoreFilters") or []]
        except (ValueError, AttributeError, TypeError, RecursionError):
            if "userIgnoreFilters" in text:
                raise UnreadableRulesError(name, "it is not valid JSON.") from None
            return
        for entry in filter(None, map(str.strip, filters)):
            rule = IgnoreRule(OBSIDIAN, entry)
            if len(entry) > 2 and entry[0] == entry[-1] == "/":
                try:
                    # JavaScript spells named groups without the P.
                    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", entry[1:-1])
                    pattern = re.sub("[\u00a0\u202f]", " ", pattern)  # as `fold` does in paths
                    self._filters[rule] = re.compile(pattern, re.IGNORECASE)
                except re.error as error:
                    self.problems[name] = f"An excluded-files pattern is invalid: {error.msg}."
            else:
                self._filters[rule] = fold(entry)


def _read(root: Path, name: str) -> str:
    try:
        # Editors empty a file before they write it. Nothing excluded may slip in between.
        while not (data := read_bytes(root / name)) and _was_just_written(root / name):
            time.sleep(0.02)
        return decode(data)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UnreadableRulesError(name, f"{error.strerror}.") from error
    except NotewatchError as error:
        raise UnreadableRulesError(name, str(error)) from error


def _was_just_written(file: Path) -> bool:
    return abs(time.time() - file.stat().st_mtime) < _SAVING_SECONDS
