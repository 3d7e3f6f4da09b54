"""The one gate that every call passes: who is asking, may they, and what may they see."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from msgspec import to_builtins

from daemon.api.registry import InvalidParamsError, Operation, find_operation
from daemon.runtime.project import is_disabled
from daemon.runtime.runtime import Runtime
from daemon.runtime.settings_loader import SettingsLoader
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.privacy.masking import mask_secrets, mask_value

Parts = Mapping[type, object]


class VaultDisabledError(NotewatchError):
    pass


class Gate:
    """`parts` has, for each audience, the objects that an operation may ask for by type."""

    def __init__(self, parts: Mapping[Audience, Parts], loader: SettingsLoader) -> None:
        self._parts, self._loader = parts, loader
        # After each of Claude's calls, each listener gets its name, parameters, result and folder.
        self.listeners: list[Callable[[str, Any, Any, str], None]] = []

    def call(self, method: str, params: Any, folders: Sequence[str] = ()) -> Any:
        """Runs an operation. The parameter `for_claude` means Claude, working in `folders`."""
        operation = find_operation(method)
        caller, params = split_caller(params)
        if caller not in operation.callers:
            raise NotewatchError(f"Only the user can run `{operation.name}`.")
        audience, parsed = operation.answers or caller, operation.parse(params)
        if audience is Audience.USER:
            return self._run(operation, parsed, audience)
        self.check_enabled(folders)  # it also applies a setting that has just changed
        blocked = cast(VaultView, self._parts[audience][VaultView]).visibility.blocked
        if blocked and caller is Audience.CLAUDE:
            raise NotewatchError(f"No notes are available until the user fixes this: {blocked}")
        # The view has masked the notes. This is for the rest: file names, messages, git's text.
        try:
            result = to_builtins(self._run(operation, parsed, audience))
        except (NotewatchError, OSError) as error:
            raise NotewatchError(mask_secrets(str(error))) from None
        if caller is Audience.CLAUDE:
            for listener in self.listeners:
                listener(operation.name, parsed, result, folders[0] if folders else "")
        return mask_value(result)

    def check_enabled(self, folders: Sequence[str]) -> None:
        self._loader.check_if_changed()
        check_enabled(cast(Runtime, self._parts[Audience.CLAUDE][Runtime]).settings, folders)

    def _run(self, operation: Operation, params: Any, audience: Audience) -> Any:
        arguments = {
            name: params if name == "params" else self._parts[audience][kind]
            for name, kind in operation.arguments.items()
        }
        return operation.run(**arguments)


def check_enabled(settings: Settings, folders: Sequence[str]) -> None:
    if any(is_disabled(settings, folder) for folder in folders):
        raise VaultDisabledError("The user has turned this vault off for this project.")


def split_caller(params: Any) -> tuple[Audience, Any]:
    """Returns the caller, and the operation's own parameters."""
    if not isinstance(params, dict) or "for_claude" not in params:
        return Audience.USER, params
    own = dict(params)
    if not isinstance(for_claude := own.pop("for_claude"), bool):
        raise InvalidParamsError("Invalid parameters: `for_claude` is true or false.")
    return Audience.CLAUDE if for_claude else Audience.USER, own
