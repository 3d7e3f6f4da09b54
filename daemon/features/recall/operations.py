"""Answering Claude Code's hooks."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from daemon.api.hook_payload import HookListeners, HookObservers, HookPayload
from daemon.api.registry import Params, operation
from daemon.features.activity.log import ActivityLog
from daemon.features.activity.notice import injection_notice
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.recall.context import MAX_CHARS, size
from daemon.features.recall.recaller import Recaller
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.project import is_disabled
from daemon.runtime.runtime import Runtime
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience

_WRITING_TOOLS = ("Write", "Edit", "MultiEdit")
_TALKING_EVENTS = ("SessionStart", "UserPromptSubmit")
# What `activity` calls the injection at each event.
_OCCASIONS = {
    "SessionStart": "brief",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "file",
    "PostToolUseFailure": "error",
}


class ExplainParams(Params, kw_only=True):
    prompt: str
    cwd: str = ""


class ExplainedNote(Struct):
    path: str
    line: int
    relevance: float
    injected: bool
    reason: str
    signals: dict[str, float]


class Recall(Struct):
    context: str
    reason: str  # why nothing is injected
    candidates: list[ExplainedNote] = []
    project: str = ""


@operation("hook", needs="vectors", answers=Audience.CLAUDE)
def hook(
    params: HookPayload,
    view: VaultView,
    runtime: Runtime,
    pipeline: Pipeline,
    embedding: EmbeddingStage,
    recaller: Recaller,
    observers: HookObservers,
    listeners: HookListeners,
    activity: ActivityLog,
) -> dict[str, Any]:
    """The result is what the hook prints."""
    event = params.hook_event_name
    if event == "NotewatchDoctor":  # `doctor` proves the round trip
        return {"echo": params.session_id}
    if event == "PostToolUse" and (path := _vault_file(view.root, params)):
        if wrote := params.tool_name in _WRITING_TOOLS:
            pipeline.refresh([path])
            embedding.wait([path], 0.5)
        activity.add("edit" if wrote else "read", [path], params.cwd, wrote, used=not wrote)
    if any(is_disabled(runtime.settings, folder) for folder in params.folders):
        return {}
    for observer in observers:
        observer(params)
    if blocked := view.visibility.blocked:
        is_shown = event in _TALKING_EVENTS
        return {"systemMessage": f"notewatch gives Claude no notes. {blocked}"} if is_shown else {}
    if event == "UserPromptSubmit":
        embedding.await_model(0.5)
    context = recaller.recall(params)
    text, notes = (context.text(), context.notes) if context else ("", [])
    for listener in listeners:
        more = listener(params)
        if more and event in _TALKING_EVENTS and size(text + more.text) < MAX_CHARS:
            text, notes = f"{text}\n{more.text}".strip(), [*notes, *more.notes]
    if not text:
        return {}
    activity.add(_OCCASIONS.get(event, event), notes, params.cwd, used=True)
    output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    is_shown = bool(notes) and runtime.settings.claude.show_injections
    return {**output, "systemMessage": injection_notice(notes)} if is_shown else output


@operation("hook explain", needs="vectors", answers=Audience.CLAUDE)
def explain(
    params: ExplainParams, runtime: Runtime, embedding: EmbeddingStage, recaller: Recaller
) -> Recall:
    if params.cwd and is_disabled(runtime.settings, params.cwd):
        return Recall("", "notewatch is turned off for this project.")
    embedding.await_model()
    payload = HookPayload("UserPromptSubmit", cwd=params.cwd, prompt=params.prompt)
    selection = recaller.selection(payload, "Notes that may bear on this prompt")
    selection.given = set()
    candidates = []
    for candidate, reason in recaller.answer_prompt(selection, payload):
        # Whatever its own relevance, a note is also given when it changes another.
        is_injected = candidate.note.path in selection.context.notes
        candidates.append(
            ExplainedNote(
                candidate.note.path,
                candidate.chunks[0].line,
                round(candidate.relevance, 3),
                is_injected,
                "" if is_injected else reason,
                {name: round(float(value), 3) for name, value in candidate.signals.items()},
            )
        )
    text, project = selection.context.text(), selection.scope.project
    reason = "" if text else "No note is relevant and current."
    return Recall(text, reason, candidates, project.name if project else "")


def _vault_file(root: Path, payload: HookPayload) -> str:
    """Returns the path in the vault of the file that a tool used, or nothing if it is elsewhere."""
    file = payload.tool_input.get("file_path")
    if not isinstance(file, str) or "\0" in file:
        return ""
    path = os.path.relpath(os.path.realpath(os.path.join(payload.cwd, file)), root)
    return "" if path.startswith("../") else path
