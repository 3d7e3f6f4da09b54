"""Embedding on this machine."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.models.embedder import Calibration, Lexicon, ModelChoice, Vector
from indexers.models.hub import ModelFiles
from indexers.models.runtime import Transformer
from indexers.privacy.outbound import OutboundGate

DEFAULT_WINDOW = 256
MAX_QUERY_CHARS = 1000
_ENGLISH_VOCABULARY = 60_000  # multilingual ones are several times larger
# This family is trained with prefixes that its files do not mention.
_E5 = re.compile(r"\be5-(small|base|large)\b(?!-instruct)")


class LocalEmbedder:
    batch_size = 1

    def __init__(self, choice: ModelChoice, model_cache_dir: Path) -> None:
        files = ModelFiles(choice.model)
        if any("Dense" in module["type"] for module in files.description("modules.json")):
            raise NotewatchError(f"{choice.model} has a dense layer, which is not supported.")
        self._model = Transformer(files, model_cache_dir)
        self._tokens = lru_cache(4)(self._model.tokenizer.encode)  # a search asks twice
        self._uses_first = _pooling(choice, files) == "cls"
        own_window = files.description("sentence_bert_config.json").get("max_seq_length")
        self._window = min(choice.window or own_window or DEFAULT_WINDOW, 512)
        prompts = files.description("config_sentence_transformers.json").get("prompts") or {}
        if _E5.search(choice.model) and not any(prompts.values()):
            prompts = {"query": "query: ", "passage": "passage: "}
        document_prefix = (
            choice.document_prefix or prompts.get("document") or prompts.get("passage", "")
        )
        self._query_prefix = self._tokens(choice.query_prefix or prompts.get("query", ""))[1:-1]
        self._document_prefix = self._tokens(document_prefix)[1:-1]

        use = digest(repr((self._uses_first, self._window, document_prefix)).encode())
        self.name = choice.model
        self.fingerprint = f"{self._model.identity}:{use % 2**32:08x}"
        self.english_only = self._model.tokenizer.size < _ENGLISH_VOCABULARY
        table = self._model.word_table(model_cache_dir)
        self.lexicon = Lexicon(self._tokens, table) if len(table) else None
        self.gate: OutboundGate | None = None
        self.calibration = Calibration.of(self)

    def embed(self, texts: list[str], paths: Sequence[str] = ()) -> list[Vector]:
        return [self._embed(self._document_prefix, text) for text in texts]

    def embed_query(self, text: str, seconds: float = 5) -> Vector:
        return self._embed(self._query_prefix, text[:MAX_QUERY_CHARS])

    def knows(self, word: str) -> bool:
        return len(self._tokens(word.lower())) == 3  # itself, between the two marks

    def _embed(self, prefix: list[int], text: str) -> Vector:
        """Text longer than the window is read in equal parts, so none of it is lost."""
        first, *ids, last = self._tokens(text)
        parts = max(1, math.ceil(len(ids) / max(8, self._window - 2 - len(prefix))))
        step = math.ceil(len(ids) / parts)
        windows = ([first, *prefix, *ids[i * step : (i + 1) * step], last] for i in range(parts))
        states = [self._model.run(window)[: 1 if self._uses_first else None] for window in windows]
        mean: Vector = np.concatenate(states).mean(axis=0)
        return mean


def _pooling(choice: ModelChoice, files: ModelFiles) -> str:
    if choice.pooling != "auto":
        return choice.pooling
    own = files.description("1_Pooling/config.json")
    if own.get("pooling_mode_lasttoken") or own.get("pooling_mode_max_tokens"):
        raise NotewatchError(f"{choice.model} pools in a way that is not supported.")
    return (
        "cls" if own.get("pooling_mode_cls_token") or own.get("pooling_mode") == "cls" else "mean"
    )
