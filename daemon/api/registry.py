"""The registry of operations, from which the socket, the CLI and the MCP tools are derived.

An operation is a function in a feature's `operations` module. Its `params` argument is a struct.
Each other argument is a part of the app, which the gate finds by its type.
"""

import importlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from indexers.base.errors import NotewatchError
from indexers.privacy.audience import Audience

F = TypeVar("F", bound=Callable[..., Any])
# With no daemon, how far the index must catch up with the vault before the operation runs.
Needs = Literal["nothing", "notes", "vectors"]

USER_ONLY = (Audience.USER,)
USER_AND_CLAUDE = (Audience.USER, Audience.CLAUDE)


class UnknownOperationError(NotewatchError):
    pass


class InvalidParamsError(NotewatchError):
    pass


class Params(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The base of all parameters, and itself the parameters of an operation with none."""


@dataclass(frozen=True)
class Operation:
    name: str
    run: Callable[..., Any]
    callers: Collection[Audience]
    needs: Needs
    answers: Audience | None  # whose view it gets, if not the caller's

    @property
    def arguments(self) -> dict[str, type]:
        return {name: kind for name, kind in self.run.__annotations__.items() if name != "return"}

    @property
    def params(self) -> type[msgspec.Struct]:
        return self.arguments.get("params", Params)

    def parse(self, params: Any) -> Any:
        try:
            return msgspec.convert(params, self.params)
        except msgspec.ValidationError as error:
            raise InvalidParamsError(
                f"Invalid parameters: {str(error).replace('$.', '')}."
            ) from None


_OPERATIONS: dict[str, Operation] = {}  # importing their modules fills it
# The usual first calls after a start. They are answered without importing the other operations.
_EARLY_MODULES = {
    "search": "daemon.features.search.operations.search",
    "progress": "daemon.features.status.operations",
}


def operation(
    name: str,
    callers: Collection[Audience] = USER_ONLY,
    needs: Needs = "notes",
    answers: Audience | None = None,
) -> Callable[[F], F]:
    def register(function: F) -> F:
        _OPERATIONS[name] = Operation(name, function, callers, needs, answers)
        return function

    return register


@cache
def all_operations() -> Mapping[str, Operation]:
    """Imports every module that is named `operations`, or lies in a package of that name."""
    top = Path(__file__).parents[1]
    for file in (*top.rglob("operations.py"), *top.rglob("operations/[!_]*.py")):
        importlib.import_module(".".join(file.relative_to(top.parent).with_suffix("").parts))
    return _OPERATIONS


def find_operation(method: str) -> Operation:
    """`graph query` may also be spelt `graph.query` or `graph_query`."""
    if module := _EARLY_MODULES.get(method):
        importlib.import_module(module)
        return _OPERATIONS[method]
    found = all_operations().get(re.sub(r"[._/]", " ", method))
    if not found:
        raise UnknownOperationError(f"There is no method {method[:80]!r}.")
    return found
