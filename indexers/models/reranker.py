"""A cross-encoder, which reads a query and a passage together."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tokenizers import Truncation

from indexers.models.hub import ModelFiles
from indexers.models.runtime import Transformer
from indexers.worker import CORES

_WINDOW = Truncation(320)


class Reranker:
    def __init__(self, name: str, workshop: Path) -> None:
        self._model = Transformer(ModelFiles(name), workshop)

    def scores(self, query: str, passages: list[str]) -> list[float]:
        """Log-odds that each passage answers the query."""

        def score(passage: str) -> float:
            pair = self._model.tokenizer.encode((query, passage), padding=None, truncation=_WINDOW)
            return float(self._model.run(pair.ids, pair.type_ids)[0])

        with ThreadPoolExecutor(CORES) as threads:
            return list(threads.map(score, passages))
