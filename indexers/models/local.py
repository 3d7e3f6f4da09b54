"""Embedding on this machine."""

import hashlib
import math

import numpy as np
from tokenizers import Tokenizer

from indexers.errors import NotewatchError
from indexers.models.embedder import Vector
from indexers.models.hub import model_folder, weights_in
from indexers.models.runtime import Transformer

WINDOW = 256
MAX_QUERY_CHARS = 1000


class LocalEmbedder:
    batch_size = 1

    def __init__(self, name: str) -> None:
        folder = model_folder(name)
        weights = weights_in(folder)
        assert weights
        try:
            self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
            self._model = Transformer(weights)
            self.dimensions = len(self.embed_query("size"))
        except Exception as error:
            raise NotewatchError(f"The model in {folder} cannot be loaded: {error}") from error
        with weights.open("rb") as file:
            self.fingerprint = f"{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}:{WINDOW}"

    def embed(self, texts: list[str]) -> list[Vector]:
        return [self._embed(text) for text in texts]

    def embed_query(self, text: str) -> Vector:
        return self._embed(text[:MAX_QUERY_CHARS])

    def _embed(self, text: str) -> Vector:
        """The mean over all tokens. Text longer than the window is read in equal parts."""
        first, *ids, last = self._tokenizer.encode(text, padding=None, truncation=None).ids
        parts = max(1, math.ceil(len(ids) / (WINDOW - 2)))
        step = math.ceil(len(ids) / parts)
        states = [
            self._model.run([first, *ids[i * step : (i + 1) * step], last]) for i in range(parts)
        ]
        mean: Vector = np.concatenate(states).mean(axis=0)
        return mean
