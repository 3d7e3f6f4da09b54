"""Scanning a vault under its rules and its remembered protections."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from indexers.privacy.audience import Audience
from indexers.privacy.moves import Entries
from indexers.privacy.policy import Policy
from indexers.privacy.protection import Protection, StoredProtections
from indexers.privacy.protections import Protections
from indexers.privacy.rules import PRIVATE_NOTE, PathRules, for_audience
from indexers.privacy.shared_rules import read_tokens
from indexers.store.records import Records
from indexers.vault.exclusions import Exclusions, affects_exclusions
from indexers.vault.note import Note
from indexers.vault.paths import within
from indexers.vault.scan import Listing, Scanner

PROTECTIONS_RECORD = "protections"
_SAVING_SECONDS = 0.3
_BUILT_IN = Exclusions(None)


def open_protections(root: Path, records: Records) -> Protections:
    format_1 = records.read("private embeds", dict[int, list[int]], {})  # by the hash of a path
    attachments = [
        Protection((path,), embedded_under=frozenset([PRIVATE_NOTE])) for path in format_1
    ]
    stored = records.read(PROTECTIONS_RECORD, StoredProtections, StoredProtections(attachments))
    return Protections(root, stored, lambda changed: records.write(PROTECTIONS_RECORD, changed))


class ProtectedScanner:
    """Lists excluded files too, to recognise them after a move, and then drops them."""

    def __init__(
        self, root: Path, policy: Policy, protections: Protections, indexed: Mapping[str, Note]
    ) -> None:
        self._root, self._policy, self._indexed = root, policy, indexed
        self._protections = policy.protections = protections
        self._scanned_under: object = None
        self._published: object = None
        protections.assume_present({path: note.stamp for path, note in indexed.items()})
        self.publish()

    def scan(
        self, paths: Collection[str], follow_symlinks: bool, check_present: Callable[[], None]
    ) -> tuple[Collection[str], Listing]:
        """Returns what was scanned: the whole vault, after a change of rules or a move."""
        policy, protections = self._policy, self._protections
        exclusions, shared = self._exclusions(paths), read_tokens(self._root)
        settings_problem, folders = policy.settings_problem, policy.folders
        conditions = (exclusions.sources, folders, settings_problem, shared)
        rules = PathRules(exclusions, folders)
        if conditions != self._scanned_under or any(
            affects_exclusions(p) and p[0] != "." for p in paths
        ):
            paths = {""}
            protections.learn_from_index({p: n.digest for p, n in self._indexed.items()}, rules)
        while True:
            check_present()
            listing = Scanner(self._root, _BUILT_IN, follow_symlinks).scan(paths)
            check_present()  # a vault that went during the scan would look like a deletion of all
            entries = self._entries(paths, listing)
            is_done = protections.update(
                paths, entries, rules, are_rules_trusted=not settings_problem
            )
            if is_done and (
                settings_problem or not protections.adopt(shared, policy.shared_rules(), rules)
            ):
                break
            paths = {""}
        self._scanned_under = conditions
        exclusions.remembered = frozenset(protections.excluded())
        policy.exclusions = exclusions
        self._drop_excluded(listing, exclusions)
        return paths, listing

    def publish(self, unreadable: Collection[str] = ()) -> None:
        """Call it once the index has dropped what is gone, and before it takes anything new."""
        if unreadable:
            kept = (
                (p, n) for p, n in self._indexed.items() if any(within(p, u) for u in unreadable)
            )
            self._protections.assume_present({path: note.stamp for path, note in kept})
        state = (self._protections.version, self._policy.folders)
        if unreadable or state != self._published:
            self._published = None if unreadable else state
            self._policy.set_remembered(self._protections.remembered(self._policy.folders))

    def _exclusions(self, paths: Collection[str]) -> Exclusions:
        old = self._policy.exclusions
        # A folder that has just arrived may be a vault or a worktree.
        if old and not any(affects_exclusions(p) or os.path.isdir(self._root / p) for p in paths):
            return old
        new = Exclusions(self._root)
        if old and any(text and not new.sources.get(name) for name, text in old.sources.items()):
            time.sleep(_SAVING_SECONDS)  # some editors, and git, remove a file before they write it
            new = Exclusions(self._root)
        if old and "" not in paths and old.sources == new.sources:
            new.problems = old.problems | new.problems  # of inner vaults, which are read lazily
        return new

    def _entries(self, paths: Collection[str], listing: Listing) -> Entries:
        folders = listing.folders - {"", "."} - listing.unreadable
        if "" not in paths:  # it has the folders above `paths`, even if they are gone
            folders = {
                folder
                for folder in folders
                if not _BUILT_IN.reason_with_parents(folder) and os.path.isdir(self._root / folder)
            }
        return {**dict.fromkeys(folders), **listing.notes, **listing.attachments}

    def _drop_excluded(self, listing: Listing, exclusions: Exclusions) -> None:
        present = self._protections.present
        for files in (listing.notes, listing.attachments):
            for path in files.keys() & present.keys():
                if for_audience(present[path].rules, Audience.USER):
                    del files[path]
        for path in [*listing.problems, *listing.unreadable]:
            if exclusions.reason_with_parents(path, os.path.isdir(self._root / path)):
                listing.problems.pop(path, None)
                listing.unreadable.discard(path)
