"""Writes `catalog.json`: each command's module, and the arguments that its parameters give.

The command line reads that file, since importing the operations takes fifty times as long as a
search. `make docs` runs this, and a test checks that the file is current.
"""

import importlib
import json
from pathlib import Path
from typing import Any

from msgspec import inspect

from daemon.api.registry import Operation, all_operations
from daemon.terminal.command import COMMANDS

# An operation that is only part of a command, such as `enrich stop`, is left out too.
_SOCKET_ONLY = ("hook", "ping", "progress", "reload")
_SEQUENCES = (inspect.ListType, inspect.VarTupleType)
_SCALARS = {inspect.StrType: "str", inspect.IntType: "int", inspect.FloatType: "float"}


def render_catalog() -> str:
    top = Path(__file__).parents[1]
    for file in (*top.rglob("commands.py"), *top.rglob("commands/[!_]*.py")):
        importlib.import_module(".".join(file.relative_to(top.parent).with_suffix("").parts))
    catalog: dict[str, dict[str, Any]] = {
        name: {"module": command.show.__module__, "summary": command.summary}
        for name, command in COMMANDS.items()
    }
    for name, operation in all_operations().items():
        is_part = name.rpartition(" ")[0] in COMMANDS and name not in COMMANDS
        if name not in _SOCKET_ONLY and not is_part:
            summary = (operation.run.__doc__ or f"Run `{name}`.").partition("\n")[0]
            catalog.setdefault(name, {"summary": summary})["arguments"] = _arguments(operation)
    lines = (f"{json.dumps(name)}: {json.dumps(catalog[name])}" for name in sorted(catalog))
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _arguments(operation: Operation) -> dict[str, dict[str, Any]]:
    struct = inspect.type_info(operation.params)
    assert isinstance(struct, inspect.StructType)
    return {field.encode_name: _argument(field) for field in struct.fields}


def _argument(field: inspect.Field) -> dict[str, Any]:
    """Options for argparse's `add_argument`, with the `spelling` and the name of the `type`."""
    kinds, help = _unwrap(field.type)
    flag, is_on = field.encode_name.replace("_", "-"), field.default is True
    if kinds == [inspect.BoolType()]:
        return {
            "spelling": [f"--no-{flag}" if is_on else f"--{flag}"],
            "action": "store_const",
            "const": not is_on,
            "help": help,
        }
    options: dict[str, Any] = {"spelling": [flag.upper() if field.required else f"--{flag}"]}
    if sequence := next((kind for kind in kinds if isinstance(kind, _SEQUENCES)), None):
        if field.required:
            options["nargs"] = "+"
        else:
            options["action"] = "append"
            help += " May be repeated."
        kinds, _ = _unwrap(sequence.item_type)
    if isinstance(kinds[0], inspect.LiteralType):
        options["choices"] = kinds[0].values
    else:
        options["type"] = _SCALARS.get(type(kinds[0]), "json")
    if field.default and isinstance(field.default, str | int | float):
        help += f" Default: {field.default}."
    return options | {"help": help.strip().replace("%", "%%")}


def _unwrap(kind: inspect.Type) -> tuple[list[inspect.Type], str]:
    """The types that a value may have, without None, and its description."""
    if isinstance(kind, inspect.Metadata):
        kinds, inner = _unwrap(kind.type)
        return kinds, (kind.extra_json_schema or {}).get("description", inner)
    if isinstance(kind, inspect.UnionType):
        parts = [_unwrap(member) for member in kind.types]
        return [kind for kinds, _ in parts for kind in kinds], "".join(text for _, text in parts)
    return [] if isinstance(kind, inspect.NoneType) else [kind], ""
