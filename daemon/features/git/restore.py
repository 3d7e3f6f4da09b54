"""Putting an earlier version back, without destroying text that git does not have."""

import datetime
from itertools import takewhile

from msgspec import DecodeError, Struct, json

from daemon.features.git.history import Revision
from daemon.features.git.repository import Repository
from daemon.features.notes.trash import TRASH
from indexers.base.errors import NotewatchError
from indexers.base.files import create_copy, create_file, replace_file, update_file

_SHORTEST_ID = 4
_RECORD, _MAX_REMEMBERED = "notewatch-restores.json", 100


class _Restore(Struct):
    commit: str  # whose version was put back
    newest: str  # the note's newest commit at that time


class Restorer:
    """Remembers the last restore of each note, so that the next one goes further back."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = repository.git_folder / _RECORD  # with the commits that it names

    def choose(self, path: str, revisions: list[Revision], version: str) -> tuple[Revision, bytes]:
        """The version with this commit id, or else the one before the present text."""
        repository = self._repository
        file = repository.root / path
        current = file.read_bytes() if file.is_file() else None
        if version:
            revisions = [entry for entry in revisions if entry.commit.startswith(version.lower())]
            if len(version) < _SHORTEST_ID or len(revisions) != 1:
                raise NotewatchError(f"{version!r} is none of the versions in `notewatch history`.")
        elif last_restored := self._last_restored(path, revisions):
            data = repository.content(last_restored.blob, last_restored.path)
            if _is_same(data, current):
                revisions = revisions[revisions.index(last_restored) :]
        for revision in revisions:
            data = repository.content(revision.blob, revision.path)
            if version or not _is_same(data, current):
                return revision, _with_endings_of(current, data, repository, revision)
        raise NotewatchError(
            "Git has no earlier version of it that differs from the present one. "
            "To go to another, give its commit from `notewatch history`."
        )

    def record(self, path: str, restored: Revision, revisions: list[Revision]) -> None:
        others = [(other, last) for other, last in self._read().items() if other != path]
        last = (path, _Restore(restored.commit, revisions[0].commit))
        replace_file(self._file, json.encode(dict([*others[-_MAX_REMEMBERED:], last])))

    def _read(self) -> dict[str, _Restore]:
        try:
            return json.decode(self._file.read_bytes(), type=dict[str, _Restore])
        except (FileNotFoundError, DecodeError):
            return {}

    def _last_restored(self, path: str, revisions: list[Revision]) -> Revision | None:
        """Returns the revision that was last restored, unless the note was edited since."""
        if not (last := self._read().get(path)):
            return None
        last_restored = next((entry for entry in revisions if entry.commit == last.commit), None)
        since = list(takewhile(lambda entry: entry.commit != last.newest, revisions))
        return last_restored if len(since) <= 1 else None  # one is the commit of that restore


def _is_same(version: bytes, current: bytes | None) -> bool:
    """With `core.autocrlf`, a checkout has other line endings than the file that was committed."""
    return current is not None and _with_lf(version) == _with_lf(current)


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def _with_endings_of(
    current: bytes | None, data: bytes, repository: Repository, revision: Revision
) -> bytes:
    """A note that has LF keeps it, if CRLF came only from git's conversion."""
    if current and b"\r\n" in data and b"\r\n" not in current:
        stored = repository.run("cat-file", "blob", revision.blob)
        return stored if stored == _with_lf(data) else data
    return data


def write_restored(
    repository: Repository, path: str, data: bytes, revisions: list[Revision]
) -> list[str]:
    """Writes the version. Returns the trash copies of text that was never committed."""
    root, file, kept = repository.root, repository.root / path, []
    committed = {revision.blob for revision in revisions}

    def replace(present: bytes) -> bytes:
        if present != data and repository.blob_id(present, path) not in committed:
            label = f"before restore {datetime.datetime.now():%Y-%m-%d %H%M%S}"
            kept.append(f"{TRASH}/{create_copy(root / TRASH, file, label, present).name}")
        return data

    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        create_file(file, data)
    except FileExistsError:
        update_file(file, replace)
    return kept
