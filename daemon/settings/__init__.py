"""A vault's settings: their names, types and defaults."""

from typing import Literal

from msgspec import Struct, field

from daemon.settings.claude import Claude
from daemon.settings.indexing import Embedding, MemoryIndex, Watch


class Settings(Struct):
    role: Literal["primary", "secondary"] = "primary"
    watch: Watch = field(default_factory=Watch)
    embedding: Embedding = field(default_factory=Embedding)
    memory_index: MemoryIndex = field(default_factory=MemoryIndex)
    claude: Claude = field(default_factory=Claude)
