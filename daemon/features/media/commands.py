"""`image add`, `image list` and `image url`."""

import os

from daemon.runtime.humanize import count
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, DIM, plain, style


def _source(_: Cli, source: str) -> str:
    """Makes an existing path absolute, since the daemon has another working folder."""
    return os.path.abspath(source) if os.path.lexists(source) else source


@command(
    "image add",
    "Store an image in the vault, with a note that makes it searchable.",
    {
        "source": Arg(
            "PATH|URL", read=_source, help="The image. It is copied, and stays where it is."
        ),
        "model": Arg(metavar="NAME"),
    },
)
def _show_added(added: Result) -> None:
    print("Added" if added["created"] else "It has a note already:", style(added["path"], BOLD))
    print("  " + plain(added["description"]))


@command("image list", "List the images that have a note, the latest first.")
def _show_list(found: Result) -> None:
    for entry in found["images"]:
        taken = entry["taken"][:16].replace("T", " ")
        print(style(taken, DIM), style(entry["title"], BOLD), plain(entry["path"]), sep="  ")
    print(count(found["total"], "image"))


@command("image url", "Print a temporary link to an image in object storage.")
def _show_url(link: Result) -> None:
    print(link["url"])
