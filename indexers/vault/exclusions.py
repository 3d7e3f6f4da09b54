"""The one decision on which paths are excluded. `private: true` is decided in `properties`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from indexers.base.errors import NotewatchError
from indexers.vault.ignore_files import IGNORE_FILE, OBSIDIAN, IgnoreRule, IgnoreRules
from indexers.vault.paths import fold
from indexers.vault.text import read_bytes

ANY_NOTE = "\x01.md"  # a rule that matches this name in a folder covers the folder
_RULE_FILE = re.compile(
    r"\.[^/]+(/app\.json)?|([^./][^/]*/)+(\.notewatchignore|\.git|\.obsidian(/app\.json)?)"
)
_LOGSEQ_BACKUPS = ("bak", "version-files")
_REASONS = {
    IGNORE_FILE: f"It matches {IGNORE_FILE}.",
    OBSIDIAN: "It is among Obsidian's excluded files.",
}


def affects_exclusions(path: str) -> bool:
    """Whether a change of this file or folder can change what is excluded."""
    return _RULE_FILE.fullmatch(path) is not None


class _Scope(NamedTuple):
    rules: IgnoreRules
    top: str = ""  # the folder that they are relative to, with a final slash
    prefix: str = ""  # for an outer vault's rules, this vault's path within it


class Exclusions:
    """The vault's rules, and those of each vault inside or around it. The stricter one holds."""

    def __init__(self, root: Path | None) -> None:
        """With no root, only dot-files, `node_modules` and backups are excluded."""
        self.problems: dict[str, str] = {}
        self.sources: dict[str, str] = {}  # the text of the root's rule files
        self.remembered: frozenset[str] = frozenset()  # paths that were excluded under other names
        self._root = root
        self._scopes: dict[str, list[_Scope]] = {"": []}
        self._worktrees: dict[str, list[str]] = {"": []}
        if root:
            rules = IgnoreRules(root)
            self.problems, self.sources = rules.problems, rules.sources
            self._scopes[""] = [s for s in (_Scope(rules), *_outer_scopes(root)) if s.rules.all]

    def reason(self, path: str, is_folder: bool = False) -> str | None:
        """Why `path` is excluded, given that the folders above it are not."""
        name = path.rpartition("/")[2]
        if name.startswith(".") or name == "node_modules":
            return "Dot-files, dot-folders and node_modules are never indexed."
        if name in _LOGSEQ_BACKUPS and is_folder and f"/{path}".endswith(f"/logseq/{name}"):
            return "Logseq's backups are never indexed."
        if self._root and (rules := self.matching(path, is_folder)):
            return _REASONS[rules[0].source]
        if path in self.remembered:
            return "It was excluded under another name. `notewatch privacy` says more."
        return None

    def reason_with_parents(self, path: str, is_folder: bool = False) -> str | None:
        parts = path.split("/")
        for depth in range(1, len(parts)):
            if reason := self.reason("/".join(parts[:depth]), is_folder=True):
                return reason
        return self.reason(path, is_folder)

    def matching(self, path: str, is_folder: bool = False) -> list[IgnoreRule]:
        if not (scopes := self._scopes_in(path.rpartition("/")[0])):
            return []
        return [
            rule
            for rules, top, prefix in scopes
            for rule in rules.matching(fold(prefix + path[len(top) :]), is_folder)
        ]

    def known_rules(self) -> set[IgnoreRule]:
        """Returns the rules of every folder that has been looked up."""
        sets = {scope.rules for scopes in list(self._scopes.values()) for scope in scopes}
        return {rule for rules in sets for rule in rules.all}

    def in_worktrees(self, path: str) -> list[str]:
        """Returns the path relative to each git worktree above it, which is a copy of the vault."""
        folder = path.rpartition("/")[0]
        self._scopes_in(folder)
        return [path[len(top) :] for top in self._worktrees.get(folder, ())]

    def _scopes_in(self, folder: str) -> list[_Scope]:
        if not self._root or folder in self._scopes:
            return self._scopes.get(folder, [])
        above = ""
        for name in folder.split("/"):
            parent, above = above, f"{above}/{name}" if above else name
            if above not in self._scopes:
                self._enter(above, parent, f"{self._root}/{above}")
        return self._scopes[above]

    def _enter(self, folder: str, parent: str, full: str) -> None:
        scopes, worktrees, top = self._scopes[parent], self._worktrees[parent], f"{folder}/"
        if _is_worktree(full):
            scopes = scopes + [scope._replace(top=top) for scope in self._scopes[""]]
            worktrees = [*worktrees, top]
        if _has_rule_files(full):
            rules = IgnoreRules(Path(full), is_other_vault=True)
            self.problems = self.problems | {top + p: why for p, why in rules.problems.items()}
            scopes = [*scopes, _Scope(rules, top)]
        self._worktrees[folder], self._scopes[folder] = worktrees, scopes


def _has_rule_files(folder: str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in (IGNORE_FILE, ".obsidian"))


def _is_worktree(folder: str) -> bool:
    with suppress(OSError, NotewatchError):
        return os.path.isfile(f"{folder}/.git") and b"/worktrees/" in read_bytes(
            Path(folder, ".git")
        )
    return False


def _outer_scopes(root: Path) -> Iterator[_Scope]:
    """Yields the rules of the vaults around this one, unless they exclude all of it."""
    for outer in root.parents:
        if _has_rule_files(str(outer)):
            rules, prefix = IgnoreRules(outer, is_other_vault=True), f"{root.relative_to(outer)}/"
            if not rules.matching(fold(prefix + ANY_NOTE), is_folder=False):
                yield _Scope(rules, prefix=prefix)
