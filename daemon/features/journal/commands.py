"""`import claude` in a terminal."""

import os
from typing import Any

from daemon.runtime.humanize import count
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import echo


def _run(cli: Cli, source: str | None, **params: Any) -> Result:
    from daemon.runtime.project import claude_home

    # The daemon has another working folder and environment.
    folder = os.path.abspath(os.path.expanduser(source)) if source else str(claude_home())
    return cli.call("import claude", {"source": folder, **params}, long=True)


@command(
    "import claude",
    "Add Claude Code's earlier conversations and its auto-memories to the vault.",
    {"source": Arg("--from", metavar="FOLDER")},
    _run,
    failed=lambda result: result["failed"],
)
def _show(result: Result) -> None:
    is_dry, memories = result["dry_run"], result["memories"]
    verb, noun = "Would add" if is_dry else "Added", "memory" if memories == 1 else "memories"
    echo(f"{verb} {count(result['conversations'], 'conversation')} and {memories:,} {noun}.")
    for project, number in sorted(result["projects"].items(), key=lambda pair: -pair[1]):
        echo(f"  {number:5,}  {project or '(no project)'}")
    remarks = {
        "updated": "To be updated" if is_dry else "Updated",
        "unchanged": "Imported before",
        "without_work": "Conversations with no real work in them",
        "disabled": "Left out by claude.disabled",
        "skipped_lines": "Broken or unknown lines skipped",
        "failed": "Failed",
        "for_lessons": "Conversations that the daemon's language model is to read for lessons",
    }
    for key, label in remarks.items():
        if result[key]:
            echo(f"{label}: {result[key]:,}.")
