"""`entities list`, and the corrections."""

from daemon.runtime.humanize import count
from daemon.terminal.command import Arg, Result, command
from daemon.terminal.style import BOLD, DIM, echo, plain, style

_NAME = {"name": Arg(help="The entity's name or an alias.")}


@command(
    "entities list",
    "List entities, the most mentioned first.",
    {"query": Arg("TEXT", nargs="?"), "limit": Arg("-k", "--limit")},
)
def _show_list(result: Result) -> None:
    for entity in result["entities"]:
        also = f"also {', '.join(entity['aliases'])}" if entity["aliases"] else ""
        details = filter(
            None, (entity["type"], count(entity["mentions"], "note"), also, entity["note"])
        )
        print(style(entity["name"], BOLD), style(" · ".join(details), DIM), sep="  ")
        if entity["description"]:
            print(f"  {plain(entity['description'])}")
    if not result["total"]:
        print("No entities. `notewatch enrich` has the language model find them.")
    elif more := result["total"] - len(result["entities"]):
        print(f"And {more:,} more. Raise --limit.")


@command(
    "entities merge",
    "Merge one entity into another.",
    _NAME | {"to": Arg("INTO", help="The entity that stays.")},
)
@command(
    "entities rename",
    "Give an entity another name. The old one becomes an alias.",
    _NAME | {"to": Arg("NEW_NAME", help="Its new name.")},
)
@command(
    "entities retype",
    "Give an entity another type.",
    _NAME | {"to": Arg("TYPE", help="One of llm.entity_types.")},
)
@command("entities ignore", "Keep an entity out of the graph.", _NAME)
def _show_correction(result: Result) -> None:
    echo("\n".join([f"Added to {result['path']}:", *result["lines"]]))
