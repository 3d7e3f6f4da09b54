"""The kinds of file that an autocommit never adds: keys, other tools' data and clutter."""

import os
import re
from pathlib import Path

from pathspec import GitIgnoreSpec

from indexers.base.files import TEMPORARY_SUFFIX
from indexers.privacy.masking import mask_secrets
from indexers.vault.text import decode

# Each reads the same as a gitignore line and as a `:(glob)` pathspec.
NEVER = (
    *("**/.env", "**/.env.*", "**/.envrc", "**/.*/plugins/*/data.json"),
    *("**/.claude/settings.local.json", "**/.credentials.json"),
    # These change all the time, or belong to one machine.
    *("**/.*/workspace.json", "**/.*/workspace-mobile.json", "**/.DS_Store", "**/.*.sw[op]"),
    *("**/.trash/**", "**/.stversions/**", "**/node_modules/**"),
    *("**/.*.icloud", "**/.syncthing.*.tmp", f"**/*{TEMPORARY_SUFFIX}"),
)
is_never_committed = GitIgnoreSpec.from_lines(NEVER).match_file

_PLUGIN_FILE = re.compile(r"(?:^|/)\.[^/]+/plugins/[^/]+/(.+)")
_PLUGIN_CODE = {"main.js", "manifest.json", "styles.css"}  # all that Obsidian installs
_DOCUMENT = re.compile(r"\.(md|canvas|base|pdf|png|jpe?g|gif|webp|svg|heic|avif)$")
_SOURCE = re.compile(r"\.(css|[cm]?js|ts|py|sh|html|txt|ya?ml|toml)$|^(settings|config)\.json$")
_SETTINGS = re.compile(
    r"(^\.?[^.]*|\.(jsonc?|ya?ml|toml|ini|conf|cfg|env|properties|plist|pem|key|ppk))"
    r"(\.(bak|old|orig|backup|\d+)|~)*$"
)
_KEY_NAME = re.compile(r"(?<![a-z])(secrets?|cred(ential)?s?|tokens?|o?auth|(api)?keys?)(?![a-z])")
_KEY_STORE = re.compile(r"\.(p12|pfx|jks|keystore)$")
_INDEX_NAME = re.compile(r"index|cache|embedding|vector|\.(db|sqlite3?|log|jsonl|ajson|bin)\b")
_READ_BYTES = 1 << 18
_TOOL_DATA_BYTES = 10**6

HOLDS_KEY = "seems to hold a key"


def why_not_committed(root: Path, path: str, umask_is_private: bool) -> str | None:
    """Returns None for a file to commit, else the reason, which is empty if it is routine."""
    *folders, name = path.lower().split("/")
    if plugin := _PLUGIN_FILE.search(path):
        is_code = plugin[1] in _PLUGIN_CODE
        return None if is_code or _DOCUMENT.search(name) else ""
    if _DOCUMENT.search(name):
        return None
    status = os.stat(root / path)
    dot_folder_depth = next(
        (depth for depth, folder in enumerate(folders, 1) if folder[0] == "."), 0
    )
    if dot_folder_depth or name[0] == ".":
        is_owner_only = not status.st_mode & 0o077 and not umask_is_private
        if is_owner_only or (_KEY_NAME.search(name) and not name.endswith((".css", ".js"))):
            return ""
        if status.st_size > _TOOL_DATA_BYTES and not name.endswith(".css"):
            return ""
        if dot_folder_depth and _is_tool_data(
            root.joinpath(*path.split("/")[:dot_folder_depth]), path.lower()
        ):
            return ""
    if _KEY_STORE.search(name):
        return HOLDS_KEY
    # In a dot-folder these are another tool's files, and not the user's documents.
    is_script = dot_folder_depth and name.endswith((".sh", ".txt"))
    if (is_script or _SETTINGS.search(name)) and not name.startswith((".git", ".notewatch")):
        with open(root / path, "rb") as file:
            data = file.read(_READ_BYTES)
        if b"\0" not in data and mask_secrets(text := decode(data)) != text:
            return HOLDS_KEY
    return None


def _is_tool_data(dot_folder: Path, path: str) -> bool:
    """Obsidian's folder holds settings. In any other, only what people write by hand is wanted."""
    name = path.rpartition("/")[2]
    if dot_folder.name.startswith(".obsidian") or (dot_folder / "app.json").exists():
        inside = path.partition(f"{dot_folder.name.lower()}/")[2]
        return bool(_INDEX_NAME.search(inside)) and not name.endswith(".css")
    return not _SOURCE.search(name)
