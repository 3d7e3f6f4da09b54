"""`similar`."""

from argparse import ArgumentParser

from daemon.cli.calling import call
from daemon.cli.main import handle
from daemon.cli.search import show_results


def add_similar(parser: ArgumentParser) -> None:
    parser.add_argument("note", metavar="NOTE", help="a note's path or name")
    parser.add_argument("-k", type=int, metavar="N", help="how many notes to show (default: 10)")
    handle(
        parser, lambda args: call(args, "similar", {"note": args.note, "k": args.k}), show_results
    )
