"""Recording the operations that Claude calls."""

from typing import Any

from daemon.features.activity.log import ActivityLog
from daemon.runtime.transcript import strings

_WRITES = {"remember", "edit", "forget", "move", "image add"}
_GIVES_TEXT = {"search", "read", "history", "tasks", "similar"}


def record_call(log: ActivityLog, name: str, params: Any, result: Any, cwd: str) -> None:
    """Any path in a result counts, so a new operation is recorded without being named here."""
    wrote = name in _WRITES
    if name == "daily":
        wrote = result["created"] or bool(params.append)
    elif name == "restore":
        wrote = not params.preview
    if name in ("remember", "forget"):  # their results also name notes that they left alone
        result = [result["path"], result.get("superseded")]
    log.add(name, strings(result), cwd, wrote, used=name in _GIVES_TEXT)
