"""Recognising a vault after it was renamed or moved. Its settings and state keep their id."""

import os
import zlib

_SAMPLE = 200  # names of files and folders, the shallowest first
_MIN_SHARED_NAMES, _MIN_SHARED_FRACTION = 3, 0.6


class KnownVault:
    """A vault's present and former paths, as its settings folder records them."""

    def __init__(self, config: str) -> None:
        self.config, self.id = config, os.path.basename(config)
        self.path = read_line(f"{config}/vault")

    def former_paths(self) -> list[str]:
        return list(filter(None, read_line(f"{self.config}/former-paths").split("\0")))

    def move_to(self, path: str) -> None:
        former = dict.fromkeys([*self.former_paths(), self.path, path])
        write_line(f"{self.config}/former-paths", "\0".join(former))
        write_line(f"{self.config}/vault", path)

    def save_fingerprint(self) -> None:
        """Records what identifies the folder, unless it is an empty mount point."""
        from indexers.base.identity import file_identity

        names, (_, identities, old_names) = _sample(self.path), self._fingerprint()
        if names or (not identities and os.path.isdir(self.path)):
            identities = list(dict.fromkeys([str(file_identity(self.path)), *identities]))[:5]
            rows = ([str(os.stat(self.path).st_dev)], identities, sorted(names) or old_names)
            text, file = "\n".join(map(" ".join, rows)), f"{self.config}/fingerprint"
            if text != read_line(file):
                write_line(file, text)

    def is_same_folder(self, path: str) -> bool:
        from indexers.base.identity import file_identity

        return str(file_identity(path)) in self._fingerprint()[1]

    def looks_like(self, path: str) -> bool:
        """Whether `path` has most of the vault's names, as after a move to another disk."""
        names = self._fingerprint()[2]
        needed = max(_MIN_SHARED_NAMES, _MIN_SHARED_FRACTION * len(names))
        return len(_sample(path).intersection(names)) >= needed

    def has_left(self, path: str) -> bool:
        """Whether the folder is gone although its disk is there."""
        above = path
        while not os.path.exists(above):
            above = os.path.dirname(above)
        return above != path and [str(os.stat(above).st_dev)] == self._fingerprint()[0]

    def _fingerprint(self) -> list[list[str]]:
        """Returns the vault's device, its folder's identities, and hashes of some names."""
        lines = read_line(f"{self.config}/fingerprint").split("\n")
        return [line.split() for line in (*lines, "", "")[:3]]


def all_vaults(folder: str) -> list[KnownVault]:
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [KnownVault(f"{folder}/{name}") for name in names]


def _sample(vault: str) -> set[str]:
    names, folders = list[str](), [""]
    while folders and len(names) < _SAMPLE:
        folder = folders.pop(0)
        try:
            entries = sorted(os.scandir(f"{vault}/{folder}"), key=lambda entry: entry.name)
        except OSError:  # the hook imports this, and `contextlib` is slow to load
            continue
        for entry in entries:
            if not entry.name.startswith((".", "MEMORY.md", "Memory index")):
                names.append(folder + entry.name)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{entry.name}/")
    return set(map(checksum, names[:_SAMPLE]))


def checksum(path: str) -> str:
    return f"{zlib.crc32(os.fsencode(path)):08x}"


def write_line(file: str, text: str) -> None:
    with open(f"{file}.{os.getpid()}", "wb") as out:
        out.write(os.fsencode(text) + b"\n")
    os.replace(out.name, file)


def read_line(file: str) -> str:
    try:
        with open(file, "rb") as source:
            return os.fsdecode(source.read()).removesuffix("\n")
    except OSError:
        return ""
