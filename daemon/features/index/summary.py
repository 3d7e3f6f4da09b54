"""A record that lets `status` answer with no daemon, and without opening the index."""

from msgspec import Struct

from indexers.base.hashing import path_id
from indexers.index.index import Index
from indexers.index.reading import ReadOutcome
from indexers.index.reconcile import Reconciler
from indexers.store.records import Records
from indexers.vault.note import Stamp
from indexers.vault.paths import is_note_path

_RECORD = "summary"


class SummaryEntry(Struct, array_like=True):
    stamp: Stamp
    chunks: int  # none if the file is not a note
    embedded: bool
    problem: str


def write_summary(records: Records, index: Index, reconciler: Reconciler) -> None:
    with index.lock:
        views, notes, unindexed = index.search, dict(index.notes), dict(reconciler.unindexed)
        unembedded = {views.layout.note(slot).path for v in views.vectors for slot in v.missing}
        has_model = bool(views.vectors)
    entries = _unindexed_entries(unindexed)
    for path in filter(is_note_path, notes):  # not the attachments
        note = notes[path]
        embedded = has_model and path not in unembedded
        entries[path_id(path)] = SummaryEntry(note.stamp, len(note.chunks), embedded, note.warning)
    records.write(_RECORD, sorted(entries.items()))


def is_summary_behind(records: Records, index: Index, reconciler: Reconciler) -> bool:
    """Whether it is outdated although the stored notes are not: unindexed files change too."""
    stored = read_summary(records)
    with index.lock:
        count = len(index.notes) - len(index.from_attachments)
        unindexed = dict(reconciler.unindexed)
    others = {id: entry for id, entry in stored.items() if not entry.chunks}
    return others != _unindexed_entries(unindexed) or len(stored) - len(others) != count


def _unindexed_entries(unindexed: dict[str, ReadOutcome]) -> dict[int, SummaryEntry]:
    """By hash, so that the summary does not name private notes."""
    return {path_id(p): SummaryEntry(r.stamp, 0, True, r.refused) for p, r in unindexed.items()}


def read_summary(records: Records) -> dict[int, SummaryEntry]:
    return dict(records.read(_RECORD, list[tuple[int, SummaryEntry]], []))
