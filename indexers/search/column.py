"""An array that grows at its end."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Column:
    def __init__(self, dtype: DTypeLike, *width: int) -> None:
        self._room: NDArray[Any] = np.zeros((256, *width), dtype)
        self.values: NDArray[Any] = self._room[:0]

    def __len__(self) -> int:
        return len(self.values)

    def grow(self, count: int) -> None:
        """Add rows of zeros."""
        size = len(self.values) + count
        if size > len(self._room):
            self._room = np.zeros((2 * size, *self._room.shape[1:]), self._room.dtype)
            self._room[: len(self.values)] = self.values
        self.values = self._room[:size]

    def extend(self, values: Any) -> None:
        start = len(self.values)
        self.grow(len(values))
        self.values[start:] = values
