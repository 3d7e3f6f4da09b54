"""What Claude is given at each kind of event."""

import os
import re

from daemon.api.hook_payload import HookPayload
from daemon.features.recall.brief import write_brief
from daemon.features.recall.candidates import Candidate, Volunteered
from daemon.features.recall.context import Context
from daemon.features.recall.conversations import Conversations
from daemon.features.recall.cues import error_cue, prompt_cue
from daemon.features.recall.files import is_sure, notes_about
from daemon.features.recall.resume import answer_resuming
from daemon.features.recall.scope import Scope
from daemon.features.recall.selection import MAX_NOTES, Selection
from daemon.features.recall.turns import Turns, earlier_turns, typed_text
from daemon.runtime.runtime import Runtime
from indexers.base.hashing import digest
from indexers.index.view import VaultView
from indexers.vault.scan import MEMORY_FILE

_FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit")
_ATTACHED_FILE = re.compile(r"(?<!\S)@([\w./-]*\w)")
_KEPT_SCOPES = 16


class Recaller:
    def __init__(self, view: VaultView, runtime: Runtime, conversations: Conversations) -> None:
        self._view, self._runtime, self._conversations = view, runtime, conversations
        self._scopes: tuple[object, dict[str, Scope]] = None, {}

    def scope(self, cwd: str) -> Scope:
        version, scopes = self._scopes
        current = self._view.outline_version, self._view.model
        if version != current or len(scopes) > _KEPT_SCOPES:
            self._scopes = _, scopes = current, {}
        if cwd not in scopes:
            scopes[cwd] = Scope(self._view, cwd)
        return scopes[cwd]

    def recall(self, payload: HookPayload) -> Context | None:
        """`Context.notes` has the path of each note that is given."""
        event, session = payload.hook_event_name, payload.conversation
        if event == "SessionStart" and payload.source in ("resume", "fork"):  # they have a brief
            return None
        if event in ("SessionStart", "SubagentStart"):
            if event == "SessionStart" or payload.agent_id:
                self._conversations.forget(session)
            return self._brief(payload)
        if event == "UserPromptSubmit":
            selection = self.selection(payload, "Notes that may bear on this prompt")
            self.answer_prompt(selection, payload)
            return selection.context
        if event == "PostToolUse" and payload.tool_name in _FILE_TOOLS:
            selection = self.selection(payload, "Notes about this file")
            self._answer_file(selection, payload.cwd, payload.tool_input.get("file_path"))
            return selection.context
        if event == "PostToolUseFailure" and payload.tool_name == "Bash":
            return None if payload.is_interrupt else self._answer_error(payload)
        return None

    def selection(self, payload: HookPayload, purpose: str, budget: int | None = None) -> Selection:
        settings = self._runtime.settings
        budget = settings.claude.prompt_chars if budget is None else budget
        return Selection(
            self._view,
            self.scope(payload.cwd),
            Volunteered(skills_folder=settings.skills.folder),
            Context(str(self._view.root), purpose, budget),
            self._conversations.given(payload.conversation),
        )

    def answer_prompt(
        self, selection: Selection, payload: HookPayload
    ) -> list[tuple[Candidate, str]]:
        prompt = typed_text(payload.prompt)
        earlier = self._earlier(payload, prompt)
        answer_resuming(selection, prompt, payload.session_id, is_first=not earlier.prompt)
        for file in _ATTACHED_FILE.findall(prompt)[:3]:  # Claude Code reads it without a tool
            self._answer_file(selection, payload.cwd, file)
        return selection.answer(prompt_cue(prompt, earlier))

    def _earlier(self, payload: HookPayload, prompt: str = "") -> Turns:
        turns, mask = earlier_turns(payload.transcript_path, prompt), self._view.mask
        messages = tuple(map(mask, turns.messages))  # the reply is the first of them
        return Turns(mask(turns.prompt), messages[0] if turns.reply else "", messages)

    def _brief(self, payload: HookPayload) -> Context:
        settings = self._runtime.settings
        selection = self.selection(payload, "A brief for this session", settings.claude.brief_chars)
        if payload.hook_event_name == "SubagentStart":
            selection.given = selection.given if payload.agent_id else set()
            # Its own task is not in the payload, but is part of what the user last asked for.
            if task := self._earlier(payload).prompt:
                selection.answer(prompt_cue(task, Turns()))
        index = self._view.root / MEMORY_FILE
        is_new = payload.hook_event_name == "SessionStart" and payload.source != "compact"
        write_brief(selection, str(index) if index.is_file() else "", is_new)
        return selection.context

    def _answer_error(self, payload: HookPayload) -> Context:
        selection = self.selection(payload, "Notes that may explain this failure")
        command = str(payload.tool_input.get("command", ""))
        # Paths and remotes have the repository's name, and so has each of the project's notes.
        own = re.compile(rf"(?<=/){re.escape(selection.scope.top.name)}(?=\.git|/)")
        selection.answer(error_cue(command, own.sub("", payload.error)))
        return selection.context

    def _answer_file(self, selection: Selection, cwd: str, file: object) -> None:
        if not isinstance(file, str) or "\0" in file or not os.path.isabs(cwd):
            return
        real = os.path.realpath(os.path.join(cwd, file))
        path = os.path.relpath(real, selection.scope.top)
        is_note = real.startswith(f"{self._view.root}/") and real.lower().endswith(".md")
        # A file is looked up once in a conversation, and again when the vault has new notes.
        seen = digest(f"{real} {hash(self._view.outline_version)}".encode(errors="replace"))
        if path.startswith("../") or is_note or seen in selection.given:
            return
        selection.given.add(seen)
        mentions = notes_about(self._view, selection.scope, selection.filters, path)
        for place, mention in enumerate(mentions):
            if place < MAX_NOTES or is_sure(mention):
                selection.offer(mention.note, [mention.chunk])
