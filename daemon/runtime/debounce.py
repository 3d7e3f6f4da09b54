"""Debouncing, with a limit on how long a key can be put off."""

import time
from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Debounce(Generic[K]):
    """Not thread-safe: the caller must hold a lock."""

    def __init__(self) -> None:
        self._times: dict[K, tuple[float, float]] = {}  # when it is due, and the latest it may be

    def __len__(self) -> int:
        return len(self._times)

    def touch(self, key: K, quiet: float, limit: float) -> None:
        """Makes `key` due in `quiet` seconds, but at most `limit` after its first touch."""
        now = time.monotonic()
        latest = min(now + limit, self._times.get(key, (0, now + limit))[1])
        self._times[key] = (min(now + quiet, latest), latest)

    def seconds_left(self) -> float | None:
        return max(0, min(self._times.values())[0] - time.monotonic()) if self._times else None

    def pop_due(self) -> set[K]:
        now = time.monotonic()
        due = {key for key, (when, _) in self._times.items() if when <= now}
        for key in due:
            del self._times[key]
        return due

    def clear(self) -> None:
        self._times.clear()
