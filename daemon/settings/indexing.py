"""Settings for watching, embedding and `MEMORY.md`."""

from typing import Literal

from msgspec import Struct

from daemon.settings.values import Seconds, vault_folder


class Watch(Struct):
    poll: bool = False
    poll_seconds: Seconds = 5
    rescan_seconds: Seconds = 300
    follow_symlinks: bool = False


class Embedding(Struct):
    provider: Literal["local", "none"] = "local"
    model: str = "Xenova/all-MiniLM-L6-v2"
    languages: list[str] = []  # that the user writes and searches in; empty: as the notes are


class MemoryIndex(Struct):
    enabled: bool = True
    folder: str = "Memory index"

    def __post_init__(self) -> None:
        self.folder = vault_folder(self.folder)
