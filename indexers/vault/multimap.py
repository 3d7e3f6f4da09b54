"""A table from a key to several values, which forgets a key with its last value."""

from collections.abc import Collection
from typing import Generic, TypeVar

V = TypeVar("V")
_FEW = 8


class MultiMap(Generic[V]):
    """Most keys have one value, which stands alone, or a few, in a tuple. A set is far larger."""

    def __init__(self) -> None:
        self._values: dict[str, V | tuple[V, ...] | set[V]] = {}

    def __getitem__(self, key: str) -> Collection[V]:
        """In no particular order."""
        values = self._values.get(key, ())
        return values if isinstance(values, (tuple, set)) else (values,)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def keys(self) -> Collection[str]:
        return self._values.keys()

    def add(self, key: str, value: V) -> None:
        values = self[key]
        if not values and not isinstance(value, tuple):
            self._values[key] = value
        elif isinstance(values, set):
            values.add(value)
        elif value not in values:
            self._values[key] = (*values, value) if len(values) < _FEW else {*values, value}

    def discard(self, key: str, value: V) -> None:
        values = self[key]
        if isinstance(values, set):
            values.discard(value)
        else:
            values = self._values[key] = tuple(other for other in values if other != value)
        if not values:
            del self._values[key]
