"""Embedding at an OpenAI-compatible endpoint."""

import time
from collections.abc import Sequence

import numpy as np

from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.models.embedder import Calibration, Lexicon, ModelChoice, Vector, unit
from indexers.models.llm.openai_client import OpenAiClient, provider_errors
from indexers.models.llm.provider import Failure, ProviderError, Route
from indexers.privacy.outbound import OutboundGate
from indexers.store.cache.cache import Cache, cache_key

_KIND = "embedding"
_RETRIES = 2  # the stage's own retries come after these
_MAX_WAIT_SECONDS = 60  # seconds of Retry-After that are waited for here
_SHORT_CHARS = 100  # no server refuses such a text for its length
_COOLDOWN_SECONDS = 15  # after a failed query, searches go by keywords without trying again
MAX_QUERY_CHARS = 4000


class RemoteEmbedder:
    batch_size = 64
    english_only = False
    lexicon: Lexicon | None = None

    def __init__(self, choice: ModelChoice, route: Route, cache: Cache, gate: OutboundGate) -> None:
        self.gate: OutboundGate | None = gate
        self._clear = gate.clear
        self._choice, self._cache = choice, cache
        self.name = choice.model
        # Not the address: two machines may reach one model by different ones.
        self.fingerprint = f"{choice.model}:{digest(choice.document_prefix.encode()) % 2**32:08x}"
        self._failure: tuple[float, str] = (0, "")
        self._max_inputs = self.batch_size  # lowered when the server refuses that many
        self._cut_texts = 0
        try:
            self._client = OpenAiClient(route)
        except ProviderError as error:
            raise _unavailable(error) from None
        self.calibration = Calibration.of(self)  # asked for once: the cache has it after that
        _ = self.calibration.generic_prompts  # now, so that no hook waits for the endpoint

    def embed(self, texts: list[str], paths: Sequence[str] = ()) -> list[Vector]:
        sources = [[path] for path in paths] or [[] for _ in texts]
        prefix = self._choice.document_prefix
        sent = [prefix + (text.strip() or ".") for text in map(self._clear, texts, sources)]
        keys = [cache_key(self._choice.model, text) for text in sent]
        known = self._cache.get_many(_KIND, list(zip(keys, sources, strict=True)))
        if missing := {key: text for key, text in zip(keys, sent, strict=True) if key not in known}:
            vectors = self._embed_all(list(missing.values()), _RETRIES, None)
            known |= {k: v.astype("<f2").tobytes() for k, v in zip(missing, vectors, strict=True)}
            pairs = zip(keys, sources, strict=True)
            self._cache.put_many(_KIND, [(k, known[k], s) for k, s in pairs if k in missing])
        return [np.frombuffer(known[key], "<f2").astype(np.float32) for key in keys]

    def knows(self, word: str) -> bool:
        return False

    def embed_query(self, text: str, seconds: float = 5) -> Vector:
        if time.monotonic() < self._failure[0]:
            raise NotewatchError(self._failure[1])
        sent = self._choice.query_prefix + self._clear(text, ())[:MAX_QUERY_CHARS]
        try:
            return self._embed_all([sent], 0, seconds)[0]
        except NotewatchError as error:
            self._failure = (time.monotonic() + _COOLDOWN_SECONDS, str(error))
            raise

    def _embed_all(self, texts: list[str], retries: int, timeout: float | None) -> list[Vector]:
        vectors: list[Vector] = []
        try:
            while rest := texts[len(vectors) :]:
                vectors += self._embed_splitting(rest[: self._max_inputs], retries, timeout)
        except ProviderError as error:
            raise _unavailable(error) from None
        return vectors

    def _embed_splitting(
        self, texts: list[str], retries: int, timeout: float | None
    ) -> list[Vector]:
        """Servers limit the number of texts and the length of each, and do not say how."""
        try:
            return self._request(texts, retries, timeout)
        except ProviderError as error:
            if not _may_be_too_large(texts, error):
                raise
            is_refused = error.failure is Failure.REQUEST
        if len(texts) == 1:
            middle = len(texts[0]) // 2
            halves = self._embed_splitting([texts[0][:middle], texts[0][middle:]], retries, timeout)
            self._cut_texts += 1
            return list(unit(np.sum(halves, axis=0, keepdims=True)))
        middle, cut_before = (len(texts) + 1) // 2, self._cut_texts
        vectors = self._embed_splitting(texts[:middle], retries, timeout)
        vectors += self._embed_splitting(texts[middle:], retries, timeout)
        if is_refused and self._cut_texts == cut_before:  # so it was their number
            self._max_inputs = min(self._max_inputs, middle)
        return vectors

    def _request(self, texts: list[str], retries: int, timeout: float | None) -> list[Vector]:
        try:
            with provider_errors():
                body = {"model": self._choice.model, "input": texts}
                reply = self._client.call("/embeddings", body, timeout)
                # Gemini leaves out an index of 0.
                by_index = {item.get("index") or 0: item["embedding"] for item in reply["data"]}
                return list(unit(np.array([by_index[i] for i in range(len(texts))], np.float32)))
        except ProviderError as error:
            is_transient = error.failure in (Failure.BUSY, Failure.DOWN)
            if not (retries and is_transient) or _may_be_too_large(texts, error):
                raise
            if error.retry_after > _MAX_WAIT_SECONDS:
                raise
            time.sleep(error.retry_after or 1 / retries)
        return self._request(texts, retries - 1, timeout)


def _may_be_too_large(texts: list[str], error: ProviderError) -> bool:
    """llama.cpp answers 500 to a text that is longer than its batch."""
    can_be_split = len(texts) > 1 or len(texts[0]) > _SHORT_CHARS
    return can_be_split and (error.failure is Failure.REQUEST or error.status == 500)


def _unavailable(error: ProviderError) -> NotewatchError:
    return NotewatchError(f"The embedding endpoint {error.failure.value}: {error}")
