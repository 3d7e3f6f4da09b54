"""Our entries among the hooks in one of Claude Code's settings files."""

import json
import os
import re
import shlex
from itertools import pairwise
from pathlib import Path
from typing import Any

from daemon.runtime.project import claude_home
from daemon.settings.paths import VaultPaths
from indexers.base.errors import NotewatchError
from indexers.vault.text import decode

HOOK_PROGRAM = "notewatch-hook"
# Each event, and its matcher.
EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Write|Edit|MultiEdit|Read",
    "PostToolUseFailure": "Bash",
    "SubagentStart": "",
    "PreCompact": "",
    "SessionEnd": "",
}
_TIMEOUT_SECONDS = 5  # the hook keeps a shorter deadline of its own

Json = dict[str, Any]


def settings_file(project: Path | None) -> Path:
    """For a project it is the personal file, since our entries hold this machine's paths."""
    return project / ".claude/settings.local.json" if project else claude_home() / "settings.json"


def load(file: Path, data: bytes) -> Json:
    try:
        settings = json.loads(decode(data).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise NotewatchError(
            f"{file} is not valid JSON, so it was left alone. Fix it first: {error}."
        ) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(e, []), list) for e in EVENTS):
        raise NotewatchError(
            f"{file} does not have the shape of Claude Code's settings, so it was left alone."
        )
    return dict(settings)


def dump(settings: Json, original: bytes) -> bytes:
    """Returns the settings as JSON, with the indentation and line endings of `original`."""
    indent = re.search(rb'\n([ \t]+)"', original)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    if not original.endswith(b"}"):
        text += "\n"
    if b"\r\n" in original:
        text = text.replace("\n", "\r\n")
    return text.encode(errors="backslashreplace")


def our_commands(settings: Json, paths: VaultPaths) -> dict[str, list[str]]:
    """Returns, by event, the command line of the hook that serves this vault."""
    return {
        event: shlex.split(hook["command"])
        for event in EVENTS
        for group in settings.get("hooks", {}).get(event, [])
        for hook in _hooks_of(group)
        if _is_ours(hook, paths)
    }


def with_hooks(settings: Json, paths: VaultPaths, command: list[str]) -> Json:
    """Adds our hooks. An existing one keeps its place, and the user's timeout and matcher."""
    hooks = settings.setdefault("hooks", {})
    for event, matcher in EVENTS.items():
        groups = hooks.setdefault(event, [])
        ours = [hook for group in groups for hook in _hooks_of(group) if _is_ours(hook, paths)]
        if not ours:
            ours = [{"type": "command", "command": "", "timeout": _TIMEOUT_SECONDS}]
            groups.append({"matcher": matcher, "hooks": ours} if matcher else {"hooks": ours})
        for hook in ours:
            hook["command"] = shlex.join(command)
    return settings


def without_hooks(settings: Json, paths: VaultPaths) -> Json:
    """Removes our hooks, and any group or event that held nothing else."""
    for event in our_commands(settings, paths):
        groups = settings["hooks"][event]
        for group in list(groups):
            others = [hook for hook in _hooks_of(group) if not _is_ours(hook, paths)]
            if others:
                group["hooks"] = others
            elif _hooks_of(group):
                groups.remove(group)
        if not groups:
            del settings["hooks"][event]
        if not settings["hooks"]:
            del settings["hooks"]
    return settings


def names_vault(words: list[str], paths: VaultPaths) -> bool:
    """Whether a command line is for this vault. After a move, it has the vault's former path."""
    named = (str(value) for option, value in pairwise(words) if option == "--vault")
    return any(VaultPaths(vault).vault == paths.vault for vault in named)


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: Any, paths: VaultPaths) -> bool:
    try:
        words = shlex.split(hook["command"] or "")
        return os.path.basename(words[0]) == HOOK_PROGRAM and names_vault(words, paths)
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
