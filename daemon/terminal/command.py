"""Declaring a command.

Every operation is a command already: a required parameter is a positional argument, any other is
an option, and the result is printed as an outline. `@command`, in a feature's `commands` module,
gives it a renderer and changes what should differ. Run `make docs` after adding either.
"""

from collections.abc import Callable, Mapping
from functools import cached_property

from daemon.settings.paths import VaultPaths, find_vault

TYPE_CHECKING = False  # importing `typing` would slow every command
if TYPE_CHECKING:
    from typing import Any

Result = dict[str, "Any"]
Renderer = Callable[[Result], None]


class Cli:
    """What a running command can use. `vault` and `json` are the options that all commands have."""

    def __init__(self, vault: str | None, json: bool) -> None:
        self.vault, self.json = vault, json

    @cached_property
    def paths(self) -> VaultPaths:
        return find_vault(self.vault)

    def call(self, method: str, params: Result | None = None, long: bool = False) -> Result:
        """Runs an operation, here if there is no daemon. Long work shows its progress."""
        raise NotImplementedError

    def call_daemon(self, method: str, params: Result | None = None) -> Result | None:
        """Runs an operation only if there is a daemon."""
        raise NotImplementedError

    def ask_status(self, note: str) -> Result | None:
        """Like `call_daemon`, but it ends within seconds and never replaces a daemon."""
        raise NotImplementedError


class Arg:
    """Overrides for an argument, whose defaults come from its parameter's type.

    `spelling` is options such as `-k`, or a positional argument's placeholder such as `NOTE`.
    `read` converts the value, if one is given. `options` go to argparse's `add_argument`, except
    for `group` (a heading in the help) and `exclusive` (at most one of these may be given).
    """

    def __init__(
        self, *spelling: str, read: "Callable[[Cli, Any], Any] | None" = None, **options: "Any"
    ) -> None:
        self.spelling, self.read, self.options = spelling, read, options


def show_outline(result: "Any", indent: str = "") -> None:
    """The renderer of a command that has none."""
    from daemon.terminal.style import echo

    entries = result.items() if isinstance(result, dict) else (("", item) for item in result)
    for key, value in entries:
        label = f"{indent}{key}:" if key else f"{indent}-"
        if not isinstance(value, dict | list | tuple):
            echo(f"{label} {value}")
        elif value and key != "warnings":
            echo(label)
            show_outline(value, indent + "  ")


class Command:
    """`arguments` is by parameter name. None hides a parameter, and a new name adds an argument.

    `run(cli, **arguments)` replaces the plain call of the operation with the command's name.
    `failed(result)` sets the exit status. The result's `warnings` are printed to stderr.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        arguments: Mapping[str, Arg | None] | None = None,
        run: "Callable[..., Any] | None" = None,
        failed: "Callable[[Result], Any]" = lambda _: False,
        long: bool = False,
    ) -> None:
        self.name, self.summary, self.arguments = name, summary, arguments or {}
        self.run = run or (lambda cli, /, **params: cli.call(name, params, long))
        self.failed = failed
        self.show: Renderer = show_outline

    def __call__(self, show: Renderer) -> Renderer:
        self.show, COMMANDS[self.name] = show, self
        return show


COMMANDS: dict[str, Command] = {}  # those whose module has been imported
command = Command  # the decorator's name, in lower case like `operation`
