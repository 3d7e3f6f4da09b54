"""Changing one setting, and keeping the rest of the file as the user wrote it."""

import os
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from daemon.settings.exclude_lists import normalise_restricted_folder
from daemon.settings.file import check_key, flatten, load_settings, parse_settings, settings_text
from daemon.settings.paths import VaultPaths
from daemon.settings.restrictions import save_rules
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.files import replace_file
from indexers.vault.paths import folded_paths

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def set_setting(paths: VaultPaths, key: str, text: str) -> Any:
    """Sets a key from text as typed on a command line. Returns the value."""
    check_key(key)
    return _edit(paths, key, _parse_value(key, text))


def add_to_setting(paths: VaultPaths, key: str, text: str) -> Any:
    """Adds items to a list, and keeps those that it has. Returns the whole list."""
    return add_items(paths, key, _parse_items(key, text))


def remove_from_setting(paths: VaultPaths, key: str, text: str) -> Any:
    """Takes items out of a list, and keeps the others. Returns the whole list."""

    def spelling(item: str) -> object:
        if key.endswith(".exclude"):
            return folded_paths((normalise_restricted_folder(paths.vault, item),))
        return os.path.expanduser(item)

    unwanted = {spelling(item): item for item in _parse_items(key, text)}

    def remove(present: list[str]) -> list[str]:
        if absent := [unwanted[one] for one in unwanted.keys() - map(spelling, present)]:
            listed = ", ".join(present) or "nothing"
            raise NotewatchError(f"{key} does not have {min(absent)!r}. It has: {listed}.")
        return [item for item in present if spelling(item) not in unwanted]

    return _edit(paths, key, remove)


def add_items(paths: VaultPaths, key: str, items: list[str]) -> Any:
    return _edit(paths, key, lambda present: [*present, *(i for i in items if i not in present)])


def unset_setting(paths: VaultPaths, key: str) -> Any:
    """Returns a key to its default. It also removes a mistyped key."""
    return _edit(paths, key, None)


def _parse_items(key: str, text: str) -> list[str]:
    check_key(key)
    items = _parse_value(key, text)
    if not isinstance(flatten(Settings())[key], list):
        raise NotewatchError(f"{key} is not a list. Use `notewatch config set {key} VALUE`.")
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise NotewatchError("Give the items as text, separated by commas.")
    return items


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


def _edit(paths: VaultPaths, key: str, value: Any) -> Any:
    """`value` is the new value, a function of the present one, or None for the default."""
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
    if callable(value):
        table[name] = value(flatten(parse_settings(tomlkit.dumps(document)))[key])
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
