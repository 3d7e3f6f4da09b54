"""From settings to a loaded embedding model, with a record of what `auto` chose."""

from collections import Counter
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import msgspec

from daemon.runtime.state import read_records
from daemon.settings.paths import VaultPaths, state_home
from daemon.settings.schema import Settings
from indexers.base.background import in_background
from indexers.base.errors import NotewatchError
from indexers.models.defaults import (
    EARLIER_MULTILINGUAL,
    ENGLISH,
    MULTILINGUAL,
    is_settled,
    suitable_model,
)
from indexers.models.embedder import Embedder, ModelChoice
from indexers.models.llm.provider import Route
from indexers.models.local import LocalEmbedder
from indexers.privacy.outbound import OutboundGate
from indexers.store.cache.cache import Cache
from indexers.store.records import Records

_RECORD = "embedding models"


class _Record(msgspec.Struct):
    auto: str = ""
    local: dict[str, ModelChoice] = {}  # by fingerprint, so that old vectors can go on answering


Preloaded = dict[ModelChoice, Future[LocalEmbedder]]


def model_cache_dir() -> Path:
    """It is shared by all vaults."""
    return Path(state_home(), "models")


def preload_model(paths: VaultPaths, settings: Settings, fingerprint: str) -> Preloaded:
    """Starts to load the local model that made the stored vectors, since a start needs it first."""
    # The app reports whatever is wrong with the records.
    with suppress(NotewatchError, OSError), read_records(Path(paths.state)) as records:
        choice = records.read(_RECORD, _Record, _Record()).local.get(fingerprint)
        if choice and settings.embedding.provider == "local":
            return {choice: in_background(LocalEmbedder, choice, model_cache_dir())}
    return {}


class ModelLoader:
    def __init__(
        self, records: Records, cache: Cache, gate: OutboundGate, preloaded: Preloaded
    ) -> None:
        self._records, self._preloaded = records, preloaded
        self._cache, self._gate = cache, gate
        self._record = records.read(_RECORD, _Record, _Record())

    def is_undecided(self, settings: Settings) -> bool:
        """Whether the choice still depends on the notes."""
        return _follows_notes(settings) and not self._record.auto

    def choose(self, settings: Settings, languages: Counter[str]) -> ModelChoice:
        wanted = settings.embedding
        name, is_remote = wanted.model, wanted.provider == "openai"
        if is_remote and (name == "auto" or not wanted.base_url):
            missing = "model" if wanted.base_url else "base_url"
            raise NotewatchError(
                f"The openai provider makes no call until embedding.{missing} is set."
            )
        if self.is_undecided(settings) and is_settled(languages):
            self._record.auto = suitable_model(languages)
            self._save()
        if name == "auto":
            for_languages = ENGLISH if wanted.is_english() else self._multilingual()
            name = for_languages if wanted.languages else self._record.auto or ENGLISH
        url = wanted.base_url if is_remote else ""
        prefixes = (wanted.query_prefix, wanted.document_prefix)
        return ModelChoice(name, url, wanted.pooling, wanted.window, *prefixes)

    def advice(self, settings: Settings, languages: Counter[str]) -> str:
        better, chosen = suitable_model(languages), self._record.auto
        is_other = chosen and (chosen == ENGLISH) != (better == ENGLISH)
        if not (is_other and _follows_notes(settings) and is_settled(languages)):
            return ""
        mix = "nearly all English" if better == ENGLISH else "in other languages than English too"
        return (
            f"The notes are now {mix}. Switch with `notewatch config set embedding.model {better}`."
        )

    def load(self, choice: ModelChoice, settings: Settings) -> Embedder:
        if choice.base_url:
            from indexers.models.remote import RemoteEmbedder

            keys = (settings.embedding.api_key_env, settings.embedding.api_key_file)
            route = Route("openai", choice.model, choice.base_url, *keys, timeout=120)
            return RemoteEmbedder(choice, route, self._cache, self._gate)
        preloaded = self._preloaded.pop(choice, None)
        model = preloaded.result() if preloaded else LocalEmbedder(choice, model_cache_dir())
        if self._record.local.get(model.fingerprint) != choice:
            self._record.local[model.fingerprint] = choice
            self._save()
        return model

    def recorded(self, fingerprint: str) -> ModelChoice | None:
        """Local models only: an endpoint that the user has left is not called again."""
        return self._record.local.get(fingerprint)

    def _multilingual(self) -> str:
        """An upgrade does not embed a vault again unasked."""
        used = {choice.model for choice in self._record.local.values()}
        is_earlier = EARLIER_MULTILINGUAL in used and MULTILINGUAL not in used
        return EARLIER_MULTILINGUAL if is_earlier else MULTILINGUAL

    def _save(self) -> None:
        self._records.write(_RECORD, self._record)


def _follows_notes(settings: Settings) -> bool:
    wanted = settings.embedding
    return wanted.provider == "local" and wanted.model == "auto" and not wanted.languages
