"""Which folder `init` sets up."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from daemon.settings.paths import VaultPaths, find_vault, known_vaults
from daemon.setup.init.obsidian import obsidian_vaults
from daemon.setup.init.prompts import Prompter
from indexers.base.errors import NotewatchError

_NEW_VAULT = "~/Notes"


def choose_vault(named: str | None, ask: Prompter) -> VaultPaths:
    named = named or os.environ.get("NOTEWATCH_VAULT")
    while True:
        paths = VaultPaths(named or _pick(ask))
        problem = _problem(paths)
        if not problem and (
            os.path.isdir(paths.vault) or ask.confirm(f"Create {paths.vault}?", True)
        ):
            return paths
        if named or ask.take_defaults:
            raise NotewatchError(problem or "Nothing was changed.")
        ask.say(problem)


def _problem(paths: VaultPaths) -> str:
    if Path.home().resolve().is_relative_to(paths.vault):
        return f"{paths.vault} holds far more than notes. Choose a folder inside it."
    if os.path.lexists(paths.vault) and not os.path.isdir(paths.vault):
        return f"{paths.vault} is a file. A vault is a folder of notes."
    if paths.is_known() and not os.path.isdir(paths.vault):
        return f"{paths.vault} has gone. Mount its drive, or make the folder again."
    return ""


def _pick(ask: Prompter) -> str:
    in_use = []
    with suppress(NotewatchError):
        in_use.append(find_vault().vault)
    here = [os.getcwd()] if os.path.isdir(".obsidian") else []
    found = dict.fromkeys([*here, *in_use, *obsidian_vaults(), *known_vaults()])
    vaults = list(filter(os.path.isdir, found))
    if ask.take_defaults and len(vaults) > 1 and not (here or in_use):
        raise NotewatchError(f"Name the vault: `notewatch init VAULT`. Found: {', '.join(vaults)}.")
    if vaults:
        choice = ask.choose(
            "Where are your notes? Give a number or a folder:", [*vaults, "A new one"], True
        )
        if choice != len(vaults):
            return vaults[choice] if isinstance(choice, int) else _typed_path(choice)
    question = "Where should it be?" if vaults else "Where are your notes? A new folder is fine:"
    return _typed_path(ask.text(question, _NEW_VAULT))


def _typed_path(text: str) -> str:
    """A folder that is dragged into a terminal arrives quoted or escaped."""
    with suppress(ValueError):
        if not os.path.exists(text) and (text[0] in "'\"" or "\\ " in text):
            (text,) = shlex.split(text)
    return text
