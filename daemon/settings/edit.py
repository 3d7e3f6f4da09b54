"""Changing one setting, and keeping the rest of the file as the user wrote it."""

import os
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from daemon.settings.file import check_key, flatten, load_settings, parse_settings, settings_text
from daemon.settings.paths import VaultPaths
from daemon.settings.restrictions import save_rules
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.files import replace_file

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def set_setting(paths: VaultPaths, key: str, text: str) -> Any:
    """Sets a key from text as typed on a command line. Returns the value."""
    check_key(key)
    return _edit(paths, key, _parse_value(key, text))


def add_to_setting(paths: VaultPaths, key: str, text: str) -> Any:
    """Adds items to a list, and keeps those that it has. Returns the whole list."""
    check_key(key)
    items = _parse_value(key, text)
    if not (isinstance(flatten(Settings())[key], list) and isinstance(items, list)):
        raise NotewatchError(f"`config add` takes a list. Use `notewatch config set {key} VALUE`.")
    return add_items(paths, key, items)


def add_items(paths: VaultPaths, key: str, items: list[str]) -> Any:
    return _edit(paths, key, items, append=True)


def unset_setting(paths: VaultPaths, key: str) -> Any:
    """Returns a key to its default. It also removes a mistyped key."""
    return _edit(paths, key, None)


def _parse_value(key: str, text: str) -> Any:
    default = flatten(Settings())[key]
    if isinstance(default, str):
        return text
    if isinstance(default, list) and not text.startswith("["):
        items = [item.strip() for item in text.split(",") if item.strip()]
        if key == "claude.disabled":  # the daemon has another working folder
            return [item if item.startswith("~") else os.path.abspath(item) for item in items]
        return items
    if text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text  # the check of the whole file says what was expected


def _edit(paths: VaultPaths, key: str, value: Any, append: bool = False) -> Any:
    # If the file has gone, a change to another setting must not end its rules.
    saved = Path(paths.saved_rules_file).read_text("utf-8") if paths.lost_rules() else ""
    try:
        document = tomlkit.parse(saved or settings_text(paths))
    except TOMLKitError as error:
        raise NotewatchError(f"{paths.settings_file}: Not valid TOML: {error}.") from None
    section, _, name = key.rpartition(".")
    table = document.setdefault(section, {}) if section else document
    if not isinstance(table, dict):
        raise NotewatchError(f"{paths.settings_file}: {section} must be a [{section}] table.")
    if append:
        present = flatten(parse_settings(tomlkit.dumps(document)))[key]
        table[name] = [*present, *(item for item in value if item not in present)]
    elif value is not None:
        table[name] = value
    elif table.pop(name, None) is None:
        check_key(key)
    text = tomlkit.dumps(document)
    parse_settings(text)
    paths.register()
    replace_file(Path(paths.settings_file).resolve(), text.encode())
    save_rules(paths, settings := load_settings(paths))
    return flatten(settings).get(key)
