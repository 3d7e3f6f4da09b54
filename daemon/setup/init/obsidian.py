"""The vaults that Obsidian has opened on this machine."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

_FOLDERS = (
    "~/Library/Application Support/obsidian",
    "~/.var/app/md.obsidian.Obsidian/config/obsidian",  # Flatpak
    "~/snap/obsidian/current/.config/obsidian",
)


class _Vault(msgspec.Struct):
    path: str = ""
    ts: float = 0  # when it was last opened


class _Registry(msgspec.Struct):
    vaults: dict[str, _Vault] = {}


def obsidian_vaults() -> list[str]:
    """Returns those that still exist, the last opened first."""
    found: list[_Vault] = []
    for folder in (f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/obsidian", *_FOLDERS):
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            text = Path(folder, "obsidian.json").expanduser().read_text("utf-8-sig")
            found += msgspec.json.decode(text, type=_Registry).vaults.values()
    found.sort(key=lambda vault: -vault.ts)
    return list(dict.fromkeys(os.path.realpath(v.path) for v in found if os.path.isdir(v.path)))
