"""Reading a vault's settings from TOML, with errors that name the key."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import msgspec.inspect

from daemon.locations import Place
from daemon.settings import Settings
from indexers.errors import NotewatchError
from indexers.vault.text import decode


def flatten(settings: Settings) -> dict[str, Any]:
    """Every setting, by its dotted key."""
    return dict(_entries(msgspec.to_builtins(settings)))


def _entries(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def check_key(key: str) -> None:
    keys = flatten(Settings())
    if key not in keys:
        close = difflib.get_close_matches(key, keys, n=1)
        advice = f"Did you mean {close[0]}?" if close else "`notewatch config get` lists them."
        raise NotewatchError(f"There is no setting {key}. {advice}")


def parse_settings(text: str) -> Settings:
    try:
        table = tomllib.loads(text)
        for key, _ in _entries(table):
            check_key(key)
        return msgspec.convert(table, Settings, strict=False)
    except tomllib.TOMLDecodeError as error:
        raise NotewatchError(f"Not valid TOML: {error}.") from None
    except msgspec.ValidationError as error:
        raise NotewatchError(_explain(str(error))) from None


def _explain(message: str) -> str:
    what, _, where = message.partition(" - at `$.")
    key = re.sub(r"\[.*|`", "", where)
    kind: Any = msgspec.inspect.type_info(Settings)
    for name in key.split("."):
        kind = next((f.type for f in getattr(kind, "fields", ()) if f.name == name), None)
    if isinstance(kind, msgspec.inspect.LiteralType):
        what = f"it must be one of {', '.join(map(str, kind.values))}"
    if named := re.match(r"(\w+): ", what):  # a section's own check names the key
        key, what = f"{key}.{named[1]}", what[named.end() :]
    return f"The setting {key} is wrong: {what[0].lower()}{what[1:]}."


def settings_text(place: Place) -> str:
    file = Path(place.settings_file)
    return decode(file.read_bytes()) if file.exists() else ""


def load_settings(place: Place) -> Settings:
    try:
        return parse_settings(settings_text(place))
    except NotewatchError as error:
        raise NotewatchError(f"{place.settings_file}: {error}") from None
