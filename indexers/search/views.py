"""The search views, kept in step with the notes."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from indexers.base.background import in_background
from indexers.models.embedder import Embedder
from indexers.privacy.policy import Visibility
from indexers.search.column import Column
from indexers.search.keywords import Keywords, KeywordWriter
from indexers.search.layout import Layout
from indexers.search.note_terms import NoteTerms, note_terms
from indexers.search.vectors import Vectors
from indexers.vault.note import Kind, Note

_MAX_CACHED_MASKS = 32
_BATCH = 500


class _Mask:
    def __init__(self) -> None:
        self.passing = Column(np.bool_)  # by slot
        self.restamped: set[int] = set()  # slots to test again


class SearchViews:
    """Has one writer. Readers hold the index's lock, and so see one consistent state."""

    def __init__(self, notes: Iterable[Note], stored_terms: dict[str, NoteTerms]) -> None:
        """`stored_terms` is by path. It may fill while `notes` is read, and is emptied."""
        self.layout = Layout()
        self._writer = KeywordWriter()
        with_terms = (
            (note, stored_terms.pop(note.path) if note.path in stored_terms else note_terms(note))
            for note in notes
        )
        while placed := self.layout.place(islice(with_terms, _BATCH)):
            self.layout.add(placed)
            self._writer.add(placed)
        # tantivy finishes on another core, and the first search waits for it.
        self._keywords: Keywords | Future[Keywords] = in_background(self._writer.commit)
        # The first answers queries. A second is the next model's, while it fills.
        self.vectors: list[Vectors] = []
        self._masks: dict[tuple[Visibility, Hashable], _Mask] = {}

    @property
    def keywords(self) -> Keywords:
        keywords = self._keywords
        return keywords.result() if isinstance(keywords, Future) else keywords

    def prepare(
        self, put: Sequence[Note], drop: Collection[str], urgent: bool
    ) -> Callable[[], None]:
        """Do the slow part of a change. The function returned makes it visible, under the lock."""
        slots = self.layout.slots
        removed = [slots[path] for path in {*drop, *(note.path for note in put)} if path in slots]
        placed = self.layout.place((note, note_terms(note)) for note in put)
        if isinstance(first_commit := self._keywords, Future):
            first_commit.result()
        self._writer.add(placed)
        keywords = self._writer.commit(removed)

        def publish() -> None:
            for slot in removed:
                self.layout.remove(slot)
            self.layout.add(placed)
            self._keywords = keywords
            for vectors in self.vectors:
                for slot in removed:
                    vectors.remove(slot)
                vectors.add_new_notes(urgent)

        return publish

    def restamp(self, note: Note) -> None:
        """The same content with another modification time."""
        self.layout.restamp(note)
        for mask in self._masks.values():
            mask.restamped.add(self.layout.slots[note.path])

    def use_model(self, model: Embedder, known: Mapping[int, bytes]) -> None:
        for same in self.vectors:
            if same.model.fingerprint == model.fingerprint:
                known = same.export()
        others = [v for v in self.vectors[:1] if v.model.fingerprint != model.fingerprint]
        self.vectors = [*others, Vectors(model, self.layout, known)]
        self.promote()

    def promote(self) -> None:
        if len(self.vectors) == 2 and not self.vectors[1].missing:
            del self.vectors[0]

    def visible(
        self, visibility: Visibility, key: Hashable = "", test: Callable[[Note], bool] | None = None
    ) -> NDArray[np.bool_]:
        """By slot, the notes that an audience may see and that pass a test.

        Under the same key, each note is tested only once.
        """
        if not (test or visibility.holds_back_files):
            return self.layout.alive.values

        def passes(note: Note | None) -> bool:
            if note is None or not visibility.allows(note.path):
                return False
            return not test or test(visibility.masked(note))

        mask = self._masks[visibility, key] = self._masks.pop((visibility, key), _Mask())
        notes = self.layout.notes
        mask.passing.extend([passes(note) for note in notes[len(mask.passing) :]])
        while mask.restamped:
            slot = mask.restamped.pop()
            mask.passing.values[slot] = passes(notes[slot])
        if len(self._masks) > _MAX_CACHED_MASKS:
            del self._masks[next(iter(self._masks))]
        passing: NDArray[np.bool_] = mask.passing.values & self.layout.alive.values
        return passing

    def visible_without_journal(self, visibility: Visibility) -> NDArray[np.bool_]:
        """Journal notes mention every file and subject, but are no source on any."""
        return self.visible(visibility, "not the journal", lambda n: n.kind is not Kind.JOURNAL)
