"""A zip of one vault's state and settings, and putting it back. The notes are git's job."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from daemon.runtime.locks import DaemonLock, Lock
from daemon.runtime.migrations import FORMAT_1_FILES
from daemon.runtime.state import DAMAGED_RECORDS, check_state
from daemon.settings.edit import add_items
from daemon.settings.file import flatten, load_settings, parse_settings
from daemon.settings.paths import VaultPaths
from daemon.settings.restrictions import current_rules
from daemon.setup.control import start_daemon, stop_daemon
from daemon.setup.restored_records import keep_records
from indexers.base.errors import NotewatchError
from indexers.base.files import TEMPORARY_SUFFIX, replace_file
from indexers.vault.text import decode

_SETTINGS, _STATE = "settings.toml", "state"
# Named one by one, since the folder may also hold the settings, locks, logs and files of keys.
_COPIED = ("format", "index", "*.sqlite", *FORMAT_1_FILES)
_REPLACED = (*_COPIED, "index.damaged", "*.sqlite-*")


class RestoredBackup(Struct):
    restored: str  # the backup's path
    running: bool
    warnings: list[str]


def _entries(state: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [entry for pattern in patterns for entry in sorted(state.glob(pattern))]


def write_backup(paths: VaultPaths, target: Path) -> int:
    """Returns how many files the backup holds. The caller must pause saves of the index."""
    if Path(os.path.realpath(target)).is_relative_to(paths.vault):
        raise NotewatchError(
            "A backup in the vault would be committed and synced. Put it elsewhere."
        )
    if os.path.lexists(target):
        raise NotewatchError(f"{target} exists already. Choose another name.")
    if not target.parent.is_dir():
        raise NotewatchError(f"There is no folder {target.parent}.")
    state = Path(paths.state)
    with tempfile.TemporaryDirectory(TEMPORARY_SUFFIX, ".", target.parent) as scratch:
        staged = Path(scratch, "backup.zip")
        with zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            settings = Path(paths.settings_file)
            archive.writestr(_SETTINGS, settings.read_bytes() if settings.exists() else b"")
            for entry in _entries(state, _COPIED):
                for file in filter(Path.is_file, (entry, *sorted(entry.rglob("*")))):
                    copy = _snapshot(file, scratch) if file.suffix == ".sqlite" else file
                    archive.write(copy, f"{_STATE}/{file.relative_to(state)}")
            files = len(archive.namelist())
        staged.chmod(0o600)  # it holds the text of notes
        with open(staged, "rb") as written:
            os.fsync(written.fileno())
        staged.replace(target)
    return files


def _snapshot(file: Path, scratch: str) -> Path:
    """SQLite's own copy is consistent although others are writing."""
    copy = Path(scratch, "copy.sqlite")
    copy.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.Error as error:
        raise NotewatchError(f"{file} cannot be copied: {error}.") from error
    return copy


def restore_backup(paths: VaultPaths, source: Path) -> RestoredBackup:
    """Nothing changes until the whole backup is unpacked and checked."""
    paths.register()
    state = Path(paths.state)
    with tempfile.TemporaryDirectory(TEMPORARY_SUFFIX, ".", state) as scratch:
        unpacked = _unpack(source, Path(scratch))
        was_running = stop_daemon(paths)
        with DaemonLock(paths), Lock(paths, "writer") as writer:
            if not writer.take(timeout=60):
                raise NotewatchError("Another notewatch command is using the index. Try again.")
            warnings = keep_records(paths, unpacked / _STATE)
            warnings += _restore_settings(paths, (unpacked / _SETTINGS).read_bytes())
            (unpacked / "replaced").mkdir()
            for entry in _entries(state, _REPLACED):
                entry.rename(unpacked / "replaced" / entry.name)
            for entry in _entries(unpacked / _STATE, (*_COPIED, DAMAGED_RECORDS)):
                entry.rename(state / entry.name)
    if was_running:
        start_daemon(paths)
    return RestoredBackup(str(source), was_running, warnings)


def _unpack(source: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(source) as archive:
            if not {_SETTINGS, f"{_STATE}/format"} <= set(archive.namelist()):
                raise NotewatchError(f"{source} is not a notewatch backup.")
            needed = sum(entry.file_size for entry in archive.infolist())
            if needed > shutil.disk_usage(folder).free:
                raise NotewatchError("The disk has no room to unpack the backup.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise NotewatchError(f"{source} is damaged, or is not a notewatch backup.") from error
    check_state(folder / _STATE, label=str(source))
    parse_settings(decode((folder / _SETTINGS).read_bytes()))
    return folder


def _restore_settings(paths: VaultPaths, data: bytes) -> list[str]:
    """Keeps each privacy rule that the backup lacks, and returns a message about it."""
    file, rules = Path(paths.settings_file).resolve(), current_rules(paths)
    if file.exists() and file.read_bytes() != data:
        replace_file(file.with_name(f"{file.name}.before-restore"), file.read_bytes())
    replace_file(file, data)
    restored, messages = flatten(load_settings(paths)), []
    for key, folders in rules.items():
        if missing := [folder for folder in folders if folder not in restored[key]]:
            add_items(paths, key, missing)
            messages.append(f"Kept {', '.join(missing)} in {key}, which the backup does not have.")
    return messages
