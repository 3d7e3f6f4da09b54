"""What search needs of an embedding model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Vector = NDArray[np.float32]

_UNRELATED = [
    "The ferry leaves the harbour at dawn.",
    "Whisk the eggs before adding the flour.",
    "Interest rates rose again last quarter.",
    "The compiler rejects unused variables.",
    "Her knee healed within six weeks.",
]


class ModelChoice(Struct, frozen=True):
    """An embedding model and how to use it. What is left empty, the model's own files say."""

    model: str
    base_url: str = ""  # of an OpenAI-compatible endpoint; empty for a local model
    pooling: Literal["auto", "mean", "cls"] = "auto"
    window: int = 0
    query_prefix: str = ""
    document_prefix: str = ""


class Embedder(Protocol):
    fingerprint: str  # differs whenever the same text could give another vector
    calibration: "Calibration"
    batch_size: int
    english_only: bool
    excluded: list[str]  # folders whose notes it may not see

    def embed(self, texts: list[str], paths: Sequence[str] = ()) -> list[Vector]:
        """`paths` are the notes that the texts come from."""

    def knows(self, word: str) -> bool:
        """Whether it is a common word, as far as the model can tell."""

    def embed_query(self, text: str, seconds: float = 5) -> Vector:
        """Raises NotewatchError if it cannot answer, or not in that time."""


@dataclass
class Calibration:
    """Some models give unrelated texts a cosine of 0, others 0.7. Ranking needs one scale."""

    dimensions: int
    floor: float

    @classmethod
    def of(cls, model: Embedder) -> "Calibration":
        vectors = np.stack(model.embed(_UNRELATED))
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return cls(vectors.shape[1], min(0.9, max(0, float(cosines.mean()))))
