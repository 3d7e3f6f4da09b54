"""Finding the project of a checkout, and those of the checkouts beside it.

`Projects` knows what properties, folders, tags and links say. Many vaults say less: one note tells
where the code lives, and a memory names its repository in passing. That is added here.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from indexers.index.view import VaultView
from indexers.vault.names import name_key, name_words
from indexers.vault.note import Kind, Note
from indexers.vault.paths import within
from indexers.vault.projects import Project

MAX_MENTIONS = 300  # a name in more notes than this is a common word
OPENING_CHARS = 500
_MAX_NEIGHBOURS = 200


@dataclass
class KnownProject:
    """A project, with what else shows that a note is its own."""

    project: Project
    names: set[str]
    folder: str = ""
    checkout: Path | None = None
    parents: tuple[Project, ...] = ()  # what its own note gives as its `project`


def identify(view: VaultView, names: list[str]) -> KnownProject | None:
    """The project that goes by one of these names, the likeliest of which is first."""
    projects = view.projects()
    project, folder = projects.find(*names), ""
    page = view.note(project.note) if project else None
    if not (project and (page or project in projects.all())):
        page = next(filter(None, (_page_naming(view, name) for name in names)), None)
    if page and project not in projects.all():
        project = next(iter(projects.of(page)), None) or Project(
            name_key(page.stem), page.stem, page.path
        )
        if project not in projects.all():
            folder = page.path.rpartition("/")[0]
    if not project:
        # Memories may name a repository that has no note of its own.
        name = names[0] if names and _is_distinctive(view, names[0]) else ""
        is_named = name and view.lookup.with_phrase(name, MAX_MENTIONS)
        return KnownProject(Project(name_key(name), name), {name}) if is_named else None
    known = KnownProject(project, {project.name, *names[:1]}, folder)
    if page:  # the tag `p/atlas` on the page "Nephron atlas" marks that project's notes
        known.parents = projects.of(page) if page.projects else ()
        words = name_words(project.name)
        known.names.update(page.aliases, (t for t in page.tags if t.split("/")[-1] in words))
    return known


def _is_distinctive(view: VaultView, name: str) -> bool:
    """`acme-web` and `kubelet` can only mean the repository, unlike `website`."""
    model = view.model
    is_rare = bool(model and model.lexicon and not model.knows(name))
    return len(name_words(name)) > 1 or (is_rare and len(name) > 3)


def _page_naming(view: VaultView, repository: str) -> Note | None:
    """The note that opens by saying that this is its repository."""
    before = r"(?i:\b(?:repo\w*|code)\b[^.\n]{0,50}|\bin )"
    said = re.compile(rf"{before}(?<![\w/-]){re.escape(repository)}(?![\w/-])")
    pages = [
        note
        for note in view.lookup.with_phrase(repository, MAX_MENTIONS)
        if note.kind in (Kind.NOTE, Kind.PROJECT)
        and said.search(note.chunks[0].text[:OPENING_CHARS])
    ]
    return min(pages, key=partial(_page_rank, view), default=None)


def _page_rank(view: VaultView, note: Note) -> tuple[object, ...]:
    is_folder_note = note.path.endswith(f"{note.stem}/{note.stem}.md")
    is_page = note.kind is Kind.PROJECT or is_folder_note
    return not is_page, -len(view.backlinks(note.path)), len(note.chunks), note.path


def neighbours(view: VaultView, top: Path) -> Iterator[KnownProject]:
    """The checkouts beside this one are the user's other projects."""
    names = []
    with suppress(OSError), os.scandir(top.parent) as entries:
        folders = (e for e in islice(entries, _MAX_NEIGHBOURS) if e.name != top.name)
        names = sorted(e.name for e in folders if os.path.isdir(f"{e.path}/.git"))
    for name in names:
        if known := identify(view, [name]):
            known.checkout = top.with_name(name)
            yield known


def drop_shared_folders(known: list[KnownProject]) -> None:
    """A folder with the pages of two projects belongs to neither."""
    counts = Counter(folder for folder, _ in {(k.folder, k.project) for k in known})
    for one in known:
        holds_other = any(f != one.folder and within(f, one.folder) for f in counts)
        if counts[one.folder] > 1 or holds_other:
            one.folder = ""
