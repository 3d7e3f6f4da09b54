"""`cache status` and `cache clear`."""

from daemon.runtime.humanize import count, size
from daemon.terminal.command import Arg, Result, command
from daemon.terminal.style import BOLD, echo, style, warn

_KIND = {"kind": Arg("KIND", nargs="?")}


@command("cache status", "Show sizes and hit rates, by kind.", _KIND)
def _show_status(result: Result) -> None:
    if result["problem"]:
        warn([result["problem"]])
    echo(" and ".join(filter(None, (result["file"], result["shared"]))))
    if not result["kinds"]:
        print("It is empty.")
        return
    row = "{:<14}{:>9}{:>11}{:>9}{:>9}{:>10}" + ("{:>10}{:>11}" if result["shared"] else "")
    titles = ("Kind", "Entries", "Size", "Hits", "Misses", "Hit rate", "In Redis", "Size")
    print(style(row.format(*titles), BOLD))
    for kind in result["kinds"]:
        rate = "-" if kind["hit_rate"] is None else f"{kind['hit_rate']:.0%}"
        local = (kind["entries"], size(kind["bytes"]), kind["hits"], kind["misses"], rate)
        shared = (kind["shared_entries"], size(kind["shared_bytes"]))
        echo(row.format(kind["kind"], *local, *shared))


@command(
    "cache clear",
    "Erase cached answers. They are paid for again when next needed.",
    _KIND,
    failed=lambda result: result["problem"],
)
def _show_cleared(result: Result) -> None:
    if result["problem"]:
        warn([result["problem"]])
    shared = f", and {result['shared_cleared']:,} in Redis" if result["shared_cleared"] else ""
    print(f"Erased {count(result['cleared'], 'answer')}{shared}.")
