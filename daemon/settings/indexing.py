"""Settings for watching, embedding and `MEMORY.md`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from daemon.settings.values import Seconds, check_server, vault_folder


class WatchSettings(Struct):
    poll: bool = False
    poll_seconds: Seconds = 5
    rescan_seconds: Seconds = 300
    follow_symlinks: bool = False


class EmbeddingSettings(Struct):
    provider: Literal["local", "openai", "none"] = "local"
    model: str = "auto"
    languages: list[str] = []  # the user's; if empty, they are detected from the notes
    base_url: str = ""
    api_key_env: str = ""
    api_key_file: str = ""
    pooling: Literal["auto", "mean", "cls"] = "auto"
    window: Annotated[int, Meta(ge=0, le=512)] = 0
    query_prefix: str = ""
    document_prefix: str = ""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    deep_model: str = "sentence-transformers/all-mpnet-base-v2"

    def __post_init__(self) -> None:
        check_server(self.base_url, self.api_key_env)

    def is_english(self) -> bool:
        return {name.lower().partition("-")[0] for name in self.languages} <= {"english", "en"}


class MemoryIndexSettings(Struct):
    enabled: bool = True
    folder: str = "Memory index"

    def __post_init__(self) -> None:
        self.folder = vault_folder(self.folder)
