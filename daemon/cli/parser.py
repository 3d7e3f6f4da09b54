"""Building the argument parser from the catalog, for the one command that was typed."""

import argparse
import importlib
import json
import os
from functools import cache, partial

from daemon.terminal.arguments import json_or_text, note_path
from daemon.terminal.command import COMMANDS, Arg, Command, Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

CATALOG = os.path.join(os.path.dirname(__file__), "catalog.json")
# The order of `--help`. A command that is not named here comes last.
_SECTIONS = {
    "Everyday": "search remember read list tasks daily edit move forget status",
    "Claude's memory": "activity review privacy import",
    "Links and history": "links similar graph entities history restore commit",
    "Images, skills and tests": "image skills test",
    "Setup": "init start stop run service claude config vaults completion mcp",
    "Checks and upkeep": "doctor logs hook eval sync reindex enrich cache optimize backup",
}
_PARENTS = {
    "cache": "Show or clear the cache of model answers.",
    "claude": "Set up Claude Code's hooks and tools.",
    "config": "Read or change settings.",
    "entities": "List or correct the extracted entities.",
    "graph": "Explore or query the knowledge graph.",
    "hook": "Show what Claude would be given for a prompt, and why.",
    "image": "Add or list images.",
    "import": "Bring in Claude Code's past conversations and memories.",
    "service": "Install the daemon as a systemd or launchd service.",
    "skills": "List, match, create or promote skills.",
}
_TYPES = {"str": str, "int": int, "float": float, "json": json_or_text}


@cache
def _catalog() -> dict[str, Result]:
    with open(CATALOG, "rb") as file:
        return dict(json.load(file))


@cache
def summaries() -> dict[str, str]:
    """Returns each command's summary by its first word, in the order of the help."""
    words: dict[str, list[str]] = {word: [] for word in " ".join(_SECTIONS.values()).split()}
    for name in _catalog():
        words.setdefault(name.split()[0], []).append(name)
    return {
        word: _PARENTS.get(word) or _catalog().get(word, {}).get("summary") or ", ".join(names)
        for word, names in words.items()
        if names
    }


class _CommandParser(argparse.ArgumentParser):
    """argparse asks for the terminal's width at each argument, and imports `shutil` to learn it."""

    def __init__(self, **options: "Any") -> None:
        super().__init__(**options, formatter_class=partial(argparse.HelpFormatter, width=80))
        unset = argparse.SUPPRESS  # so that they may stand before or after a subcommand
        self.add_argument("--vault", default=unset, metavar="PATH", help="The vault to use.")
        self.add_argument(
            "--json", default=unset, action="store_true", help="Print one JSON object."
        )

    def error(self, message: str) -> "NoReturn":
        """A missing subcommand shows the help, and a mistyped one gets a suggestion."""
        if message.endswith("required: COMMAND"):
            self.exit(2, self.format_help())
        if message.startswith("argument COMMAND: invalid choice: "):
            from difflib import get_close_matches

            typed = message.split()[4].strip("'")
            verbs = (a.choices or () for a in self._actions if a.metavar == "COMMAND")
            close = get_close_matches(typed, next(verbs), 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"See `{self.prog} --help`."
            self.exit(2, f"{self.prog}: There is no command `{typed}`. {advice}\n")
        super().error(message)

    def format_help(self) -> str:
        if " " in self.prog:
            return super().format_help()
        usage, description, *_, options = super().format_help().rstrip().split("\n\n")
        left, lines = dict(summaries()), [usage, "", description]
        for title, names in {**_SECTIONS, "Others": " ".join(left)}.items():
            rows = [f"  {name:<12}{left.pop(name)}" for name in names.split() if name in left]
            if rows:
                lines += [f"\n{title}:", *rows]
        hint = "Start with `notewatch init`. `notewatch COMMAND --help` lists a command's options."
        return "\n".join([*lines, "", options, "", hint, ""])


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("notewatch", version("notewatch"))
        parser.exit()


def build_parser(wanted: str | None = None) -> argparse.ArgumentParser:
    """With `wanted`, only that command is built. With "", the commands are only listed."""
    parser = _CommandParser(
        prog="notewatch", description="Memory for Claude Code, from an Obsidian vault."
    )
    parser.add_argument(
        "--version",
        action=_Version,
        nargs=0,
        dest=argparse.SUPPRESS,
        help="Show the version and exit.",
    )
    words = parser.add_subparsers(required=True, metavar="COMMAND")
    for word, summary in summaries().items():
        if wanted in (None, word):  # only a completion script shows `help`
            shown: Result = {} if wanted else {"help": summary}
            _add_commands(words.add_parser(word, description=summary, **shown), word)
        elif not wanted:
            words.add_parser(word)
    return parser


def _add_commands(parser: argparse.ArgumentParser, word: str) -> None:
    """A word may be a command and also have subcommands, as `privacy` does."""
    if is_command := word in _catalog():
        _add_arguments(parser, word)
    if names := [name for name in _catalog() if name.startswith(f"{word} ")]:
        verbs = parser.add_subparsers(required=not is_command, metavar="COMMAND")
        for name in names:
            verb, summary = name.removeprefix(f"{word} "), _catalog()[name]["summary"]
            _add_arguments(verbs.add_parser(verb, help=summary, description=summary), name)


def _add_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    entry = _catalog()[name]
    if "module" in entry:
        importlib.import_module(entry["module"])
    command = COMMANDS.get(name) or Command(name, entry["summary"])
    derived, readers = entry.get("arguments", {}), {}
    group, exclusive = cache(parser.add_argument_group), cache(parser.add_mutually_exclusive_group)
    first = [key for key, options in derived.items() if key not in command.arguments]
    for key in (*first, *command.arguments):
        if not (arg := command.arguments.get(key, Arg())):
            continue
        if key == "cwd":  # the daemon has another working folder
            parser.set_defaults(cwd=".")
            readers[key] = lambda *_: os.getcwd()
            continue
        options = {"spelling": [f"--{key.replace('_', '-')}"], **derived.get(key, {})}
        spelling = options.pop("spelling")
        spelling = arg.spelling or spelling
        if "type" in options:
            options["type"] = _TYPES[options["type"]]
        options |= arg.options
        title = options.pop("group", "")
        target = group(title) if title else parser
        if options.pop("exclusive", False):
            target = exclusive()
        if spelling[0].startswith("-"):
            if options.get("type") is int:
                options.setdefault("metavar", "N")
            target.add_argument(*spelling, dest=key, **options)
        else:
            options.pop("action", None)
            target.add_argument(
                key, metavar=None if "choices" in options else spelling[0], **options
            )
        if read := arg.read or (note_path if key == "note" else None):
            readers[key] = read
    parser.set_defaults(_command=command, _readers=readers)
