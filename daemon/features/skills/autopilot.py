"""Notices a tool that keeps coming up in conversations, and promotes or drafts a skill for it."""

import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import msgspec

from daemon.api.hook_payload import HookPayload
from daemon.features.llm.models import LanguageModels
from daemon.features.notes.editor import NoteEditor
from daemon.features.skills.drafting import draft_skill, passages_about
from daemon.features.skills.known_tools import NAMES, named_tools, phrase
from daemon.features.skills.library import Library
from daemon.features.skills.matching import Matcher
from daemon.features.skills.skill import Skill
from daemon.features.skills.stage import SkillsStage
from daemon.runtime.project import checkout_top, claude_home
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage, describe_error
from indexers.base.errors import NotewatchError
from indexers.base.hashing import path_id
from indexers.index.view import VaultView
from indexers.models.llm.provider import BadAnswerError
from indexers.store.records import Records
from indexers.vault.paths import fold
from indexers.vault.properties import read_header, texts
from indexers.vault.text import decode, read_bytes

_RECORD = "skills autopilot"
WINDOW_SECONDS = 30 * 86_400
_KEPT_SESSIONS, _ATTEMPTS = 100, 3
_TOOL_TYPES = {"technology", "tool", "framework", "library", "software"}


class ToolUsage(msgspec.Struct):
    seen: dict[int, float] = {}  # by conversation, when it first came up
    done: str = ""  # what the autopilot did. It acts once, so that the user can undo it.
    attempts: int = 0


class NoticedTool(msgspec.Struct):
    tool: str
    conversations: int
    state: str


