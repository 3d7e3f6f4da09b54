"""What a review finds, as one audience sees the vault."""

import datetime

from msgspec import Struct

from daemon.features.activity.log import ActivityLog
from daemon.features.review import remedies
from daemon.features.review.duplicates import find_duplicates
from daemon.features.review.outdated import OutdatedPassage, find_outdated, revision, written_at
from daemon.settings.schema import Settings
from indexers.index.view import VaultView
from indexers.vault.kinds import is_skill
from indexers.vault.note import Kind, Note
from indexers.vault.paths import is_note_path, within_any

_QUOTED_CHARS = 200
_MIN_UNUSED_AGE = datetime.timedelta(14)  # a newer memory has had little chance to come up
_NOT_REVIEWED = (Kind.TEMPLATE, Kind.CLIPPING, Kind.JOURNAL)


class OutdatedNote(Struct):
    path: str
    by: str
    line: int
    by_line: int
    date: str  # of the later note
    change: str  # the line that announces it


class Review(Struct):
    outdated: list[OutdatedNote]
    duplicates: list[list[str]]  # the one to keep comes first
    unused: list[str]  # the oldest first
    unused_since: str
    commands: dict[str, dict[str, str]]  # by the name of a list and by path, what settles an item
    keep: str  # the command that takes a note off the lists and leaves it as it is
    written: str | None = None
    warnings: list[str] = []


def review_vault(view: VaultView, log: ActivityLog, settings: Settings) -> Review:
    notes = sorted((n for n in view.notes() if _is_reviewed(n, settings)), key=lambda n: n.path)
    memories = [note for note in notes if _is_memory(note, settings)]
    outdated = find_outdated(view, notes)
    listed = {item.old.note.path for item in outdated}
    groups = []
    for group in find_duplicates(view, [n for n in notes if not n.has_entries], memories):
        if all(_is_memory(note, settings) for note in group):  # a later one may be a correction
            kept, *rest = sorted(group, key=written_at, reverse=True)
        else:
            kept, *rest = sorted(group, key=lambda note: _keep_priority(view, note), reverse=True)
        rest = [n for n in rest if n.path not in listed and remedies.reviewed_on(n) < kept.date]
        revised = {
            n.path: item for n in rest if _is_memory(n, settings) and (item := revision(n, kept))
        }
        outdated += revised.values()
        if rest := [note for note in rest if note.path not in revised]:
            groups.append([kept, *rest])
    old_enough = [n for n in memories if n.date <= str(datetime.date.today() - _MIN_UNUSED_AGE)]
    unused = [n for n in old_enough if not (log.was_used(n.path) or remedies.reviewed_on(n))]
    unused.sort(key=lambda note: note.date)
    commands = {
        "outdated": {item.old.note.path: _update_command(item, settings) for item in outdated},
        "duplicates": {
            note.path: remedies.supersede_command(note, kept)
            if view.backlinks(note.path)  # forgetting it would break those links
            else remedies.forget_command(note)
            for kept, *rest in groups
            for note in rest
        },
        "unused": {note.path: remedies.forget_command(note) for note in unused},
    }
    return Review(
        list(map(_outdated_note, outdated)),
        [[note.path for note in group] for group in groups],
        [note.path for note in unused],
        log.since,
        commands,
        remedies.keep_command(),
    )


def _update_command(item: OutdatedPassage, settings: Settings) -> str:
    """A guess never supersedes a decision record, since a later one often changes only a part."""
    old, new = item.old.note, item.new.note
    is_replaced = _is_memory(old, settings) or item.is_stated
    if is_replaced and old.kind in (Kind.MEMORY, Kind.DECISION) and not new.has_entries:
        return remedies.supersede_command(old, new)
    return remedies.link_command(old, new)


def _is_reviewed(note: Note, settings: Settings) -> bool:
    is_knowledge = note.kind not in _NOT_REVIEWED and not note.is_retired
    return is_note_path(note.path) and is_knowledge and not is_skill(note, settings.skills.folder)


def _is_memory(note: Note, settings: Settings) -> bool:
    """`remember --type decision` gives a note of another kind."""
    is_remembered = (
        within_any(note.path, [settings.memories.folder]) and "description" in note.properties
    )
    return note.kind is Kind.MEMORY or is_remembered or "written_by" in note.properties


def _keep_priority(view: VaultView, note: Note) -> tuple[object, ...]:
    """Of duplicates, the most linked is kept, then the newest, then `Plan` before `Plan 1`."""
    return len(view.backlinks(note.path)), note.date, -len(note.path)


def _outdated_note(item: OutdatedPassage) -> OutdatedNote:
    old, new = item.old, item.new
    text = " ".join(item.change.split()).removeprefix("- ")
    change = text if len(text) <= _QUOTED_CHARS else f"{text[: _QUOTED_CHARS - 1]}…"
    return OutdatedNote(
        old.note.path, new.note.path, old.chunk.line, new.chunk.line, new.note.date, change
    )
