"""The one way in which the index learns what is on disk: stat, then hash, then parse."""

import os
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from indexers.base.errors import NotewatchError
from indexers.base.files import remove_stale_temporary
from indexers.index.attachments import AttachmentIndexer
from indexers.index.index import Change, Index
from indexers.index.protected_scan import ProtectedScanner
from indexers.index.reading import ReaderPool, ReadJob, ReadOutcome, read_note
from indexers.privacy.protections import Protections
from indexers.vault.exclusions import Exclusions
from indexers.vault.ignore_files import UnreadableRulesError
from indexers.vault.note import Note, Stamp
from indexers.vault.obsidian import Conventions, affects_conventions
from indexers.vault.parse import NotANote
from indexers.vault.paths import is_note_path, within
from indexers.vault.references import References, references_of
from indexers.vault.scan import Listing, check_present

_MIN_FILES_FOR_POOL = 300  # fewer files are read before the workers would have started
_BATCH = 32


class Reconciler:
    """For one thread. `compare` finds the differences; `read_some` works through them."""

    def __init__(self, root: Path, index: Index, protections: Protections | None = None) -> None:
        self.root = root
        self.protections = protections or Protections(root)
        self._scanner = ProtectedScanner(root, index.policy, self.protections, index.notes)
        self.follow_symlinks = False
        self.backlog: dict[str, ReadJob] = {}
        # These three are changed under the index's lock, so that others can read them.
        self.unindexed: dict[str, ReadOutcome] = {}  # found private, generated or unparsable
        self.problems: dict[str, str] = {}
        self.halted: tuple[str, str] | None = None  # the path and cause that stop all indexing
        self.attachments = AttachmentIndexer(root, index, self._is_note_known)
        self.observers: list[Callable[[Collection[str]], None]] = []  # given what was compared
        self.conventions: Conventions | None = None
        self._index = index
        self._placed_by: Conventions | None = None
        self._folders: set[str] = set()
        self._identity: object = None
        self._pool: ReaderPool | None = None
        self._stale: set[str] = set()  # see `mark_stale`

    @property
    def exclusions(self) -> Exclusions | None:
        return self._index.policy.exclusions

    def compare(self, paths: Collection[str], from_scratch: bool = False) -> list[str]:
        """Drop what is gone from these files and folders, and queue what has changed.

        The empty path is the whole vault. `from_scratch` trusts nothing that is known.
        Returns the notes queued.
        """
        moves = self.protections.moves
        try:
            paths = self._follow_conventions(paths)
            paths, listing = self._scanner.scan(
                {""} if self.halted else paths,
                self.follow_symlinks,
                partial(self._check_present, from_scratch),
            )
        except (NotewatchError, OSError) as error:
            path = error.path if isinstance(error, UnreadableRulesError) else ""
            self.halted = (path, str(error))
            self.backlog.clear()
            self._placed_by = None
            return []
        self.halted = None
        if "" in paths:
            self._folders.clear()
        self._folders |= listing.folders
        for path in listing.temporary_files:
            remove_stale_temporary(self.root / path)
        detached = self._drop_missing(paths, listing, from_scratch)
        queued = self._queue_changed(paths, listing, from_scratch)
        if moves != self.protections.moves:  # a moved file may carry held-back text
            self.mark_stale(queued)
        self._scanner.publish(listing.unreadable)
        self.attachments.scanned(paths, listing.attachments, detached, from_scratch)
        self._settle_attachments()
        for observer in self.observers:
            observer(paths)
        return queued

    def mark_stale(self, queued: Iterable[str]) -> None:
        """Holds changed notes back until they are read, since they may now be private."""
        notes = self._index.notes
        changed = {p for p in queued if p in notes and notes[p].stamp != self.backlog[p].stamp}
        if changed - self._stale:
            self._stale |= changed
            self._index.policy.set_stale(self._stale)
            self.backlog = {path: self.backlog[path] for path in changed} | self.backlog

    def read_now(self, paths: Iterable[str]) -> None:
        """Read these queued notes ahead of the rest."""
        jobs = [self.backlog[path] for path in paths]
        self._apply([read_note(self.root, job) for job in jobs], urgent=True)

    def read_some(self) -> None:
        if len(self.backlog) >= _MIN_FILES_FOR_POOL and not self._pool:
            self._pool = ReaderPool(self.root)
        try:
            if self._pool:
                outcomes = self._pool.read_some(self.backlog)
            else:
                outcomes = [read_note(self.root, j) for j in islice(self.backlog.values(), _BATCH)]
            self._apply(outcomes, urgent=False)
        except NotewatchError:  # a worker was killed
            self.close()
            raise

    def close(self) -> None:
        if self._pool:
            self._pool.close()
            self._pool = None

    def generated_pages(self) -> list[str]:
        with self._index.lock:
            return [p for p, read in self.unindexed.items() if read.left_out is NotANote.GENERATED]

    def _follow_conventions(self, paths: Collection[str]) -> Collection[str]:
        """Returns the paths to compare: all of them, if Obsidian's settings have changed."""
        old = self.conventions
        if old and "" not in paths and not self.halted and not any(map(affects_conventions, paths)):
            return paths
        self.conventions = Conventions(self.root, old)
        return paths if old and not self.conventions.differs_from(old) else {""}

    def _job(self, path: str, stamp: Stamp, known: Note | None) -> ReadJob:
        """An unchanged note is parsed again if its placement or the parser has changed."""
        assert self.conventions
        placement, protection = self.conventions.placement(path), self.protections.present.get(path)
        is_current = known and known.placement == placement and not known.is_outdated
        digest = known.digest if known and is_current else None
        return ReadJob(
            path, stamp, digest, protection.private_lines if protection else 0, placement
        )

    def _is_note_known(self, path: str) -> bool:
        is_indexed = path in self._index.notes and is_note_path(path)
        return is_indexed or path in self.backlog or path in self.unindexed

    def _settle_attachments(self) -> None:
        private: dict[str, References] = {}
        image_notes: dict[str, References] = {}
        for path, outcome in self.unindexed.items():
            if outcome.references:
                (image_notes if outcome.follows_image else private)[path] = outcome.references
        self.attachments.settle(private, image_notes, self.backlog)
        self._follow_images(image_notes.keys())

    def _follow_images(self, held: Collection[str]) -> None:
        """An image's own note has its text, so it leaves the index and returns with the image."""
        index, private = self._index, self._index.policy.attachments.private
        leaving = {path for path in private if path in index.notes and is_note_path(path)}
        with index.lock:
            for path in leaving:
                self.unindexed[path] = _image_note_outcome(index.notes[path])
        index.apply(Change(dropped=leaving), urgent=True)
        for path in leaving & self.backlog.keys():  # or it would count as unchanged and indexed
            self.backlog[path] = self._job(path, self.backlog[path].stamp, None)
        for path in set(held) - private:
            self.backlog.setdefault(path, self._job(path, self.unindexed[path].stamp, None))

    def _check_present(self, from_scratch: bool) -> None:
        """Raises if the vault looks unmounted. Deleting its last note does not count."""
        identity = os.stat(self.root)[1:3] if self.root.exists() else None  # inode and device
        may_lose = 1 if identity == self._identity else 0
        check_present(
            self.root, expect_files=len(self._index.notes) > may_lose and not from_scratch
        )
        self._identity = identity

    def _among(self, known: Collection[str], paths: Collection[str]) -> set[str]:
        """Those of `known` that are at or below `paths`."""
        if "" in paths:
            return set(known)
        found = {path for path in paths if path in known}
        if folders := tuple(path + "/" for path in paths if path in self._folders):
            found.update(path for path in known if path.startswith(folders))
        return found

    def _drop_missing(
        self, paths: Collection[str], listing: Listing, from_scratch: bool
    ) -> set[str]:
        """Returns the attachments that are gone."""
        index, exclusions = self._index, self.exclusions
        assert exclusions

        def is_gone(path: str) -> bool:
            if exclusions.reason_with_parents(path):
                return True
            if (
                not from_scratch
                and path in index.notes
                and (mount := self._lost_mount(index.notes[path]))
            ):
                listing.unreadable.add(mount)
                listing.problems[mount] = (
                    "Its drive is not mounted. If it is gone for good, run `notewatch reindex`."
                )
            return not any(within(path, unreadable) for unreadable in listing.unreadable)

        def missing(known: Collection[str], listed: Collection[str]) -> set[str]:
            return {path for path in self._among(known, paths).difference(listed) if is_gone(path)}

        dropped = missing(index.notes, listing.notes.keys() | listing.attachments.keys())
        detached = missing(self.attachments.files, listing.attachments)
        for path in self._among(self.backlog, paths).difference(listing.notes):
            del self.backlog[path]
        with index.lock:
            for path in missing(self.unindexed, listing.notes):
                del self.unindexed[path]
                index.policy.private_notes.discard(path)
            for path in self._among(self.problems, paths):
                del self.problems[path]
            self.problems.update(listing.problems)
        index.apply(Change(dropped=dropped, detached=detached & index.attachments))
        self._clear_stale(dropped, urgent=True)
        return detached

    def _lost_mount(self, note: Note) -> str | None:
        """The folder at which this note's file system used to be, if it no longer is."""
        if not note.stamp.mounted:
            return None
        folder = next(p for p in (self.root / note.path).parents if os.path.exists(p))
        if folder == self.root or folder.stat().st_dev != self.root.stat().st_dev:
            return None
        return folder.relative_to(self.root).as_posix()

    def _queue_changed(
        self, paths: Collection[str], listing: Listing, from_scratch: bool
    ) -> list[str]:
        queued = []
        # Placing every note would slow each rescan, so it is done once for each set of settings.
        placed, conventions = self._placed_by, self.conventions
        check_placements = not placed or not conventions or conventions.differs_from(placed)
        if "" in paths:
            self._placed_by = None if listing.unreadable else conventions
        for path, stamp in listing.notes.items():
            note = None if from_scratch else self._index.notes.get(path)
            # A file that an event names is hashed even so: its clock may be too coarse.
            is_changed = from_scratch or path in paths or stamp != self._known_stamp(path)
            if is_changed or (check_placements and self._has_new_placement(path, note)):
                self.backlog[path] = self._job(path, stamp, note)
                queued.append(path)
        return queued

    def _has_new_placement(self, path: str, note: Note | None) -> bool:
        known = self.backlog.get(path) or note
        assert self.conventions
        return known is not None and known.placement != self.conventions.placement(path)

    def _known_stamp(self, path: str) -> Stamp | None:
        known = self._index.notes.get(path) or self.unindexed.get(path)
        return known.stamp if known else None

    def _clear_stale(self, paths: set[str], urgent: bool) -> None:
        """Each change of the policy costs a new graph, so a bulk read is announced at its end."""
        if self._stale & paths:
            self._stale -= paths
            if urgent or not self._stale:
                self._index.policy.set_stale(self._stale)

    def _apply(self, outcomes: list[ReadOutcome], urgent: bool) -> None:
        index, change = self._index, Change()
        with index.lock:
            for outcome in outcomes:
                path = outcome.path
                if outcome.unreadable:
                    self.problems[path] = outcome.unreadable
                    continue
                self.unindexed.pop(path, None)
                if outcome.note and path in index.policy.attachments.private:
                    outcome = _image_note_outcome(outcome.note)
                if outcome.left_out is NotANote.PRIVATE:
                    index.policy.private_notes.add(path)
                else:
                    index.policy.private_notes.discard(path)
                if outcome.note:
                    change.put.append(outcome.note)
                elif outcome.left_out or outcome.refused:
                    self.unindexed[path] = outcome
                    if path in index.notes:
                        change.dropped.add(path)
                elif not outcome.gone and index.notes[path].stamp != outcome.stamp:
                    change.restamped.append(index.notes[path].updated(stamp=outcome.stamp))
        for outcome in outcomes:
            if outcome.note or outcome.private_lines:
                self.protections.change(outcome.path, private_lines=outcome.private_lines)
        index.apply(change, urgent)
        for outcome in outcomes:
            del self.backlog[outcome.path]
        self._clear_stale({outcome.path for outcome in outcomes}, urgent)
        self._settle_attachments()
        self._scanner.publish()
        self.protections.save()
        # Whether a vanished file was deleted, or its drive has gone, is the scan's to say.
        if gone := {outcome.path for outcome in outcomes if outcome.gone}:
            self.compare(gone)


def _image_note_outcome(note: Note) -> ReadOutcome:
    outcome = ReadOutcome(note.path, note.stamp, left_out=NotANote.PRIVATE, follows_image=True)
    outcome.references = references_of(note)
    return outcome
