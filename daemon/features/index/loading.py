"""Loading the stored index. It needs few imports, so a start does it before the rest."""

from pathlib import Path

from daemon.runtime.allocator import limit_arenas
from daemon.runtime.locks import Lock
from daemon.settings.paths import VaultPaths
from indexers.index.index import Index
from indexers.index.store import Store
from indexers.store.lance.reader import INDEX_FOLDER, TableReader


def load_index(
    paths: VaultPaths, writer: Lock, reader: TableReader | None = None
) -> tuple[Store, Index]:
    limit_arenas()
    store = Store(Path(paths.state, INDEX_FOLDER), writer.descriptor)
    return store, Index(store.load(reader), Path(paths.vault), store.terms)
