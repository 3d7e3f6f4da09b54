"""Committing now, and git as an undo button."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.git.autocommit import AutocommitStage, Committed
from daemon.features.git.diffs import diffs
from daemon.features.git.history import Revision, find_path, revisions
from daemon.features.git.privacy import is_private, visible_revisions, would_be_indexed
from daemon.features.git.repository import Repository
from daemon.features.git.restore import Restorer, write_restored
from daemon.features.notes.editor import NoteEditor, check_inside
from daemon.features.notes.trash import TRASH
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.vault.text import decode

NoteName = Annotated[
    str,
    Meta(min_length=1, max_length=4096, description="A path or a name, also of a deleted note."),
]


class CommitParams(Params):
    confirm: Annotated[bool, Meta(description="Commit even if most notes are gone.")] = False


class HistoryParams(Params, kw_only=True):
    note: NoteName
    limit: Annotated[int, Meta(ge=1, description="How many versions to list.")] = 20
    diff: Annotated[bool, Meta(description="Show what each version changed.")] = False


class RestoreParams(Params, kw_only=True):
    note: NoteName
    version: Annotated[
        str, Meta(description="A commit from `history`. Default: one version back.")
    ] = ""
    preview: Annotated[bool, Meta(description="Print that version, and change nothing.")] = False


class Version(Struct, omit_defaults=True):
    commit: str
    date: str
    author: str
    change: str  # added, edited, renamed or deleted
    path: str  # at that time
    message: str
    diff: str | None = None  # from the version before, in unified format


class History(Struct):
    path: str
    versions: list[Version]
    more: bool


class Restored(Struct, omit_defaults=True):
    path: str
    commit: str
    date: str
    kept: list[str]  # where text that was never committed is now
    text: str | None = None


@operation("commit", USER_AND_CLAUDE, needs="nothing")
def commit(params: CommitParams, view: VaultView, autocommit: AutocommitStage) -> Committed:
    if params.confirm and view.audience is Audience.CLAUDE:
        raise NotewatchError("Only the user can confirm, with `notewatch commit --confirm`.")
    return autocommit.commit_now(params.confirm)


@operation("history", USER_AND_CLAUDE)
def history(
    params: HistoryParams, view: VaultView, pipeline: Pipeline, autocommit: AutocommitStage
) -> History:
    repository = autocommit.repository()
    path, found = _find(view, pipeline, repository, params.note)
    listed = list(islice(found, params.limit + 1))
    # A message may name other notes, which may have become private since.
    for_claude = view.audience is Audience.CLAUDE
    versions = [
        Version(r.commit[:12], r.date, r.author, r.change, r.path, "" if for_claude else r.message)
        for r in listed[: params.limit]
    ]
    if params.diff:
        for version, diff in zip(versions, diffs(view, repository, listed), strict=False):
            version.diff = diff
    return History(path, versions, more=len(listed) > params.limit)


@operation("restore", USER_AND_CLAUDE)
def restore(
    params: RestoreParams,
    view: VaultView,
    editor: NoteEditor,
    pipeline: Pipeline,
    autocommit: AutocommitStage,
) -> Restored:
    repository = autocommit.repository()
    path, found = _find(view, pipeline, repository, params.note)
    past, file = list(found), view.root / path
    if not past:
        raise NotewatchError(f"{path} has never been committed.")
    current = file.read_bytes() if file.is_file() else None
    restorer = Restorer(repository)
    revision, data = restorer.choose(path, past, params.version)
    result = Restored(path, revision.commit[:12], revision.date, [])
    if params.preview:
        result.text = view.mask(decode(data))
        return result
    if current and would_be_indexed(path, data) and is_private(path, current):
        raise NotewatchError(
            f"{path} is private and that version is not, so restoring it would index it. "
            "Read it with --preview, or first remove the `private` property."
        )
    if pipeline.halted:
        raise NotewatchError(pipeline.halted)
    editor.check_writable(path)
    check_inside(view.root, TRASH)
    result.kept = write_restored(repository, path, data, past)
    restorer.record(path, revision, past)
    editor.index_written(path)
    return result


def _find(
    view: VaultView, pipeline: Pipeline, repository: Repository, name: str
) -> tuple[str, Iterator[Revision]]:
    """Returns a note's path and revisions. Claude gets only those that are not held back."""
    for_claude = view.audience is Audience.CLAUDE
    if for_claude:
        pipeline.refresh_or_raise(())
    past = cache(lambda path: revisions(repository, path))

    def visible(path: str) -> Iterator[Revision]:
        return visible_revisions(view, repository, path, past(path))

    def is_visible_now(path: str) -> bool:
        if not view.allows(path):
            return False
        check_inside(view.root, path)
        if (file := view.root / path).is_file():
            return would_be_indexed(path, file.read_bytes())
        return any(visible_revisions(view, repository, path, past(path)[:1]))

    known = [note.path for note in view.notes()]
    paths = [p for p in find_path(repository, name, known) if not for_claude or is_visible_now(p)]
    if not paths:
        raise NotewatchError(
            f"There is no note {name!r}, now or in git's history. "
            f"One that was deleted before its first commit may be in the vault's {TRASH} folder."
        )
    if len(paths) > 1:
        listed = ", ".join(paths[:5])
        raise NotewatchError(f"{name!r} could be several notes. Give its path: {listed}.")
    check_inside(view.root, paths[0])
    return paths[0], visible(paths[0]) if for_claude else iter(past(paths[0]))
