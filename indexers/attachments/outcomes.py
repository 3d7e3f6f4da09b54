"""What came of reading each file, so that none is tried again until it changes."""

from collections.abc import Callable, Iterable
from threading import Lock
from typing import TYPE_CHECKING

from msgspec import Struct

from indexers.vault.note import Stamp, path_id

if TYPE_CHECKING:
    from indexers.cache.database import Database


class Outcome(Struct, frozen=True, array_like=True, gc=False):
    stamp: Stamp
    problem: str = ""
    has_text: bool = False
    owes_ocr: bool = False


class Outcomes:
    """For any thread. Files are known by a hash of their path, since a name can be private."""

    def __init__(self, database: Callable[[], "Database"], name: str) -> None:
        self._database, self._name = database, name
        self._lock = Lock()
        self._loaded: dict[int, Outcome] | None = None
        self._is_saved = True

    def get(self, path: str, stamp: Stamp) -> Outcome | None:
        with self._lock:
            outcome = self._all().get(path_id(path))
        return outcome if outcome and outcome.stamp == stamp else None

    def put(self, path: str, outcome: Outcome) -> None:
        with self._lock:
            self._all()[path_id(path)] = outcome
            self._is_saved = False

    def keep_only(self, paths: Iterable[str]) -> None:
        with self._lock:
            for stale in self._all().keys() - set(map(path_id, paths)):
                del self._all()[stale]
                self._is_saved = False

    def save(self) -> None:
        """A crash before this costs only a second look."""
        with self._lock:
            if not self._is_saved:
                self._database().write(self._name, self._loaded)
                self._is_saved = True

    def _all(self) -> dict[int, Outcome]:
        if self._loaded is None:
            self._loaded = self._database().read(self._name, dict[int, Outcome], {})
        return self._loaded
