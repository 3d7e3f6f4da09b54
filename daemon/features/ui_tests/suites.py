"""Finding a project's suites."""

import os
from pathlib import Path

from daemon.runtime.project import checkout_top
from indexers.base.errors import NotewatchError

_THIRD_PARTY_FOLDERS = {"node_modules", "site-packages", "vendor"}


def project_root(cwd: Path) -> Path:
    """Returns the top of the checkout, unless that is a home folder which is kept in git."""
    top = checkout_top(cwd)
    if not Path.home().is_relative_to(top):
        return top
    if Path.home().is_relative_to(cwd):
        raise NotewatchError(f"{cwd} is not a project. Run this in the project's folder.")
    return cwd


def choose_suites(root: Path, name: str) -> tuple[list[Path], str]:
    """Returns the files to read and the name to look for. The name is empty for a path."""
    path = Path(name)
    if path.is_file() and _is_suite(name):
        return [path.resolve()], ""
    if path.is_dir() and ("/" in name or name in (".", "..")):
        return _find(path.resolve()), ""
    return _find(root), name


def _find(folder: Path) -> list[Path]:
    found = []
    for parent, folders, files in os.walk(folder):
        # Robot Framework itself passes over names that start with a dot or an underscore.
        folders[:] = [f for f in folders if f[0] not in "._" and f not in _THIRD_PARTY_FOLDERS]
        found += [Path(parent, f) for f in files if f[0] not in "._" and _is_suite(f)]
    if not found:
        raise NotewatchError(f"There is no .robot file in {folder}.")
    return sorted(found)


def top_suite(files: list[Path], root: Path) -> Path:
    """Returns the folder to start from, so that each `__init__.robot` above the files applies."""
    top = Path(os.path.commonpath([file.parent for file in files]))
    above = [f for f in top.parents if f.is_relative_to(root) and (f / "__init__.robot").exists()]
    return above[-1] if above else top


def _is_suite(name: str) -> bool:
    return name.lower().endswith(".robot")
