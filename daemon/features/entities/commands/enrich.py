"""`enrich`."""

from collections.abc import Callable

from daemon.runtime.humanize import count
from daemon.terminal.arguments import each, note_path
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, echo, plain, print_diff, style, warn
from indexers.base.errors import NotewatchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHOWN = 5
_FINDINGS: dict[str, tuple[str, Callable[[Result], str]]] = {
    "duplicates": (
        "Likely duplicates, for `entities merge`",
        lambda row: f"{row['name']} and {row['of']}: {row['reason']}",
    ),
    "doubtful_types": (
        "Doubtful types, for `entities retype`",
        lambda row: f"{row['name']}: {row['reason']}",
    ),
    "missing_links": (
        "Missing links",
        lambda row: f"{row['note']} does not link to {row['target']}",
    ),
}
_ARGUMENTS = {
    "notes": Arg("NOTE", nargs="*", read=each(note_path), help="Only these notes."),
    "dry_run": Arg(exclusive=True),
    "audit": Arg(
        action="store_true",
        exclusive=True,
        help="Only list duplicates, doubtful types and missing links.",
    ),
    "propose": Arg(
        choices=("description", "body"),
        exclusive=True,
        help="Propose text for short notes, as diffs.",
    ),
    "describe": Arg(help="Describe no entities or images."),
    "apply": Arg(action="store_true", help="With --propose: write the proposals to the notes."),
    "limit": Arg(type=int, help="With --propose: how many notes. Default: 5."),
}


def _enrich(
    cli: Cli, audit: bool, propose: str | None, apply: bool, limit: int | None, **params: "Any"
) -> Result:
    if (apply or limit is not None) and not propose:
        raise NotewatchError("--apply and --limit go with --propose description or --propose body.")
    if audit:
        if params["notes"]:
            raise NotewatchError("--audit looks at the whole graph, and takes no notes.")
        return cli.call("enrich audit")
    if propose:
        params = {"notes": params["notes"], "part": propose, "apply": apply, "limit": limit}
    try:
        result = cli.call("enrich propose" if propose else "enrich", params, long=True)
    except KeyboardInterrupt:
        cli.call_daemon("enrich stop")  # or it would go on spending
        raise
    failed = result.get("failed", [])
    warn([f"{row['path']}: {row['message']}" for row in failed[:_SHOWN]])
    if failed:
        warn([f"Gave up on {count(len(failed), 'note')}. Try --retry-failed."])
    if result.get("stopped"):
        warn([result["stopped"]])
    return result


@command(
    "enrich",
    "Extract entities with the language model now.",
    _ARGUMENTS,
    _enrich,
    failed=lambda result: result.get("stopped") or result.get("failed"),
)
def _show(result: Result) -> None:
    if "proposals" in result:
        _show_proposals(result["proposals"])
    elif "duplicates" in result:
        _show_audit(result, None)
        if not any(result.values()):
            print("Nothing to check.")
    elif "dry_run" in result:
        _show_estimate(result)
    else:
        tokens = result["input_tokens"] + result["output_tokens"]
        print(
            f"Read {count(result['notes'], 'note')} and wrote "
            f"{count(result['descriptions'], 'description')}, in {count(result['calls'], 'call')} "
            f"and {count(tokens, 'token')}. Entities in the graph: {result['entities']:,}."
        )
        if result["images"]:
            print(f"Described {count(result['images'], 'image')}.")
        if result["remaining"]:
            print(f"Still to read: {count(result['remaining'], 'note')}.")
        if result["audit"]:
            _show_audit(result["audit"], _SHOWN)


def _show_estimate(result: Result) -> None:
    print(
        f"{count(result['notes'], 'note')} to read: {count(result['calls'], 'call')} to "
        f"{plain(result['model'])}, with about {count(result['input_tokens'], 'input token')}."
    )
    if result["calls"] or result["description_calls"]:
        print(
            f"Descriptions: {count(result['description_calls'], 'call')} for the entities so far."
        )
    print(f"The daily cap leaves {count(result['calls_left_today'], 'call')} today.")
    if result["given_up"]:
        print(f"Left out without --retry-failed: {count(result['given_up'], 'note')}.")


def _show_audit(audit: Result, limit: int | None) -> None:
    for name, (title, line) in _FINDINGS.items():
        if rows := audit[name]:
            print(style(f"\n{title}", BOLD))
            for row in rows[:limit]:
                print(f"  {plain(line(row))}")
            if limit and len(rows) > limit:
                print(f"  And {len(rows) - limit:,} more: `notewatch enrich --audit`.")


def _show_proposals(proposals: list[Result]) -> None:
    for proposal in proposals:
        if proposal["rejected"]:
            echo(f"{proposal['path']}: rejected. {proposal['rejected']}")
        print_diff(proposal["diff"])
    if applied := sum(proposal["applied"] for proposal in proposals):
        print(f"Changed {count(applied, 'note')}.")
    elif any(proposal["diff"] for proposal in proposals):
        print("Nothing was changed. Run it again with --apply to write these.")
    elif not proposals:
        print("No short note has enough material for a proposal.")
