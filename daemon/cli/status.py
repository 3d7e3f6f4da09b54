"""`status`."""

import os
import time
from argparse import ArgumentParser, Namespace

from daemon.cli.main import Result, handle
from daemon.cli.terminal import BOLD, DIM, GREEN, RED, YELLOW, count, plain, style
from daemon.control import connect
from daemon.locations import find_place

_SHOWN_PROBLEMS = 8


def add_status(parser: ArgumentParser) -> None:
    parser.add_argument(
        "note", nargs="?", default="", metavar="NOTE", help="say why this file is or is not indexed"
    )
    handle(parser, _run, _show)


def _run(args: Namespace) -> Result:
    place = find_place(args.vault)
    note = args.note
    if note and os.path.lexists(note) and not os.path.lexists(os.path.join(place.vault, note)):
        note = os.path.join(os.path.realpath(os.path.dirname(note)), os.path.basename(note))
    if client := connect(place):
        with client:
            return dict(client.call("status", {"note": note}))
    from msgspec import to_builtins

    from daemon.status import offline_status

    return dict(to_builtins(offline_status(place, note)))


def _show(status: Result) -> None:
    if note := status.get("note"):
        verdict = "" if note["indexed"] else "Not indexed. "
        print(f"{style(note['path'], BOLD)}: {verdict}{note['reason']}")
        return
    state = style("running", GREEN) if status["running"] else style("not running", YELLOW)
    print(f"{style(status['vault'], BOLD)}: {state}")
    pending = f", {status['pending']:,} pending" if status["pending"] else ""
    print(f"{count(status['notes'], 'note')}, {count(status['chunks'], 'chunk')}{pending}")
    if not status["running"]:
        print("`notewatch start` keeps it current.")
    if status["components"]:
        print()
    for part in status["components"]:
        mark = style("!", RED) if part["problem"] else " "
        backlog = f", {part['backlog']:,} waiting" if part["backlog"] else ""
        last = style(f"  {_ago(part['last_success'])}", DIM) if part["last_success"] else ""
        print(f"{mark} {part['name']:<11}{plain(part['state'])}{backlog}{last}")
    if problems := status["problems"]:
        print(f"\n{count(len(problems), 'problem')}:")
        for problem in problems[:_SHOWN_PROBLEMS]:
            where = f"{style(problem['path'], BOLD)}: " if problem["path"] else ""
            print(f"  {where}{plain(problem['message'])}")
        if len(problems) > _SHOWN_PROBLEMS:
            print(f"  and {len(problems) - _SHOWN_PROBLEMS:,} more; --json lists them all")


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return "just now"
