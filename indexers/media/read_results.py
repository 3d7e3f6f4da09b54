"""The result of reading each file, so that none is tried again until it changes."""

from collections.abc import Iterable, Mapping
from threading import Lock

from msgspec import Struct

from indexers.base.hashing import path_id
from indexers.store.records import Records
from indexers.vault.note import Stamp

ATTACHMENTS, DROP_FOLDER = "attachments read", "drop folder read"  # the names of their records


class ReadResult(Struct, frozen=True, array_like=True, gc=False):
    stamp: Stamp
    problem: str = ""
    has_text: bool = False
    needs_ocr: bool = False


class ReadResults:
    """Thread-safe. Files are keyed by a hash of their path, since a name can be private."""

    def __init__(self, records: Records, name: str) -> None:
        self._records, self._name = records, name
        self._lock = Lock()
        self._loaded: dict[int, ReadResult] | None = None
        self._is_saved = True

    def get(self, path: str, stamp: Stamp) -> ReadResult | None:
        with self._lock:
            result = self._all().get(path_id(path))
        return result if result and result.stamp == stamp else None

    def put(self, path: str, result: ReadResult) -> None:
        with self._lock:
            if self._all().get(path_id(path)) != result:
                self._all()[path_id(path)] = result
                self._is_saved = False

    def keep_only(self, paths: Iterable[str]) -> None:
        with self._lock:
            for stale in self._all().keys() - set(map(path_id, paths)):
                del self._all()[stale]
                self._is_saved = False

    def save(self) -> None:
        """A crash before this only makes the files be read again."""
        with self._lock:
            if not self._is_saved:
                self._records.write(self._name, self._loaded)
                self._is_saved = True

    def _all(self) -> dict[int, ReadResult]:
        if self._loaded is None:
            self._loaded = _load(self._records, self._name)
        return self._loaded


def saved_problems(records: Records, files: Mapping[str, Stamp]) -> dict[str, str]:
    """Returns why some of these files were refused, for `status` when no daemon runs."""
    saved = (entry for name in (ATTACHMENTS, DROP_FOLDER) for entry in _load(records, name).items())
    refused = {key: result for key, result in saved if result.problem}
    return {
        path: result.problem
        for path, stamp in (files.items() if refused else ())
        if (result := refused.get(path_id(path))) and result.stamp.same_content(stamp)
    }


def _load(records: Records, name: str) -> dict[int, ReadResult]:
    return records.read(name, dict[int, ReadResult], {})
