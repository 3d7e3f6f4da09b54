"""Loading the stored index, and meanwhile the model that made its vectors."""

from itertools import chain, islice
from pathlib import Path

from daemon.features.index.model_choice import Preloaded, preload_model
from daemon.runtime.allocator import limit_arenas
from daemon.runtime.locks import Lock
from daemon.settings.paths import VaultPaths
from daemon.settings.schema import Settings
from indexers.base.background import in_background
from indexers.index.index import Index
from indexers.index.store import Store
from indexers.models.runtime import import_onnxruntime
from indexers.store.lance.reader import INDEX_FOLDER, TableReader


def load_index(
    paths: VaultPaths, settings: Settings, writer: Lock, reader: TableReader | None
) -> tuple[Store, Index, Preloaded]:
    limit_arenas()
    if reader and settings.embedding.provider == "local":
        in_background(import_onnxruntime)  # the worker is not ready yet
    store = Store(Path(paths.state, INDEX_FOLDER), writer.descriptor)
    notes = store.load(reader)
    first = list(islice(notes, 1))  # the vectors come before it
    preloaded = preload_model(paths, settings, store.fullest_model())
    return store, Index(chain(first, notes), Path(paths.vault), store.terms), preloaded
