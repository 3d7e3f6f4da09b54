"""`sync`, `reindex` and `optimize`."""

from daemon.runtime.humanize import count, size
from daemon.terminal.command import Result, command
from daemon.terminal.style import warn


@command("sync", "Wait until every saved note is indexed.", long=True)
@command("reindex", "Rebuild the index from the notes.", long=True)
def _show_synced(result: Result) -> None:
    warn(result["waiting_on"])
    print("Up to date." if result["complete"] else "Up to date, except for the problems above.")


@command("optimize", "Compact the index, and report sizes.", long=True)
def _show_optimized(result: Result) -> None:
    verb = "Would purge" if result["dry_run"] else "Compacted, and purged"
    print(f"{verb} {count(result['orphans'], 'orphan vector')}.")
    for part, after in result["after"].items():
        before = size(result["before"][part])
        was = "" if before == size(after) else f"  (was {before})"
        print(f"  {part:<14}{size(after):>9}{was}")
