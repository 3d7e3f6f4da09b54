"""Listing tasks."""

import heapq
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from daemon.api.registry import USER_AND_CLAUDE, operation
from daemon.runtime.pipeline import Pipeline
from indexers.index.view import VaultView
from indexers.search.filters import Filters, read_day, tag_names
from indexers.vault.note import Kind, Note, Task
from indexers.vault.paths import fold, within


class TasksParams(Filters, kw_only=True):
    done: Annotated[bool, Meta(description="Finished tasks, instead of open ones.")] = False
    due_before: Annotated[
        str, Meta(description="Only those due before this day: 2026-03-01, today, or ahead: 7d.")
    ] = ""
    limit: Annotated[int, Meta(ge=1, le=1_000_000, description="How many.")] = 1000
    offset: Annotated[int, Meta(ge=0, le=10_000_000, description="How many to skip.")] = 0


class TaskEntry(Struct, omit_defaults=True):
    path: str
    line: int
    text: str
    done: bool
    due: str | None
    state: str = "open"  # or `in progress` or `done`
    status: str = ""  # of its note


class TaskList(Struct):
    tasks: list[TaskEntry]
    total: int
    warnings: list[str]


@operation("tasks", USER_AND_CLAUDE)
def list_tasks(params: TasksParams, view: VaultView, pipeline: Pipeline) -> TaskList:
    """List open tasks, the earliest due first."""
    states = ("done",) if params.done else ("open", "in progress")
    before = params.due_before and read_day(params.due_before, ahead=True)
    # A project and a tag are tested on each task, since one note holds tasks of many subjects.
    test = replace(params, project="", tag="").predicate(lambda _: ())
    tags = tag_names(params.tag)
    found = [
        (note, task)
        for note in view.notes()
        if note.tasks and note.kind is not Kind.TEMPLATE and (not test or test(note))
        for task in _tagged(note, tags)
        if task.state in states and (not before or "" < task.due < before)
    ]
    warnings = pipeline.warnings()
    if params.project:
        projects = view.projects()
        project = projects.find(params.project)
        found = [pair for pair in found if project and projects.belongs(project, *pair)]
        warnings += projects.warnings(params.project)
    if not found:
        warnings += params.warnings(view.notes())
    end = params.offset + params.limit
    page = heapq.nsmallest(end, found, lambda f: (f[1].due or "never", f[0].path, f[1].line))
    entries = [
        TaskEntry(n.path, t.line, t.text, params.done, t.due or None, t.state, n.status)
        for n, t in page[params.offset :]
    ]
    return TaskList(entries, len(found), warnings)


def _tagged(note: Note, wanted: list[str]) -> Iterable[Task]:
    """Returns the tasks with these tags. A note's tag counts unless it is on a task or an entry."""
    if not wanted:
        return note.tasks
    mentions = [*(task.mentions for task in note.tasks), *(c.mentions for c in note.chunks)]
    shared = set(note.tags).difference(*map(_tags, mentions))
    shared.update(tag_names(note.properties.get("tags")))
    return (
        task
        for task in note.tasks
        if all(any(within(own, tag) for own in shared | _tags(task.mentions)) for tag in wanted)
    )


def _tags(mentions: Iterable[str]) -> set[str]:
    return {fold(name[1:]) for name in mentions if name.startswith("#")}
