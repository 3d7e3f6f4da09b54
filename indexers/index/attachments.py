"""Deciding which attachments are indexed. It runs on the reconciler's thread."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from indexers.base.errors import NotewatchError
from indexers.index.excluded_notes import ExcludedNotes
from indexers.index.index import Change, Index
from indexers.media.canvas import is_canvas_path, read_canvas
from indexers.media.pages import is_pdf_path
from indexers.privacy.attachments import AttachmentVisibility
from indexers.privacy.held_attachments import held_attachments, remember_attachments
from indexers.vault.image_files import is_image_path
from indexers.vault.note import Note, Stamp
from indexers.vault.paths import is_note_path
from indexers.vault.references import References, references_of
from indexers.vault.resolver import Resolver
from indexers.vault.text import read_bytes


class AttachmentIndexer:
    def __init__(self, root: Path, index: Index, is_note_known: Callable[[str], bool]) -> None:
        self.files: dict[str, Stamp] = {}  # every attachment that the scan lists
        self.reads_documents = self.reads_images = True
        self.rebuilds = 0
        self.is_partial = True  # the last decision was made while notes were unread
        # These two are replaced whole, so that any thread can read them.
        self.wanted: dict[str, Stamp] = {}  # the PDFs and images whose text belongs in the index
        self.problems: dict[str, str] = {}
        self.listeners: list[Callable[[], None]] = []  # called when those may have changed
        self._root, self._index = root, index
        self._resolver = Resolver()
        self._excluded_notes = ExcludedNotes(
            root, lambda path: is_note_known(path) or path in self.files
        )
        self._canvases: dict[str, Note] = {}
        self._unread: set[str] = set()  # canvases
        self._broken: dict[str, str] = {}
        self._known: dict[str, References] = {}
        self._indexed: set[str] = set()  # the attachments in `index.notes`
        self._offers: deque[tuple[str, Stamp, Note | None]] = deque()
        self._decided_for: object = None
        self._is_stale = True
        self._changed(Change(put=list(index.notes.values())))
        index.listeners.append(self._changed)
        # The vault may be unmounted, and the stored text must be held back all the same.
        for path in self._indexed:
            note = index.notes[path]
            self.files[path] = note.stamp
            self._resolver.add(path)
            if is_canvas_path(path):
                self._canvases[path], self._known[path] = note, references_of(note)
        held = held_attachments(index.policy)
        index.policy.set_attachments(AttachmentVisibility(self._resolver, self._known, {}, held))

    @property
    def visibility(self) -> AttachmentVisibility:
        return self._index.policy.attachments

    def offer(self, path: str, stamp: Stamp, note: Note | None) -> None:
        """Queues a wanted file's text, or None, from any thread. Refresh the path afterwards."""
        self._offers.append((path, stamp, note))

    def scanned(
        self,
        paths: Collection[str],
        listed: Mapping[str, Stamp],
        gone: set[str],
        from_scratch: bool,
    ) -> None:
        is_any_new = False
        if from_scratch:
            self.rebuilds += 1
        for path in gone:
            if self.files.pop(path, None):
                self._resolver.remove(path)
            self._forget_canvas(path)
        for path, stamp in listed.items():
            if path not in self.files:
                self._resolver.add(path)
                is_any_new = True
            is_changed = from_scratch or self.files.get(path) != stamp
            # A file that an event names is read even so: its clock may be too coarse.
            if is_canvas_path(path) and (is_changed or path in paths):
                self._unread.add(path)
            self.files[path] = stamp
            self._is_stale |= is_changed
        self._is_stale |= bool(gone or self._unread)
        if self.files:
            # No event tells of a note in a dot-folder, so a new file is checked against all.
            self._excluded_notes.update({""} if is_any_new else paths)

    def settle(
        self,
        private: Mapping[str, References],
        image_notes: Mapping[str, References],
        unread: Collection[str],
    ) -> None:
        """While notes are `unread`, text may leave the index but not enter it.

        `image_notes` are out of the index only because their images are.
        """
        unindexed, policy = {**self._excluded_notes.references, **private}, self._index.policy
        rules = (policy.restricted_folders(), policy.settings_problem, held_attachments(policy))
        conditions = (unindexed, image_notes, rules, self.reads_documents, self.reads_images)
        if self._is_stale or conditions != self._decided_for or (self.is_partial and not unread):
            self._decide(unindexed, image_notes, is_complete=not unread)
            self._is_stale, self.is_partial, self._decided_for = False, bool(unread), conditions
            for listener in self.listeners:
                listener()
        offers = [self._offers.popleft() for _ in range(len(self._offers))]
        latest = {path: (stamp, note) for path, stamp, note in offers}
        taken = {p: note for p, (stamp, note) in latest.items() if self.wanted.get(p) == stamp}
        empty = {path for path, note in taken.items() if not note}
        self._index.apply(Change(list(filter(None, taken.values())), dropped=empty & self._indexed))

    def _decide(
        self,
        unindexed: Mapping[str, References],
        image_notes: Mapping[str, References],
        is_complete: bool,
    ) -> None:
        while self._unread:
            self._read_canvas(self._unread.pop())
        policy, known = self._index.policy, {**self._known, **image_notes}
        visibility = AttachmentVisibility(
            self._resolver, known, unindexed, held_attachments(policy)
        )
        filed = set(visibility.image_notes.values())

        def is_searched(path: str) -> bool:
            if not is_image_path(path):
                return self.reads_documents and (is_pdf_path(path) or is_canvas_path(path))
            holders = visibility.holders.get(path)  # an image's own note has its text already
            return self.reads_images and bool(holders and holders.isdisjoint(filed))

        not_private = self.files.keys() - visibility.private
        searched = set(filter(is_searched, not_private))
        change = Change(
            dropped=self._indexed & visibility.private,
            attached=not_private - self._index.attachments,
            detached=visibility.private & self._index.attachments,
        )
        if is_complete:
            canvases = (note for path, note in self._canvases.items() if path in searched)
            change.put = [note for note in canvases if note != self._index.notes.get(note.path)]
            unparsable = self._broken.keys() - self._canvases.keys()
            # One that is indexed and not listed is unreadable, not gone.
            change.dropped |= self._indexed & (not_private - searched | unparsable)
            self.wanted = {p: self.files[p] for p in sorted(searched) if not is_canvas_path(p)}
            remember_attachments(policy, visibility)
        else:
            self.wanted = {p: stamp for p, stamp in self.wanted.items() if p in not_private}
        policy.set_attachments(visibility)
        self.problems = {path: cause for path, cause in self._broken.items() if path in searched}
        self._index.apply(change, urgent=len(change.put) == 1)

    def _read_canvas(self, path: str) -> None:
        try:
            note = read_canvas(path, self.files[path], read_bytes(self._root / path))
        except OSError as error:
            self._broken[path] = f"Cannot be read: {error.strerror}."
            if old := self._index.notes.get(path):  # it is not deleted
                self._canvases[path], self._known[path] = old, references_of(old)
        except (NotewatchError, RecursionError) as error:
            self._broken[path] = str(error)
            self._canvases.pop(path, None)
        else:
            self._broken.pop(path, None)
            self._canvases[path], self._known[path] = note, references_of(note)

    def _forget_canvas(self, path: str) -> None:
        self._unread.discard(path)
        for known in (self._canvases, self._broken, self._known):
            known.pop(path, None)

    def _changed(self, change: Change) -> None:
        self._indexed -= change.dropped
        self._indexed.update(note.path for note in change.put if not is_note_path(note.path))
        now = {path: References() for path in change.dropped if is_note_path(path)}
        now |= {note.path: references_of(note) for note in change.put if is_note_path(note.path)}
        for path, references in now.items():
            if references != self._known.pop(path, References()):
                self._is_stale = True
            if references:
                self._known[path] = references
