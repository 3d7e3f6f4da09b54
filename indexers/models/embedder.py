"""What search needs of an embedding model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from indexers.models.generic_prompts import GENERIC_PROMPTS
from indexers.privacy.outbound import OutboundGate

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


class Lexicon(NamedTuple):
    """What a local model knows of single words."""

    tokens: Callable[[str], list[int]]  # a text's, between two marks
    table: NDArray[np.int8]  # by token, a vector of length 127


class Embedder(Protocol):
    name: str
    fingerprint: str  # differs whenever the same text could give another vector
    calibration: "Calibration"
    batch_size: int
    english_only: bool
    lexicon: Lexicon | None
    gate: OutboundGate | None  # set if its input leaves the machine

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
    _embed: Callable[[list[str]], list[Vector]]

    @classmethod
    def of(cls, model: Embedder) -> "Calibration":
        unrelated = unit(np.stack(model.embed(_UNRELATED)))
        cosines = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
        return cls(unrelated.shape[1], min(0.9, max(0, float(cosines.mean()))), model.embed)

    @cached_property
    def generic_prompts(self) -> Vector:
        """Their vectors, of length one. Only a hook needs them, so a start does not wait."""
        return unit(np.stack(self._embed(GENERIC_PROMPTS)))

    def scaled(self, cosines: Vector) -> Vector:
        """So that 0 means unrelated. Exactly 0 stays, since it stands for a missing vector."""
        if self.floor <= 0.1:
            return cosines
        return np.where(cosines == 0, cosines, (cosines - self.floor) / (1 - self.floor))


def unit(vectors: Vector) -> Vector:
    """One vector, or each row, at length one."""
    units: Vector = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return units
