"""What Claude Code tells a hook."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct


class HookPayload(Struct):
    """Fields that are not named here are ignored."""

    hook_event_name: str
    session_id: str = ""
    cwd: str = ""
    transcript_path: str | None = None
    prompt: str = ""  # UserPromptSubmit
    source: str = ""  # SessionStart
    tool_name: str = ""  # PostToolUse and PostToolUseFailure
    tool_input: dict[str, Any] = {}
    error: str = ""  # PostToolUseFailure
    is_interrupt: bool = False
    agent_id: str = ""  # SubagentStart, and the events of a subagent's tools
    project_dir: str = ""  # `CLAUDE_PROJECT_DIR`, which the hook program adds

    @property
    def folders(self) -> list[str]:
        """Where the conversation started and where it is now. Either may be disabled."""
        return [folder for folder in (self.project_dir, self.cwd) if folder]

    @property
    def conversation(self) -> str:
        """A subagent has its parent's session id but not its context, so it gets its own key."""
        return f"{self.session_id}/{self.agent_id}" if self.agent_id else self.session_id


class Injection(NamedTuple):
    text: str
    notes: list[str]  # the paths of the notes in it


class HookListeners(list[Callable[[HookPayload], Injection | None]]):
    """Each listener is called for every event, so it must be quick. It may return an injection."""


class HookObservers(list[Callable[[HookPayload], None]]):
    """Each observer is called before recall, so a note that it writes can be recalled at once."""
