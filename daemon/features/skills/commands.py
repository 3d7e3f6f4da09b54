"""`skills`."""

from daemon.runtime.humanize import count
from daemon.terminal.arguments import text_or_stdin, words
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import BOLD, DIM, YELLOW, echo, plain, style

_NAME = {"name": Arg(help="The skill's name.")}


@command("skills list", "List the skills, and what the autopilot has noticed.")
def _show_list(result: Result) -> None:
    for skill in result["skills"]:
        flags = [] if skill["state"] == "active" else [skill["state"]]
        if skill["promoted"]:
            flags.append("promoted")
        marks = (style(f"({flag})", YELLOW) for flag in flags)
        print(style(skill["name"], BOLD), *marks, style(skill["path"], DIM))
        print(f"  {plain(skill['description'])}")
    if not result["skills"]:
        print(f"There is no skill in {plain(result['folder'])}/. Try `notewatch skills new NAME`.")
    for problem in result["problems"]:
        print(style(f"Not a skill: {problem['path']}. {problem['message']}", YELLOW))
    for entry in result["autopilot"]:
        seen = count(entry["conversations"], "conversation")
        echo(f"Autopilot: {entry['tool']}, in {seen}: {entry['state']}")


@command(
    "skills match",
    "Show which skills fit a prompt and the current project, and why.",
    {"prompt": Arg("PROMPT", nargs="*", read=words, help="A prompt to try.")},
)
def _show_matches(result: Result) -> None:
    for match in result["skills"]:
        print(f"{style(match['name'], BOLD)}: {plain(match['reason'])}", style(match["path"], DIM))
    if not result["skills"]:
        print("No skill fits.")
    for match in result["near"]:
        print(style(f"Not enough for {match['name']}: {match['reason']}", DIM))


@command(
    "skills new",
    "Write a new skill as a note.",
    {
        **_NAME,
        "triggers": Arg("--trigger", metavar="WORDS"),
        "instructions": Arg(metavar="TEXT", read=text_or_stdin, help="Markdown, or - for stdin."),
    },
)
@command("skills approve", "Make a draft active.", _NAME)
def _show_written(result: Result) -> None:
    is_empty = result["state"] == "empty"
    state = "needs its instructions: write them there" if is_empty else f"is {result['state']}"
    echo(f"{result['path']} {state}.")


def _promote(cli: Cli, **params: object) -> Result:
    from daemon.runtime.project import claude_home

    return cli.call("skills promote", params | {"claude_folder": str(claude_home())})


@command(
    "skills promote",
    "Install a skill as a native Claude Code skill, and keep it current.",
    _NAME | {"claude_folder": None},
    _promote,
)
def _show_promoted(result: Result) -> None:
    for folder in result["folders"]:
        echo(f"{'Installed as' if result['promoted'] else 'Removed'} {folder}")
    if not result["folders"]:
        echo(f"{result['path']} was not promoted.")
