"""Remembering what is held back, so that no rename, move or typing error ends a protection."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import dirname
from threading import RLock

from msgspec.structs import replace

from indexers.base.errors import NotewatchError
from indexers.base.identity import file_identity
from indexers.privacy.audience import Audience
from indexers.privacy.moves import Entries, Moves, find_origins, without_new_notes
from indexers.privacy.protection import Protection, StoredProtections, content_id, kind_of
from indexers.privacy.rules import (
    NO_RULES,
    OTHER_MACHINE,
    SETTINGS,
    PathRules,
    RestrictedFolders,
    Rules,
    for_audience,
    held_from,
    text_id,
)
from indexers.privacy.shared_rules import SharedRules, token
from indexers.vault.note import Stamp
from indexers.vault.paths import folded_paths, folders_above, within, within_folded


@dataclass(frozen=True)
class RememberedPaths:
    """The held-back paths that the rules, as they are written, would miss."""

    paths: Mapping[Audience, tuple[str, ...]] = field(default_factory=dict)
    # By hash, the paths at which held-back files used to be. Git's history still has them.
    former: Mapping[int, frozenset[Audience]] = field(default_factory=dict)


class Protections:
    """The reconciler's thread changes it. Other threads hold `lock`."""

    def __init__(
        self,
        root: Path,
        stored: StoredProtections | None = None,
        write: Callable[[StoredProtections], None] = lambda _: None,
    ) -> None:
        self.lock = RLock()
        self.version = 0  # it goes up at each change
        self.present: dict[str, Protection] = {}  # by path
        self.problem = ""  # why it could not be saved
        self.moves = 0  # how many it has followed
        self._root, self._write = str(root), write
        self._all = {p.paths[-1]: p for p in stored.protections} if stored else {}
        self.shared = stored.shared_rules if stored else SharedRules()
        self._entries: dict[str, Stamp | None] = {}  # the vault as it was last seen
        self._saved_version = 0

    def assume_present(self, files: Mapping[str, Stamp]) -> None:
        """Treats these indexed files as present, before a scan or while they are unreadable."""
        with self.lock:
            self._entries |= dict.fromkeys(folders_above(files))
            self._entries |= files
            if self._all:
                found = ((path, self._all.get(text_id(path))) for path in self._entries)
                self.present = {path: protection for path, protection in found if protection}

    def update(
        self, paths: Collection[str], entries: Entries, rules: PathRules, are_rules_trusted: bool
    ) -> bool:
        """Applies a scan of `paths`. Returns False if a move requires a scan of the whole vault.

        Unless `are_rules_trusted`, a rule that is missing is not taken to have been removed.
        """
        is_whole = "" in paths
        with self.lock:
            changed = {p: s for p, s in entries.items() if not s or self._entries.get(p) != s}
            origins = find_origins(self._root, changed, self._all) if self._all else {}
            if origins and not is_whole:
                return False
            moved = {}
            if origins:
                origins = without_new_notes(self._root, origins, entries, self._all)
                held = {path for path, protection in self.present.items() if protection.rules}
                files = (p for p, stamp in self._entries.items() if stamp and p not in held)
                moved = Moves(origins, self._all, entries, files).protections()
            self._forget_missing(paths, entries)
            self._entries |= changed  # an equal stamp stays shared with its note
            self._apply_moves(moved, origins.values())
            with_new_content = self._apply_rules(entries, changed, rules, are_rules_trusted)
            self._release_identical_files(with_new_content)
            if is_whole and are_rules_trusted and self._end_removed_rules(rules.in_force()):
                self._apply_rules(entries, {}, rules, are_rules_trusted)
            return True

    def learn_from_index(self, digests: Mapping[str, int], rules: PathRules) -> None:
        """Protects the files of a folder that got a rule and a new name between two scans."""
        with self.lock:
            for path, content in digests.items():
                stamp = self._entries.get(path)
                if stamp and rules.of_file(path) and text_id(path) not in self._all:
                    for ancestor in (*sorted(folders_above([path])), path):
                        if text_id(ancestor) not in self._all:
                            found = _new_protection(ancestor, self._entries.get(ancestor))
                            if ancestor == path:
                                found.size, found.content = stamp.size, content
                            found = self._with_rules(ancestor, found, rules, are_rules_trusted=True)
                            self._put(ancestor, found)

    def adopt(self, listed: set[str], own: set[str], rules: PathRules) -> bool:
        """Holds back the folders that another machine restricts. Returns whether there were any."""
        with self.lock:
            before, shared = self.shared, self.shared.updated(listed, own)
            known, unknown = shared.seen, listed - shared.seen
            for audience, rule in OTHER_MACHINE.items() if unknown else ():
                for path in self._entries:
                    if token(audience, path) in unknown:
                        old = self.present.get(path) or _new_protection(path, self._entries[path])
                        new = replace(old, remembered=old.remembered | {rule})
                        self._put(path, self._with_rules(path, new, rules, are_rules_trusted=False))
                        known |= {token(audience, path)}
            self.shared = replace(shared, seen=known)
            if self.shared != before:
                self.version += 1
            return not unknown.isdisjoint(known)

    def change(self, path: str, **fields: object) -> None:
        """Records what was learnt by reading a file."""
        with self.lock:
            old = self.present.get(path)
            if path in self._entries and (old or any(fields.values())):
                new = replace(old or _new_protection(path, self._entries[path]), **fields)
                self._put(path, new if old else self._fingerprinted(path, new))

    def release(self, top: str) -> None:
        """Ends what is remembered at or below `top`. Scan the vault afterwards."""
        with self.lock:
            parent = self.present.get(dirname(top))
            inherited = parent.followed if parent else NO_RULES
            for path, old in list(self.present.items()):
                if within(path, top):
                    new = replace(old, remembered=NO_RULES, embedded_under=NO_RULES)
                    new.rules, new.own = old.rules - old.followed, old.own - old.remembered
                    new.private_lines = 0 if path == top else old.private_lines
                    self._put(path, replace(new, released=inherited, is_released=True))

    def remembered(self, folders: RestrictedFolders) -> RememberedPaths:
        with self.lock:
            paths = {
                a: self._topmost_paths(a, folded_paths(tuple(folders.get(a, ())))) for a in SETTINGS
            }
            here = {protection.paths[-1] for protection in self.present.values()}
            former: dict[int, frozenset[Audience]] = {}
            for key, protection in self._all.items():
                if (len(protection.paths) > 1 or key not in here) and protection.is_held_back:
                    audiences = _audiences(protection)
                    for path in protection.paths[: -1 if key in here else None]:
                        former[path] = audiences | former.get(path, audiences)
            return RememberedPaths(paths, former)

    def excluded(self) -> tuple[str, ...]:
        """Returns the paths that are excluded only because they were under an earlier name."""
        with self.lock:
            return self._topmost_paths(Audience.USER, frozenset())

    def is_present(self, path: str) -> bool:
        return path in self._entries

    def stored(self) -> StoredProtections:
        return StoredProtections(list(self._all.values()), self.shared)

    def save(self) -> None:
        with self.lock:
            if self.version != self._saved_version:
                try:
                    self._write(self.stored())
                except NotewatchError as error:  # a full disk must not stop indexing
                    self.problem = f"What is held back cannot be saved. {error}"
                else:
                    self._saved_version, self.problem = self.version, ""

    def _forget_missing(self, paths: Collection[str], entries: Entries) -> None:
        """Marks files as gone. Their protections stay, since one may come back from the trash."""
        folders = tuple(f"{p}/" for p in paths if p in self._entries and not self._entries[p])
        missing = [path for path in paths if path in self._entries]
        if "" in paths or folders:
            missing += [p for p in self._entries if "" in paths or p.startswith(folders)]
        for path in set(missing).difference(entries):
            del self._entries[path]
            if protection := self.present.pop(path, None):
                self.version += 1
                if not (protection.is_held_back and protection.kind):
                    self._all.pop(protection.paths[-1], None)

    def _apply_moves(
        self, moved: Mapping[str, Protection], origins: Collection[Protection]
    ) -> None:
        paths = {text_id(path): path for path in self._entries} if moved else {}
        for origin in origins:
            key = origin.paths[-1]
            if (path := paths.get(key)) is None:
                self._all.pop(key, None)
            elif origin.is_folder and file_identity(f"{self._root}/{path}") != origin.identity:
                self._all.pop(key, None)  # another folder has taken its name
                self.present.pop(path, None)
        sources = set(map(id, origins))
        for path, protection in moved.items():
            if (old := self._all.get(text_id(path))) and id(old) not in sources:
                protection.remembered |= old.remembered  # it took the place of a held-back file
                protection.private_lines = protection.private_lines or old.private_lines
            self._all[text_id(path)] = protection
            self.moves += 1
            self.version += 1

    def _apply_rules(
        self, entries: Entries, changed: Entries, rules: PathRules, are_rules_trusted: bool
    ) -> list[Protection]:
        """Updates each entry's protection. Returns the held-back files whose content is new."""
        with_new_content = []
        folders = sorted(path for path, stamp in entries.items() if not stamp)
        for path in (*folders, *(path for path, stamp in entries.items() if stamp)):
            stamp, old = entries[path], self._all.get(text_id(path)) if self._all else None
            if not (
                old
                or path.rpartition("/")[0] in self.present
                or (rules.of_file(path) if stamp else rules.of_folder(path))
            ):
                continue
            new = self._with_rules(
                path, old or _new_protection(path, stamp), rules, are_rules_trusted
            )
            if path in changed or not new.identity:
                before = new.content if new.identity else 0
                new = self._fingerprinted(path, new)
                if new.is_held_back and new.content not in (0, before):
                    with_new_content.append(new)
            self._put(path, new)
        return with_new_content

    def _with_rules(
        self, path: str, old: Protection, rules: PathRules, are_rules_trusted: bool
    ) -> Protection:
        folder, is_folder = dirname(path), not self._entries.get(path)
        direct = rules.of_folder(path) if is_folder else rules.of_file(path)
        folder_rules, parent = rules.of_folder(folder), self.present.get(folder)
        inherited = parent.rules - folder_rules - old.released if parent else NO_RULES
        carried = old.remembered if are_rules_trusted else old.remembered | old.own
        remembered = carried - direct - inherited
        all_rules = direct | inherited | remembered
        own = (direct - folder_rules) | remembered
        return replace(
            old, rules=all_rules, own=own, remembered=remembered, followed=all_rules - direct
        )

    def _fingerprinted(self, path: str, old: Protection) -> Protection:
        stamp, full = self._entries[path], f"{self._root}/{path}"
        new = replace(old, identity=file_identity(full) or old.identity)
        new.parent, new.kind = text_id(dirname(path)), kind_of(path, stamp)
        if stamp and new.kind and (stamp.size, stamp.changed_ns) != (old.size, old.changed_ns):
            new.size, new.changed_ns, new.content = stamp.size, stamp.changed_ns, content_id(full)
        return new

    def _release_identical_files(self, with_new_content: list[Protection]) -> None:
        """Marks unprotected files with the same content, such as a template, as no copies."""
        if not with_new_content:
            return
        sizes, contents = {p.size for p in with_new_content}, {p.content for p in with_new_content}
        for path, stamp in self._entries.items():
            if stamp and stamp.size in sizes and path not in self.present:
                identical = self._fingerprinted(
                    path, replace(_new_protection(path, stamp), is_released=True)
                )
                if identical.content in contents:
                    self._put(path, identical)

    def _end_removed_rules(self, in_force: Rules) -> bool:
        version = self.version
        for key, old in list(self._all.items()):
            if not in_force >= old.rules | old.embedded_under:
                self.version += 1
                old.rules &= in_force
                old.own &= in_force
                old.followed &= in_force
                old.remembered &= in_force
                old.embedded_under &= in_force
                if not old.is_held_back:
                    del self._all[key]
        self.present = {
            p: protection
            for p, protection in self.present.items()
            if protection.paths[-1] in self._all
        }
        return version != self.version

    def _put(self, path: str, new: Protection) -> None:
        key = new.paths[-1]
        if new.is_held_back or new.is_released:
            if new.rules and new.is_released and not new.released:
                new.is_released = False
            if self.present.get(path) != new:
                self.version += 1
            self._all[key] = self.present[path] = new
        elif self._all.pop(key, None):
            self.version += 1
            self.present.pop(path, None)

    def _topmost_paths(self, audience: Audience, listed: frozenset[str]) -> tuple[str, ...]:
        """Returns the fewest paths that cover what an audience is denied, outside `listed`."""
        held = {
            path
            for path, protection in self.present.items()
            if (rules := protection.followed if audience is Audience.USER else protection.rules)
            and for_audience(rules, audience)
            and not within_folded(path, listed)
        }
        if any(protection.released for protection in self.present.values()):
            held -= folders_above(
                p for p, protection in self.present.items() if protection.released and p not in held
            )
        return tuple(sorted(path for path in held if dirname(path) not in held))


def _new_protection(path: str, stamp: Stamp | None) -> Protection:
    return Protection((text_id(path),), text_id(dirname(path)), kind=kind_of(path, stamp))


def _audiences(protection: Protection) -> frozenset[Audience]:
    everyone = [Audience.USER] if protection.private_lines else []
    return frozenset([*map(held_from, protection.rules | protection.embedded_under), *everyone])
