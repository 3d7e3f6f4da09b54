"""`commit`, `history` and `restore`."""

from daemon.runtime.humanize import count
from daemon.terminal.command import Arg, Result, command
from daemon.terminal.style import BOLD, DIM, YELLOW, echo, plain, print_diff, style, warn


@command("commit", "Commit the vault now, without waiting for the schedule.")
def _show_commit(result: Result) -> None:
    echo(f"Committed: {result['reason']}" if result["committed"] else result["reason"])
    for reason in result["left_out"]:
        echo(f"Left out: {reason}.")
    if pulled := result.get("pulled"):
        print(f"Pulled changes to {count(pulled, 'file')}.")
    if result["pushed"]:
        print("Pushed.")
    if result["problem"] not in ("", result["reason"]):
        warn([result["problem"]])


@command(
    "history", "List a note's earlier versions.", {"limit": Arg("-n"), "diff": Arg("-p", "--diff")}
)
def _show_history(result: Result) -> None:
    print(style(result["path"], BOLD))
    for version in result["versions"]:
        then = f" (as {version['path']})" if version["path"] != result["path"] else ""
        print(
            style(version["commit"][:8], YELLOW),
            _when(version["date"]),
            plain(f"{version['change']:<7}{then}"),
            style(version["message"], DIM),
            sep="  ",
        )
        print_diff(version.get("diff", ""))
    if not result["versions"]:
        print("It has not been committed yet. `notewatch commit` does that now.")
    elif result["more"]:
        print("There are older versions: raise -n.")


@command(
    "restore",
    "Bring back an earlier version, or a deleted note.",
    {"version": Arg("VERSION", nargs="?")},
)
def _show_restore(result: Result) -> None:
    if "text" in result:
        print(plain(result["text"]), end="")
        return
    echo(f"Restored {result['path']} from {result['commit'][:8]}, {_when(result['date'])}.")
    for path in result["kept"]:
        echo(f"The text that was never committed is in {path}.")


def _when(date: str) -> str:
    return date[:16].replace("T", " ")
