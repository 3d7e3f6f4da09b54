"""`init`."""

from argparse import BooleanOptionalAction
from typing import Any

from daemon.setup.init.answers import Flags
from daemon.setup.init.plan import make_plan
from daemon.setup.init.prompts import Prompter
from daemon.setup.init.steps import PlanRunner
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, echo, plain, style, warn

_ARGUMENTS = {
    "folder": Arg("VAULT", nargs="?", help="A folder of notes, or a new folder."),
    "yes": Arg("-y", "--yes", action="store_true", help="Accept every default."),
    **{
        name: Arg(action=BooleanOptionalAction, help=help)
        for name, help in (
            ("hold_back", "Keep folders that look personal from Claude. Default: yes."),
            ("secondary", "Another computer writes MEMORY.md and the history. Default: no."),
            ("git", "Keep a history of the notes with git. Default: yes."),
            ("service", "Start at each login. Default: yes, where that can be done."),
            ("claude", "Set up Claude Code. Default: yes, if it is installed."),
            (
                "journal",
                "Keep a note of each conversation. Default: yes, if it sets up Claude Code.",
            ),
        )
    },
    "languages": Arg(metavar="NAMES", help="Your languages, such as english,portuguese."),
    "llm": Arg(
        choices=("none", "claude", "codex", "ollama"), help="A language model, to extract entities."
    ),
    "llm_model": Arg(metavar="NAME", help="Which model --llm uses. Ollama needs this."),
    "start": Arg("--no-start", action="store_false", help="Index, but start no daemon."),
}


def _run(cli: Cli, folder: str | None, yes: bool, **flags: Any) -> object:
    ask = Prompter(yes)
    plan = make_plan(Flags(folder or cli.vault, **flags), ask)
    cli.paths = plan.paths
    return PlanRunner(plan, cli.call, ask.say).run()


@command(
    "init",
    "Set everything up, with a few questions.",
    _ARGUMENTS,
    _run,
    failed=lambda result: result["failed"],
)
def _show(result: Result) -> None:
    if result["remarks"]:
        print("\nGood to know:")
    for remark in result["remarks"]:
        print(f"- {plain(remark)}", flush=True)
    warn(result["failed"])
    state = "is ready, apart from what failed" if result["failed"] else "is ready"
    echo(f"\n{result['vault']} {state}. Try a first search:\n")
    print(f"  {style(result['suggestion'], BOLD)}")
