"""What search needs of an embedding model."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Embedder(Protocol):
    fingerprint: str  # differs whenever the same text could give another vector
    dimensions: int
    batch_size: int

    def embed(self, texts: list[str]) -> list[Vector]: ...

    def embed_query(self, text: str) -> Vector: ...
