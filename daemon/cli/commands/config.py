"""`config`."""

import json
from collections.abc import Callable

from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import warn

_KEY = {"key": Arg("KEY", help="The setting's name, such as claude.exclude.")}


def _get(cli: Cli, key: str | None) -> Result:
    from daemon.settings.file import check_key, flatten, load_settings

    paths = cli.paths
    paths.check()
    settings = flatten(load_settings(paths))
    prefix = f"{key}." if key else ""
    if section := {name: value for name, value in settings.items() if name.startswith(prefix)}:
        return {"file": paths.settings_file, "settings": section}
    check_key(key := key or "")
    return {"key": key, "value": settings[key]}


def _set(cli: Cli, key: str, value: str) -> Result:
    from daemon.settings.edit import set_setting

    return _change(cli, key, lambda: set_setting(cli.paths, key, value))


def _add(cli: Cli, key: str, value: str) -> Result:
    from daemon.settings.edit import add_to_setting

    return _change(cli, key, lambda: add_to_setting(cli.paths, key, value))


def _remove(cli: Cli, key: str, value: str) -> Result:
    from daemon.settings.edit import remove_from_setting

    return _change(cli, key, lambda: remove_from_setting(cli.paths, key, value), is_removal=True)


def _unset(cli: Cli, key: str) -> Result:
    from daemon.settings.edit import unset_setting

    return _change(cli, key, lambda: unset_setting(cli.paths, key))


def _change(cli: Cli, key: str, edit: Callable[[], object], is_removal: bool = False) -> Result:
    """Makes the edit, warns of what it means for privacy, and tells the daemon."""
    from daemon.settings.restrictions import current_rules

    before = current_rules(cli.paths)
    value = edit()
    for rule, folders in current_rules(cli.paths).items():
        dropped = [folder for folder in before[rule] if folder not in folders]
        if dropped and not is_removal:
            advice = f"`notewatch config add {rule} FOLDER` adds a folder and keeps the others."
            warn([f"{rule} no longer has {', '.join(dropped)}. {advice}"])
    if key == "git.push" and value:
        from daemon.features.privacy.offline import push_notice

        warn([push_notice(cli.paths)])
    if key.endswith(".exclude"):
        from daemon.features.privacy.offline import remember_rules
        from daemon.settings.exclude_lists import missing_folder_warnings
        from daemon.settings.file import load_settings

        warn(missing_folder_warnings(cli.paths.vault, load_settings(cli.paths)))
        remember_rules(cli.paths)
    cli.call_daemon("reload")
    return {"key": key, "value": value}


@command(
    "config get",
    "Show one setting, a section such as `git`, or all.",
    {"key": Arg("KEY", nargs="?", help="A setting or a section. Default: all.")},
    _get,
)
@command(
    "config set",
    "Change a setting. It takes effect at once.",
    _KEY | {"value": Arg("VALUE", help="For a list, all its items, separated by commas.")},
    _set,
)
@command(
    "config add",
    "Add items to a list, such as a folder to claude.exclude.",
    _KEY | {"value": Arg("VALUE", help="The new items, separated by commas.")},
    _add,
)
@command(
    "config remove",
    "Take items out of a list, and keep the others.",
    _KEY | {"value": Arg("VALUE", help="The items, separated by commas.")},
    _remove,
)
@command("config unset", "Return a setting to its default.", _KEY, _unset)
def _show(result: Result) -> None:
    if "settings" in result:
        print(f"# {result['file']}")
        for key, value in result["settings"].items():
            print(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    else:
        value = result["value"]
        print(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
