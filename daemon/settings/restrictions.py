"""The folders that the settings hold back, and a copy of those rules that outlives the file."""

import json
from contextlib import suppress
from itertools import product
from pathlib import Path

from daemon.settings.file import flatten, load_settings, parse_settings
from daemon.settings.moved_vaults import KnownVault
from daemon.settings.paths import VaultPaths, known_vaults
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.files import replace_file
from indexers.privacy.audience import Audience
from indexers.privacy.rules import RestrictedFolders
from indexers.vault.paths import fold, folded_paths, within

RULE_KEYS = ("claude.exclude", "claude.disabled", "llm.exclude")


def nested_vaults(paths: VaultPaths) -> list[VaultPaths]:
    """The known vaults that are or were inside this one, or around it."""
    others = (VaultPaths(vault) for vault in known_vaults())
    return [other for other in others if other.id != paths.id and _nestings(paths, other)]


def restricted_folders(paths: VaultPaths, settings: Settings) -> RestrictedFolders:
    """Returns each audience's restricted folders, including those of nested vaults."""
    folders = _listed(settings)
    for other in nested_vaults(paths):
        try:
            theirs = None if other.lost_rules() else _listed(load_settings(other))
        except (NotewatchError, OSError):
            theirs = None
        for (audience, ours), (here, there) in product(folders.items(), _nestings(paths, other)):
            names = folded_paths(tuple(theirs[audience])) if theirs else {""}
            if within(there, here):
                ours += sorted(f"{there[len(here) + 1 :]}/{name}" for name in names)
            else:  # a rule that covers this whole vault only keeps the two apart
                top = fold(here[len(there) + 1 :]) + "/"
                ours += sorted(name.removeprefix(top) for name in names if name.startswith(top))
    return folders


def save_rules(paths: VaultPaths, settings: Settings) -> None:
    """Saves a copy of the rules, so that losing the settings file does not end them."""
    tables = {
        "claude": {"exclude": settings.claude.exclude, "disabled": settings.claude.disabled},
        "llm": {"exclude": settings.llm.exclude},
    }
    text = "".join(
        f"[{name}]\n"
        + "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in table.items() if v)
        for name, table in tables.items()
        if any(table.values())
    )
    file = Path(paths.saved_rules_file)
    if not text:
        file.unlink(missing_ok=True)
    elif not file.exists() or file.read_bytes() != text.encode():
        replace_file(file, text.encode())


def current_rules(paths: VaultPaths) -> dict[str, list[str]]:
    """Returns the folders in each of `RULE_KEYS`, from the copy if the file is broken or gone."""
    settings, saved = None, Path(paths.saved_rules_file)
    with suppress(NotewatchError, OSError):
        settings = None if paths.lost_rules() else load_settings(paths)
    values = flatten(settings or parse_settings(saved.read_text("utf-8") if saved.exists() else ""))
    return {key: values[key] for key in RULE_KEYS}


def _nestings(paths: VaultPaths, other: VaultPaths) -> list[tuple[str, str]]:
    """Returns each pair of the two vaults' paths, past or present, where one holds the other."""
    ours, theirs = (
        sorted({v.vault, v.moved_from, *KnownVault(v.config).former_paths()} - {""})
        for v in (paths, other)
    )
    return [(a, b) for a, b in product(ours, theirs) if a != b and (within(a, b) or within(b, a))]


def _listed(settings: Settings) -> dict[Audience, list[str]]:
    return {Audience.CLAUDE: [*settings.claude.exclude], Audience.PROVIDER: [*settings.llm.exclude]}
