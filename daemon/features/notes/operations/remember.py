"""Writing a memory as a note."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.notes import memory_note
from daemon.features.notes.duplicates import Relation, near_duplicates
from daemon.features.notes.editor import NoteEditor, parse_new
from daemon.features.notes.encoding import clean
from daemon.features.notes.file_names import file_name, wikilink
from daemon.features.notes.supersede import find_current, retire
from daemon.runtime.project import checkout, project_names
from daemon.runtime.runtime import Runtime
from indexers.base.errors import NotewatchError
from indexers.base.files import WRITING
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.vault.note import Note
from indexers.vault.paths import stem
from indexers.vault.properties import lookup, read_header

MAX_MEMORY_CHARS = 1_000_000
_QUOTED_CHARS = 300
_PERSONAL_TYPES = ("user", "preference")  # these hold in every project

Line = Annotated[str, Meta(max_length=1000)]
Lines = Annotated[tuple[Line, ...], Meta(max_length=500)]


class RememberParams(Params, kw_only=True):
    text: Annotated[
        str, Meta(max_length=MAX_MEMORY_CHARS, description="The fact and why it holds. Markdown.")
    ]
    name: Annotated[Line, Meta(description="A short title. Default: the first words.")] = ""
    description: Annotated[Line, Meta(description="One line. Default: the first sentence.")] = ""
    type: Annotated[
        Line,
        Meta(description="Such as user (a standing preference), feedback, decision or reference."),
    ] = ""
    project: Annotated[
        Line | None,
        Meta(description="Default: the current repository, except for type user. Empty for none."),
    ] = None
    paths: Annotated[
        Lines,
        Meta(description="Globs of the files that it applies to, such as src/api/**/*.ts."),
    ] = ()
    when: Annotated[
        Line, Meta(description='The situation that it applies in, such as "adding a migration".')
    ] = ""
    tags: Lines = ()
    links: Annotated[Lines, Meta(description="Related notes, by path or name.")] = ()
    entities: Annotated[Lines, Meta(description='Such as "Arthur (Person)" or "Zabbix".')] = ()
    relations: Annotated[Lines, Meta(description='Such as "Arthur -MAINTAINS-> Zabbix".')] = ()
    supersedes: Annotated[Line, Meta(description="An older note that this one replaces.")] = ""
    extract: bool = True  # false keeps the language model from extracting entities from it
    folder: Annotated[
        Line, Meta(description="Default: the project's, below `memories.folder`.")
    ] = ""
    path: Annotated[
        Line, Meta(description="The new note's path, only if the user wants it in a given place.")
    ] = ""
    cwd: str = ""  # the caller's working folder, which gives the default project


class SimilarNote(Struct):
    path: str
    title: str
    similarity: float
    relation: Relation  # what the new memory seems to do to it
    text: str


class Remembered(Struct):
    path: str
    similar: list[SimilarNote]
    superseded: str | None
    warnings: list[str]


@operation("remember", USER_AND_CLAUDE)
def remember(
    params: RememberParams, view: VaultView, editor: NoteEditor, runtime: Runtime
) -> Remembered:
    with WRITING:  # or two callers could both supersede one note
        old = find_current(editor, params.supersedes) if params.supersedes else None
        path = _write(editor, runtime, params, old)
        if old:
            try:
                retire(editor, old, path)
            except (NotewatchError, OSError):  # both notes change, or neither
                (view.root / path).unlink()
                editor.index_written(path)
                raise
    warnings = editor.await_vectors(path)
    note = view.note(path)
    alike = near_duplicates(view, note) if note else []
    similar = [
        SimilarNote(other.path, other.title, similarity, relation, passage[:_QUOTED_CHARS])
        for other, passage, similarity, relation in alike
    ]
    return Remembered(path, similar, old.path if old else None, warnings)


def _write(editor: NoteEditor, runtime: Runtime, params: RememberParams, old: Note | None) -> str:
    text = clean(params.text).removeprefix("\ufeff")
    if not text.strip():
        raise NotewatchError("There is nothing to remember: the text is empty.")
    if params.path and params.folder:
        raise NotewatchError("Give a path or a folder, not both.")
    path = params.path and editor.free_path(params.path)
    given = {
        "name": memory_note.one_line(params.name) or stem(path) or None,
        "description": memory_note.one_line(params.description) or None,
        "type": memory_note.one_line(params.type) or None,
        "project": params.project and memory_note.one_line(params.project),
        "paths": memory_note.lines(params.paths),
        "when": memory_note.one_line(params.when) or None,
        "tags": memory_note.tags(params.tags),
        "links": memory_note.links(params.links),
        "entities": memory_note.lines(params.entities),
        "relations": memory_note.relations(params.relations),
        "supersedes": wikilink(old.path) if old else None,
        "written_by": "Claude" if editor.view.audience is Audience.CLAUDE else None,
        "extract": None if params.extract else False,
    }
    if old:
        defaults = {"type": old.type or "memory", "project": _project_of(editor.view, old)}
    else:
        defaults = {"type": "memory", "project": _current_project(editor.view, params, text)}
    text = memory_note.memory_text(text, given, defaults)
    note = parse_new(text)
    if path:
        editor.create_at(path, text)
        return path
    folder = runtime.settings.memories.folder
    if note.project:
        folder += "/" + file_name(note.project)
    return editor.create(params.folder or folder, note.name, text)


def _project_of(view: VaultView, note: Note) -> str:
    return note.project or next((project.name for project in view.projects().of(note)), "")


def _current_project(view: VaultView, params: RememberParams, text: str) -> str:
    """Returns the vault's name for the caller's project: Storefront for `storefront-web`."""
    kind = params.type or str(lookup(read_header(text).properties, "type"))
    if not params.cwd or kind.strip().lower() in _PERSONAL_TYPES:
        return ""
    if not checkout(params.cwd) or Path(params.cwd).resolve().is_relative_to(view.root):
        return ""
    name = next(iter(project_names(params.cwd)), "")
    project = view.projects().find(name)
    return project.name if project else name
