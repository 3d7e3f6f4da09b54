"""A tool: an operation, and those of its parameters that a model may set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import msgspec

from daemon.api.registry import find_operation
from indexers.base.errors import NotewatchError

Json = dict[str, Any]

# Their names say enough, and every tool's schema is in every request that a client makes.
_UNDESCRIBED = ("note", "query", "k", "limit", "offset", "folder", "project", "version", "until")


@dataclass
class Tool:
    name: str
    description: str
    parameters: str = ""  # parameter names, with spaces between. Any other is refused.
    method: str = ""  # the operation, if it has another name
    required_parameters: str = ""  # optional for the operation, but not for the tool
    effect: Literal["reads", "adds", "changes"] = "reads"
    fixed: Json = field(default_factory=dict)
    maximums: Mapping[str, int] = field(default_factory=dict)  # lower than the operation's own
    trim: Callable[[Json], Json] = lambda result: result  # drops what only costs tokens

    def __post_init__(self) -> None:
        self.method = self.method or self.name

    @cached_property
    def schema(self) -> Json:
        params = find_operation(self.method).params
        whole = msgspec.json.schema(params)["$defs"][params.__name__]
        properties = {
            name: _simplified(whole["properties"][name]) for name in self.parameters.split()
        }
        for name, maximum in self.maximums.items():
            properties[name]["maximum"] = maximum
        for name in properties.keys() & _UNDESCRIBED:
            properties[name].pop("description", None)
        required = [
            n for n in (*whole["required"], *self.required_parameters.split()) if n in properties
        ]
        schema: Json = {"type": "object", "properties": properties}
        if required:
            schema["required"] = required
        return schema

    def params(self, arguments: Json, cwd: str) -> Json:
        """Returns the operation's parameters for a call. The daemon checks their types."""
        known = self.schema["properties"]
        if unknown := [name[:40] for name in arguments if name not in known]:
            names = ", ".join(known) or "none"
            raise NotewatchError(f"{self.name} has no parameter {unknown[0]!r}. It has: {names}.")
        given = {name: value for name, value in arguments.items() if value is not None}
        for name, maximum in self.maximums.items():
            if isinstance(given.get(name), int):
                given[name] = min(given[name], maximum)
        if "cwd" in find_operation(self.method).params.__struct_fields__:
            given["cwd"] = cwd
        return given | self.fixed | {"for_claude": True}


def _simplified(schema: Json) -> Json:
    """Drops what only costs tokens from a schema, and adds the `type` that some clients need.

    Of several types it names one, a list if that is allowed. The operation still takes the others.
    """
    if kinds := [kind for kind in schema.get("anyOf", []) if kind != {"type": "null"}]:
        schema = schema | next((kind for kind in kinds if "items" in kind), kinds[0])
    if "enum" in schema:
        schema = {"type": "string", **schema}
    return {
        key: _simplified(value) if key == "items" else value
        for key, value in schema.items()
        if key in ("type", "description", "enum", "items", "default") and value
    }