class AutopilotStage(Stage):
    """Runs apart from the skills stage, so that a slow model never delays matching."""

    name = "skills autopilot"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        editor: NoteEditor,
        skills: SkillsStage,
        models: LanguageModels,
        records: Records,
    ) -> None:
        super().__init__(runtime)
        self._view, self._editor, self._skills = view, editor, skills
        self._models, self._records = models, records
        self._prompts: deque[tuple[str, str, str, list[str]]] = deque(maxlen=1000)
        # By the hash of the name: neither prompts nor what the vault calls things are stored.
        self._usage = records.read(_RECORD, dict[int, ToolUsage], {})
        self.noticed: list[NoticedTool] = []

    def on_hook(self, payload: HookPayload) -> None:
        event, cwd = payload.hook_event_name, payload.cwd
        if self.settings.skills.autopilot and event in ("SessionStart", "UserPromptSubmit"):
            tools = self._skills.selector.project_tools(cwd, reread=event == "SessionStart")
            self._prompts.append((payload.session_id, cwd, payload.prompt, tools))
            self.wake(1, 5)

    def health(self) -> Health:
        return self.report("on") if self.settings.skills.autopilot else self.report_off()

    def work(self) -> None:
        settings = self.settings.skills
        if not settings.autopilot:
            return
        if not self._skills.is_settled():  # a skill that it needs may yet be read
            self.request(2)
            return
        library = self._skills.library()
        vault_tools = self._vault_tools()
        noticed, failure = [], None
        try:
            latest_folders = self._count(vault_tools)
            for tool in (*NAMES, *vault_tools):
                if not (usage := self._usage.get(_key(tool))):
                    continue
                state = usage.done or "counting"
                if not usage.done and len(usage.seen) >= settings.conversations:
                    try:
                        state = self._provide_skill(
                            tool, usage, library, latest_folders.get(tool, "")
                        )
                    except (NotewatchError, OSError) as error:  # the others still get their turn
                        state, failure = describe_error(error), error
                noticed.append(NoticedTool(tool, len(usage.seen), state))
        finally:
            self._records.write(_RECORD, self._usage)
        self.noticed = sorted(noticed, key=lambda entry: -entry.conversations)
        if failure:
            raise failure

    def _vault_tools(self) -> list[str]:
        """Returns the names of entities and notes whose type is Technology or similar."""
        with self._view.lock:
            graph = self._view.graph()
            claims = (e for by_note in graph.claims.values() for es in by_note.values() for e in es)
            names = {entity.name for entity in claims if fold(entity.type) in _TOOL_TYPES}
            names |= {note.name for note in graph.notes.values() if fold(note.type) in _TOOL_TYPES}
        unknown = (name for name in sorted(names) if not named_tools(f"On {name}"))
        return list({phrase(name): name for name in unknown if phrase(name)}.values())

    def _count(self, vault_tools: list[str]) -> dict[str, str]:
        """Counts the queued prompts. Returns the last working folder for each tool in them."""
        now, latest_folders = time.time(), {}
        while self._prompts:
            session, cwd, prompt, in_project = self._prompts.popleft()
            for tool in named_tools(prompt, vault_tools) | set(in_project).intersection(NAMES):
                usage = self._usage.setdefault(_key(tool), ToolUsage())
                usage.seen.setdefault(path_id(session), now)
                latest_folders[tool] = cwd
        for key, usage in list(self._usage.items()):
            recent = [(s, when) for s, when in usage.seen.items() if when > now - WINDOW_SECONDS]
            usage.seen = dict(recent[-_KEPT_SESSIONS:])
            if not usage.seen and not usage.done:
                del self._usage[key]
        return latest_folders

    def _provide_skill(self, tool: str, usage: ToolUsage, library: Library, cwd: str) -> str:
        if cwd and _has_native_skill(tool, checkout_top(Path(cwd)) / ".claude"):
            usage.seen.popitem()  # that project has a skill, so its conversation does not count
            return "counting"
        if _has_native_skill(tool, claude_home()):
            return "covered by a native skill"
        about = _skills_about(tool, library.skills)
        if usable := [s for s in about if s.state == "active" and library.is_usable(s)]:
            self._skills.promotions.add(library, usable[0], claude_home() / "skills")
            usage.done = "promoted"
            return usage.done
        if about:
            return "has a skill that is not active"
        if self.settings.role != "primary":
            return "left to the primary"
        if not (llm := self._models.llm):
            return "no skill, and no language model to draft one"
        if not (passages := passages_about(self._view, self.settings.skills.folder, llm, tool)):
            return "no skill, and no notes to draft one from"
        try:
            made = draft_skill(self._editor, self.settings.skills, llm, tool, passages)
        except BadAnswerError:  # each attempt is paid for, so there is a limit
            usage.attempts += 1
            if usage.attempts >= _ATTEMPTS:
                usage.done = "the model's drafts were unusable"
            raise
        usage.done = "drafted" if made else "the notes held nothing for a skill"
        return usage.done


def _key(tool: str) -> int:
    return path_id(" ".join(phrase(tool)))


def _skills_about(tool: str, skills: list[Skill]) -> list[Skill]:
    """Returns the skills that are about a tool, best first."""
    matcher = Matcher(skills)
    declared = matcher.for_project([tool])
    ranked = [m.skill for m in matcher.rank(f"With {tool}", {}, declared) if m.fits]
    return list(dict.fromkeys([*ranked, *declared]))


def _has_native_skill(tool: str, claude_folder: Path) -> bool:
    for file in claude_folder.glob("skills/*/SKILL.md"):
        with suppress(OSError, NotewatchError):
            properties = read_header(decode(read_bytes(file))).properties
            about = " ".join(texts([properties.get("name"), properties.get("description")]))
            in_name = set(phrase(tool)) <= set(phrase(file.parent.name))
            if in_name or tool in named_tools(f"On {about}", [tool]):
                return True
    return False


def keep_tool_usage(present: Records, backup: Records) -> None:
    """For a restore: the autopilot would do again what the user has undone since."""
    old, new = (records.read(_RECORD, dict[int, ToolUsage], {}) for records in (backup, present))
    done = {key: usage for key, usage in (*old.items(), *new.items()) if usage.done}
    backup.write(_RECORD, old | new | done)
