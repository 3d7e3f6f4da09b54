"""Turning a vault's hooks and tools off and on for one project."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from daemon.runtime.project import checkout_top, is_disabled, project_folders
from daemon.settings.edit import add_items, set_setting
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.settings.restrictions import current_rules
from daemon.settings.schema import Settings
from daemon.setup.control import connect
from indexers.base.errors import NotewatchError
from indexers.base.platform import real_path


def project_top(folder: Path) -> Path:
    """The top of the checkout that holds it. A home folder kept in git is not a project."""
    top = checkout_top(folder)
    return folder if Path.home().resolve().is_relative_to(top) else top


def is_off(paths: VaultPaths, folder: Path) -> bool:
    """While the settings file is broken or gone, the saved copy of its rules decides."""
    settings = Settings()
    settings.claude.disabled = current_rules(paths)["claude.disabled"]
    return is_disabled(settings, str(folder))


def disable(paths: VaultPaths, folder: Path) -> None:
    if not is_disabled(load_settings(paths), str(folder)):
        # A worktree is listed as its main checkout, which covers every worktree.
        main = project_folders(str(folder))[0]
        add_items(paths, "claude.disabled", [str(main)])
        _reload(paths)


def disable_in_each(vaults: Iterable[VaultPaths], folder: Path) -> None:
    """One vault that fails does not leave the others on."""
    failures = ""
    for paths in vaults:
        try:
            disable(paths, folder)
        except (NotewatchError, OSError) as error:
            failures += f"\n  {paths.vault}: {error}"
    if failures:
        raise NotewatchError(
            f"Every vault is off in {folder}, except perhaps these. Fix each, and run the command "
            f"again.{failures}"
        )


def enable(paths: VaultPaths, folder: Path) -> None:
    settings, same = load_settings(paths), project_folders(str(folder))
    listed = current_rules(paths)["claude.disabled"]
    settings.claude.disabled = [
        name for name in listed if Path(real_path(os.path.expanduser(name))) not in same
    ]
    if is_disabled(settings, str(folder)):
        raise NotewatchError(
            f"{folder} is inside a folder that is turned off. "
            "`notewatch config get claude.disabled` lists those."
        )
    set_setting(paths, "claude.disabled", json.dumps(settings.claude.disabled, ensure_ascii=False))
    _reload(paths)


def _reload(paths: VaultPaths) -> None:
    if client := connect(paths):
        with client:
            client.call("reload")
