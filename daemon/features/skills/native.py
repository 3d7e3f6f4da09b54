"""Copies a skill into Claude Code's skills folder. A manifest lists the files that we wrote."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from indexers.base.errors import NotewatchError
from indexers.base.files import replace_file
from indexers.base.hashing import digest

MANIFEST = ".notewatch.json"

Files = dict[str, tuple[bytes, int]]  # by path within the folder, the content and the mode


class Manifest(msgspec.Struct):
    vault: str
    files: dict[str, int] = {}


def install(folder: Path, vault: str, files: Files) -> None:
    """Makes the folder hold these files. Only files that notewatch wrote are overwritten."""
    if not (manifest := _read_manifest(folder, vault)):
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            folder.mkdir()
        except FileExistsError:
            raise NotewatchError(
                f"{folder} is a skill that did not come from this vault, so it is left alone. "
                "Give yours another name, or move that one away."
            ) from None
        _write_manifest(folder, manifest := Manifest(vault))
    wanted = {name: digest(data) for name, (data, _) in files.items()}
    found = {name: _digest(folder, name) for name in manifest.files | wanted}
    for name, present in found.items():
        if present not in (None, manifest.files.get(name), wanted.get(name)):
            raise NotewatchError(
                f"{folder / name} was edited there, so it is no longer kept current. "
                "Carry the edit over to the vault's skill, and delete that file."
            )
    for name, present in found.items():
        if name not in files:
            _delete(folder, name)
        elif present != wanted[name]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            replace_file(folder / name, *files[name])
    if wanted != manifest.files:
        _write_manifest(folder, Manifest(vault, wanted))


def uninstall(folder: Path, vault: str) -> None:
    """Deletes the copy. Files that the user edited or added there stay."""
    if manifest := _read_manifest(folder, vault):
        for name, written in manifest.files.items():
            if _digest(folder, name) == written:
                _delete(folder, name)
        _delete(folder, MANIFEST)


def _read_manifest(folder: Path, vault: str) -> Manifest | None:
    with suppress(FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        return manifest if manifest.vault == vault and not folder.is_symlink() else None
    return None


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    replace_file(folder / MANIFEST, msgspec.json.encode(manifest))


def _digest(folder: Path, name: str) -> int | None:
    """Returns None for a missing file, and 0 for one that we never write, such as a link."""
    file = folder.resolve() / name
    if Path(os.path.realpath(file)) != file or not file.is_relative_to(folder.resolve()):
        return 0
    if file.is_file():
        return digest(file.read_bytes())
    return 0 if file.exists() else None


def _delete(folder: Path, name: str) -> None:
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # a folder that is not empty stays
        for parent in Path(name).parents:
            (folder / parent).rmdir()
