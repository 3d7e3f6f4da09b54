"""Listing notes."""

import heapq
from typing import Annotated, Literal

from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, operation
from daemon.runtime.pipeline import Pipeline
from indexers.index.view import VaultView
from indexers.search.filters import Filters
from indexers.vault.note import Kind
from indexers.vault.paths import fold, is_note_path


class ListNotesParams(Filters, kw_only=True):
    sort: Annotated[
        Literal["modified", "date", "path"],
        Meta(description="By last change or by the note's own date, the newest first; or by path."),
    ] = "modified"
    limit: Annotated[int, Meta(ge=1, le=1_000_000, description="How many.")] = 50
    offset: Annotated[int, Meta(ge=0, le=10_000_000, description="How many to skip.")] = 0


class NoteEntry(Struct, omit_defaults=True):
    path: str
    title: str
    description: str
    type: str
    project: str
    date: str
    kind: Kind = Kind.NOTE
    status: str = ""
    date_is_guess: bool = False  # the day on which its file last changed
    superseded_by: str = ""


class NoteList(Struct):
    notes: list[NoteEntry]
    total: int
    warnings: list[str]


@operation("list", USER_AND_CLAUDE)
def list_notes(params: ListNotesParams, view: VaultView, pipeline: Pipeline) -> NoteList:
    projects = view.projects()
    test = params.predicate(projects.members_named)
    notes = [note for note in view.notes() if is_note_path(note.path)]
    notes = list(filter(test, notes))
    end = params.offset + params.limit
    if params.sort == "path":
        page = heapq.nsmallest(end, notes, lambda n: (fold(n.path), n.path))
    elif params.sort == "date":
        page = heapq.nlargest(end, notes, lambda n: (n.date, n.stamp.modified_ns, n.path))
    else:
        page = heapq.nlargest(end, notes, lambda n: (n.stamp.modified_ns, n.path))
    entries = [
        NoteEntry(
            path=note.path,
            title=note.title,
            description=note.description,
            type=note.type,
            project=next((project.name for project in projects.of(note)), ""),
            date=note.date,
            kind=note.kind,
            status=note.status,
            date_is_guess=not note.is_date_known,
            superseded_by=note.superseded_by,
        )
        for note in page[params.offset :]
    ]
    warnings = pipeline.warnings() + projects.warnings(params.project)
    if not notes:
        warnings += params.warnings(view.notes())
    return NoteList(entries, len(notes), warnings)
