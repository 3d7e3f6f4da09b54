"""Copies an image into the vault's attachment folder."""

import json
import os
import posixpath
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from daemon.features.notes.editor import check_inside
from daemon.features.notes.file_names import file_name
from daemon.settings.values import vault_folder
from indexers.base.errors import NotewatchError
from indexers.base.files import TEMPORARY_SUFFIX, create_file
from indexers.vault.exclusions import Exclusions
from indexers.vault.image_files import ENDINGS, UnsupportedFileError, read_image
from indexers.vault.paths import fold

_ABANDONED_SECONDS = 600


def attachment_folder(root: Path, rules: Exclusions | None, notes_folder: str) -> str:
    """Returns Obsidian's attachment folder, or the notes' folder if there is no Obsidian."""
    # Obsidian's settings are the only rule files that lie in a folder.
    files = {n: text for n, text in (rules.sources if rules else {}).items() if "/" in n}
    if not files:
        return notes_folder
    with suppress(ValueError, AttributeError, NotewatchError):
        settings = json.loads(files.get(".obsidian/app.json") or next(iter(files.values())))
        folder = settings.get("attachmentFolderPath") or "/"
        if folder.startswith("./") or folder == ".":
            folder = posixpath.normpath(f"{notes_folder}/{folder}")
        folder = vault_folder(folder.strip("/")) if folder.strip("/") else ""
        check_inside(root, folder)
        return folder
    return notes_folder


def store_image(
    root: Path, folder: str, name: str, kind: str, data: bytes, others: Collection[str], digest: str
) -> str:
    """Returns the copy's path. A copy that an interrupted run left is reused."""
    given = PurePosixPath(name)
    ending = given.suffix.lower() if given.suffix.lower() in ENDINGS[kind] else ENDINGS[kind][0]
    stem = file_name(given.stem)
    names = [f"{stem}{tail}{ending}" for tail in ("", f" {digest[:8]}", f" {digest}")]
    paths = [posixpath.join(folder, name) for name in names]
    if same := next((path for path in paths if has_content(root / path, data)), None):
        return same
    # Links to another file of the same name could otherwise resolve to this one.
    taken = {fold(path.rpartition("/")[2]) for path in others}
    check_inside(root, folder)
    (root / folder).mkdir(parents=True, exist_ok=True)
    _remove_abandoned(root / folder)
    for free, path in zip(names, paths, strict=True):
        if fold(free) not in taken:
            with suppress(FileExistsError):
                create_file(root / path, data)
                return path
    raise UnsupportedFileError("Too many other files have this name. Rename it.")


def has_content(file: Path, data: bytes) -> bool:
    with suppress(OSError, UnsupportedFileError):
        return file.lstat().st_size == len(data) and read_image(file) == data
    return False


def fsync_folders(root: Path, path: str) -> None:
    """Makes the file's name survive a power cut. Its bytes were flushed when written."""
    for folder in PurePosixPath(path).parents:
        with suppress(OSError):  # some network file systems cannot
            descriptor = os.open(root / folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _remove_abandoned(folder: Path) -> None:
    """Deletes the partial copies that a killed daemon left."""
    for file in folder.glob(f".*{TEMPORARY_SUFFIX}"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _ABANDONED_SECONDS:
                file.unlink()
