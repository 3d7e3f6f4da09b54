"""The paths of all files below a folder, for the jobs that must see more than `scan` lists."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path


def walk(
    root: Path,
    top: str,
    skips_folder: Callable[[str], object],
    on_error: Callable[[str], object] = lambda _: None,
) -> Iterator[str]:
    """All paths are relative to `root`. `on_error` gets each folder that cannot be listed."""
    start = len(str(root)) + 1

    def failed(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            on_error(error.filename[start:])

    for folder, folders, names in os.walk(root / top, onerror=failed):
        prefix = f"{folder}/"[start:]
        folders[:] = [name for name in folders if not skips_folder(prefix + name)]
        yield from (prefix + name for name in names)
