"""The numbering that all search views share.

Each note has a slot, and its chunks have consecutive rows. Both only grow: an edited note gets
new ones, and its old ones lie dead until the views are rebuilt.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from indexers.privacy.masked_notes import masked_chunk
from indexers.search.column import Column
from indexers.search.note_terms import NoteTerms
from indexers.search.packing import pack_notes
from indexers.search.vector_keys import Keys
from indexers.vault.chunks import embedded_text
from indexers.vault.note import Kind, Note
from indexers.vault.paths import is_note_path

_SHORT_CHARS = 300

_PACKING_FROM = 10_000  # notes. Below that, speed matters more than a few megabytes.


class PlacedNote(NamedTuple):
    slot: int
    row: int  # of its first chunk
    note: Note
    terms: NoteTerms


class Layout:
    def __init__(self) -> None:
        self.notes: list[Note | None] = []
        self.slots: dict[str, int] = {}
        self.languages: Counter[str] = Counter()
        self.journal_languages: Counter[str] = Counter()  # a part of `languages`
        self.alive = Column(np.bool_)  # by slot
        self.first_rows = Column(np.intp)  # by slot
        self.days = Column("S10")  # by slot, its own date or that of its last change
        self.is_dated = Column(np.bool_)  # by slot
        self.is_short = Column(np.bool_)  # by slot
        self.owners = Column(np.int32)  # by row
        self.keys = Column(np.int64)  # by row
        self.live_rows = 0
        self._packed = 0  # slots

    def place(self, notes: Iterable[tuple[Note, NoteTerms]]) -> list[PlacedNote]:
        """Where `add` will put these notes."""
        placed, row = [], len(self.keys)
        for slot, (note, terms) in enumerate(notes, len(self.notes)):
            placed.append(PlacedNote(slot, row, note, terms))
            row += len(terms.chunks)
        return placed

    def add(self, placed: Sequence[PlacedNote]) -> None:
        notes = [entry.note for entry in placed]
        self.notes += notes
        self.slots.update((entry.note.path, entry.slot) for entry in placed)
        self.languages.update(entry.note.language for entry in placed)
        journal = (entry.note for entry in placed if entry.note.kind is Kind.JOURNAL)
        self.journal_languages.update(note.language for note in journal)
        self.alive.extend([True] * len(placed))
        self.first_rows.extend([entry.row for entry in placed])
        self.days.extend([entry.note.date for entry in placed])
        self.is_dated.extend([entry.note.is_date_known for entry in placed])
        self.is_short.extend([_is_short(entry.note) for entry in placed])
        self.owners.extend([entry.slot for entry in placed for _ in entry.terms.chunks])
        self.keys.extend([chunk.vector_key for entry in placed for chunk in entry.terms.chunks])
        self.live_rows += sum(len(entry.terms.chunks) for entry in placed)
        if len(self.slots) > _PACKING_FROM:
            pack_notes(filter(None, self.notes[self._packed :]))
            self._packed = len(self.notes)

    def remove(self, slot: int) -> None:
        note = self.note(slot)
        del self.slots[note.path]
        self.languages -= Counter([note.language])
        if note.kind is Kind.JOURNAL:
            self.journal_languages -= Counter([note.language])
        self.notes[slot] = None
        self.alive.values[slot] = False
        self.live_rows -= len(note.chunks)

    def own_languages(self) -> Counter[str]:
        """People talk to Claude in English who keep their notes in another language."""
        return self.languages - self.journal_languages

    def restamp(self, note: Note) -> None:
        slot = self.slots[note.path]
        self.notes[slot], self.days.values[slot] = note, note.date
        self.is_dated.values[slot] = note.is_date_known

    def note(self, slot: int) -> Note:
        note = self.notes[slot]
        assert note is not None
        return note

    def rows(self, slot: int) -> slice:
        first = int(self.first_rows.values[slot])
        return slice(first, first + len(self.note(slot).chunks))

    def text(self, row: int, masked: bool = False) -> str:
        """What the model reads of it."""
        slot = self.owners.values[row]
        note = self.note(slot)
        chunk = note.chunks[row - self.first_rows.values[slot]]
        if masked and note.masked:
            note, chunk = note.masked, masked_chunk(note, chunk)
        return embedded_text(note, chunk)

    def live_keys(self) -> Keys:
        """A key is repeated if several chunks have the same text."""
        keys: Keys = self.keys.values[self.alive.values[self.owners.values]]
        return keys


def _is_short(note: Note) -> bool:
    """Whether it states one thing, as a memory does."""
    if len(note.chunks) > 1 or note.kind in (Kind.TEMPLATE, Kind.JOURNAL):
        return False
    if not is_note_path(note.path):  # a few words in a picture
        return False
    return note.kind is Kind.MEMORY or 0 < len(note.chunks[0].text) <= _SHORT_CHARS
