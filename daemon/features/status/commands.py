"""`status`."""

from daemon.runtime.humanize import ago, count
from daemon.runtime.process import EarlierDaemonError, NotAnsweringError
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, DIM, GREEN, RED, YELLOW, plain, style

_SHOWN_PROBLEMS = 8


def _status(cli: Cli, note: str) -> object:
    daemon_error = None
    try:
        if answer := cli.ask_status(note):
            return answer
    except (NotAnsweringError, EarlierDaemonError) as error:
        daemon_error = error
    from daemon.features.status.report import Problem, offline_status

    status = offline_status(cli.paths, note)
    if daemon_error:
        status.running = status.answering = isinstance(daemon_error, EarlierDaemonError)
        status.problems.insert(0, Problem("", str(daemon_error)))
    return status


@command(
    "status",
    "Show what is indexed, behind or failing.",
    {"note": Arg("NOTE", nargs="?", default="")},
    _status,
)
def _show(status: Result) -> None:
    if note := status.get("note"):
        verdict = "" if note["indexed"] else "Not indexed. "
        print(f"{style(note['path'], BOLD)}: {verdict}{note['reason']}")
        return
    is_unresponsive = not status.get("answering", True)
    if status["running"]:
        state = style("running", GREEN)
    elif is_unresponsive:
        state = style("not answering", RED)
    else:
        state = style("not running", YELLOW)
    print(f"{style(status['vault'], BOLD)}: {state}")
    pending = f", {status['pending']:,} pending" if status["pending"] else ""
    print(f"{count(status['notes'], 'note')}, {count(status['chunks'], 'passage')}{pending}")
    if not (status["running"] or is_unresponsive):
        print("`notewatch start` keeps it current.")
    if status["components"]:
        _show_components(status["components"])
    if problems := status["problems"]:
        print(f"\n{count(len(problems), 'problem')}:")
        for problem in problems[:_SHOWN_PROBLEMS]:
            where = f"{style(problem['path'], BOLD)}: " if problem["path"] else ""
            print(f"  {where}{plain(problem['message'])}")
        if len(problems) > _SHOWN_PROBLEMS:
            print(f"  and {len(problems) - _SHOWN_PROBLEMS:,} more; --json lists them all")


def _show_components(components: list[Result]) -> None:
    """Prints a line for each active component, one for the idle ones and one for those off."""
    inactive = [part for part in components if part["mode"] != "on" and not part["problem"]]
    on = [part for part in components if part not in inactive]
    width = max(len(part["name"]) for part in components) + 2
    print()
    for part in on:
        mark = style("!", RED) if part["problem"] else " "
        backlog = f", {part['backlog']:,} waiting" if part["backlog"] else ""
        last = style(f"  (ok {ago(part['last_success'])})", DIM) if part["last_success"] else ""
        print(f"{mark} {part['name']:<{width}}{plain(part['state'])}{backlog}{last}")
    for mode in ("idle", "off"):
        if names := [part["name"] for part in inactive if part["mode"] == mode]:
            print(style(f"  {mode:<{width}}{', '.join(names)}", DIM))
    for part in inactive:
        if part["name"] == "git":  # the one that is on by default, and so may be missed
            print(style(f"  {'':<{width}}(git is {plain(part['state'])})", DIM))
