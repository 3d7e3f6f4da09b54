"""Listing entities, and correcting them in a note of the vault."""

from typing import Annotated

from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.entities.extraction import ExtractionStage
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.header import compose
from daemon.features.notes.text_edits import with_final_newline
from indexers.base.errors import NotewatchError
from indexers.entities.corrections import (
    INTRODUCTION,
    NOTE_NAME,
    NOTE_TYPE,
    correction_line,
    holds_corrections,
)
from indexers.entities.listing import EntityEntry, entities_called, entity_entry, stated_names
from indexers.graph.schema import normal_name
from indexers.index.view import VaultView

Name = Annotated[str, Meta(min_length=1, max_length=200)]


class ListEntitiesParams(Params, kw_only=True):
    query: Annotated[str, Meta(description="Part of a name or an alias.")] = ""
    type: Annotated[str, Meta(description="Only this type, such as Person.")] = ""
    limit: Annotated[int, Meta(ge=1, description="How many.")] = 100


class EntityNameParams(Params, kw_only=True):
    name: Name


class ChangeParams(EntityNameParams, kw_only=True):
    to: Name


class EntityList(Struct):
    entities: list[EntityEntry]  # the most mentioned first
    total: int


class CorrectionResult(Struct):
    path: str
    lines: list[str]
    warnings: list[str]


@operation("entities list", USER_AND_CLAUDE)
def list_entities(
    params: ListEntitiesParams, view: VaultView, extraction: ExtractionStage
) -> EntityList:
    extraction.run_now()
    query, kind = normal_name(params.query), normal_name(params.type)
    with view.lock:
        graph = view.graph()
        every = [entity_entry(graph, key) for key in graph.claims]
    found = [
        entity
        for entity in every
        if kind in ("", normal_name(entity.type))
        and any(query in normal_name(name) for name in (entity.name, *entity.aliases))
    ]
    found.sort(key=lambda entity: (-entity.mentions, entity.name, entity.note))
    return EntityList(found[: params.limit], len(found))


@operation("entities merge")
def merge(
    params: ChangeParams, editor: NoteEditor, extraction: ExtractionStage
) -> CorrectionResult:
    return _correct(editor, extraction, params, "merge", params.to)


@operation("entities rename")
def rename(
    params: ChangeParams, editor: NoteEditor, extraction: ExtractionStage
) -> CorrectionResult:
    if not normal_name(params.to):
        raise NotewatchError("The new name is empty.")
    return _correct(editor, extraction, params, "rename", " ".join(params.to.split()))


@operation("entities retype")
def retype(
    params: ChangeParams, editor: NoteEditor, extraction: ExtractionStage
) -> CorrectionResult:
    types = extraction.settings.llm.entity_types
    if not (kind := next((t for t in types if t.lower() == params.to.strip().lower()), "")):
        raise NotewatchError(f"The type must be one of llm.entity_types: {', '.join(types)}.")
    return _correct(editor, extraction, params, "retype", kind)


@operation("entities ignore")
def ignore(
    params: EntityNameParams, editor: NoteEditor, extraction: ExtractionStage
) -> CorrectionResult:
    return _correct(editor, extraction, params, "ignore")


def _correct(
    editor: NoteEditor, extraction: ExtractionStage, params: EntityNameParams, verb: str, *new: str
) -> CorrectionResult:
    extraction.run_now()
    view = editor.view
    with view.lock:
        graph = view.graph()
        keys = entities_called(graph, params.name)
        if verb == "merge":
            into = entities_called(graph, new[0])
            if into == keys:
                raise NotewatchError(f"{params.name!r} and {new[0]!r} are one entity already.")
            new = (entity_entry(graph, into[0]).name,)
        names = dict.fromkeys(name for key in keys for name in stated_names(graph, key))
        claims = [(p, c) for key in keys for p, cs in graph.claims[key].items() for c in cs]
        by_hand = sorted({p for p, c in claims if not extraction.has_extracted(p, c)})
        advice = f"Edit the `entities` and `relations` properties of {', '.join(by_hand[:5])}."
        if all(not extraction.has_extracted(p, c) for p, c in claims):
            raise NotewatchError(f"{params.name!r} was written by hand, not extracted. {advice}")
    lines = [correction_line(verb, name, *new) for name in names]
    path = _append(editor, lines)
    extraction.run_now()
    warnings = [f"It is also written by hand. {advice}"] if by_hand else []
    return CorrectionResult(path, lines, warnings)


def _append(editor: NoteEditor, lines: list[str]) -> str:
    notes = list(filter(holds_corrections, editor.view.notes()))
    added = "\n".join(lines)
    if not notes:
        text = compose({"type": NOTE_TYPE}, f"{INTRODUCTION}\n{added}")
        return editor.create("", NOTE_NAME, text)
    note = max(notes, key=lambda note: note.path)  # the last to be applied
    editor.change(note, lambda text: f"{with_final_newline(text)}{added}\n")
    return note.path
