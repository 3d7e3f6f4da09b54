"""Showing the model's proposals for thin notes as diffs, and applying them when told to."""

from collections.abc import Collection
from difflib import unified_diff

from msgspec import Struct

from daemon.features.entities.enrichment import named_notes
from daemon.features.entities.extraction import ExtractionStage
from daemon.features.entities.model_calls import ModelCallsStage
from daemon.features.notes.editor import NoteEditor, parse_new
from daemon.features.notes.header import set_property
from daemon.features.notes.versions import version
from indexers.base.errors import NotewatchError
from indexers.entities.proposals import Part, RejectedError, is_thin, mentions, propose
from indexers.models.llm.llm import Llm
from indexers.models.llm.provider import UnavailableError
from indexers.privacy.audience import Audience
from indexers.vault.note import Note
from indexers.vault.properties import read_header


class Proposal(Struct):
    path: str
    diff: str = ""
    applied: bool = False
    rejected: str = ""


class Proposals(Struct):
    proposals: list[Proposal]
    stopped: str = ""


def propose_for(
    editor: NoteEditor,
    model_calls: ModelCallsStage,
    extraction: ExtractionStage,
    llm: Llm,
    part: Part,
    names: Collection[str],
    limit: int,
    apply: bool,
) -> Proposals:
    """Call it within `ModelCallsStage.manual_run`.

    Answers are cached, so a later run with `apply` writes what an earlier one showed.
    """
    view, claude = editor.view, editor.view.narrowed(Audience.CLAUDE)

    def is_usable(note: Note) -> bool:
        """Text that is restricted from Claude must not be copied into a note that Claude sees."""
        return extraction.is_readable(note) and claude.allows(note.path)

    notes = list(filter(None, map(view.note, named_notes(editor, extraction, names))))
    if not notes:
        with view.lock:
            graph = view.graph()
            thin = [note for note in view.notes() if is_thin(note, part)]
            thin.sort(key=lambda note: (-len(graph.edges_to(note.path)), note.path))
        for note in filter(extraction.is_readable, thin):
            has_text = part == "description" and any(chunk.text for chunk in note.chunks)
            if has_text or mentions(claude, note, is_usable):
                notes.append(note)
            if len(notes) == limit:
                break
    # Before any is applied, since that could change what the next one draws on.
    material = [(note, mentions(claude, note, is_usable)) for note in notes]
    result = Proposals([])
    model_calls.remaining = lambda: len(notes) - len(result.proposals)
    llm.resume()
    for note, others in material:
        if model_calls.cancelled.is_set():
            break
        try:
            model_calls.reread([note.path, *others])
            if not all((other := claude.note(p)) and is_usable(other) for p in others):
                raise RejectedError("A note that it draws on has changed. Run it again.")
            result.proposals.append(_propose_for_note(editor, llm, note, part, others, apply))
        except UnavailableError as error:
            result.stopped = str(error)
            break
        except NotewatchError as error:
            result.proposals.append(Proposal(note.path, rejected=str(error)))
    return result


def _propose_for_note(
    editor: NoteEditor, llm: Llm, note: Note, part: Part, others: dict[str, str], apply: bool
) -> Proposal:
    if part == "description" and not is_thin(note, part):
        raise RejectedError("It has a description, which would be lost.")
    file = editor.view.read(note)
    old, file_digest = file.text, file.digest
    body = read_header(old).body.strip("\n")
    text = propose(llm, note.masked or note, body, part, others)
    if part == "description":
        new = set_property(old, "description", text)
    else:
        head = old[: old.rindex(body)] if body else old.rstrip("\n")
        if not body and head.strip():
            head += "\n"
        new = head + text.lstrip("\n") + "\n"
        if read_header(new).properties != read_header(old).properties:
            raise RejectedError("The proposal changes the note's properties.")
    parse_new(new)
    before, after = (whole.removesuffix("\n").split("\n") for whole in (old, new))
    diff = "\n".join(unified_diff(before, after, f"a/{note.path}", f"b/{note.path}", lineterm=""))
    if apply:
        editor.change(note, lambda _: new, expected_version=version(file_digest))
    return Proposal(note.path, diff, apply)
