"""Loading the model, and making the vectors that the index owes."""

import time
from collections.abc import Callable
from threading import Thread

from daemon.allocator import release_memory
from daemon.settings import Settings
from daemon.settings.indexing import Embedding
from daemon.stages.stage import Health, Stage
from indexers.index import Index
from indexers.models.embedder import Embedder
from indexers.models.local import LocalEmbedder
from indexers.search.vectors import Owed, Vectors, quantise
from indexers.store.store import Store
from indexers.vault.reading import CORES

_LOAD_SECONDS = 2


class EmbeddingStage(Stage):
    """Its own thread loads the model, which may mean a download. One more a core embeds."""

    name = "embedding"

    def __init__(
        self,
        index: Index,
        store: Store,
        is_reading: Callable[[], bool],
        embedded: Callable[[], None],
    ) -> None:
        super().__init__()
        self._index, self._store = index, store
        self._is_reading, self._embedded = is_reading, embedded
        self._wanted = Embedding()
        self._loaded: Embedding | None = None
        self._paused = False
        self._created = time.monotonic()

    @property
    def enabled(self) -> bool:
        return self._wanted.provider != "none"

    def configure(self, settings: Settings) -> None:
        self._wanted = settings.embedding
        self.request()

    def start(self) -> None:
        super().start()
        for _ in range(CORES):
            Thread(target=self._embed_for_ever, name="embedder", daemon=True).start()

    def stop(self) -> None:
        super().stop()
        with self._index.lock:
            self._index.lock.notify_all()

    def work(self) -> None:
        wanted = self._wanted
        model = load_model(wanted) if wanted != self._loaded and self.enabled else None
        with self._index.lock:
            if model:
                known = self._store.unclaimed.pop(model.fingerprint, {})
                self._index.search.use_model(model, known)
            elif not self.enabled:
                self._index.search.vectors = []
            self._loaded, self._paused = wanted, False
            self._index.lock.notify_all()
        release_memory()

    def pending(self) -> set[str]:
        """The notes that lack vectors."""
        with self._index.lock:
            views = self._index.search
            if not self.enabled:
                return set()
            if self._loaded != self._wanted:
                return set(self._index.notes)
            return {views.layout.note(slot).path for v in views.vectors for slot in v.missing}

    def wait(self, paths: list[str] | None = None, seconds: float | None = None) -> bool:
        """Wait until these notes, or all that are there now, have vectors. False if they cannot."""
        if (self._loaded != self._wanted or self._paused) and not self.run_now():
            return False
        index = self._index
        with index.lock:
            waiting = {path: index.notes.get(path) for path in paths or self.pending()}

            def done() -> bool:
                while waiting:
                    path, note = next(reversed(waiting.items()))
                    slot = index.search.layout.slots.get(path)
                    now = index.notes.get(path)
                    # A note edited since is not what was asked for, and may never come to rest.
                    unchanged = note and now and now.digest == note.digest
                    if unchanged and any(slot in v.missing for v in index.search.vectors):
                        return False
                    del waiting[path]
                return True

            index.lock.wait_for(lambda: done() or self._paused or self._stopped, seconds)
            return done()

    def await_model(self) -> None:
        """Just after a start, a search does better to wait a moment. Not for a download."""
        if not self._loaded:
            with self._index.lock:
                left = self._created + _LOAD_SECONDS - time.monotonic()
                self._index.lock.wait_for(lambda: self._loaded or self.problem, left)

    def state(self) -> str:
        if not self.enabled:
            return "off"
        is_loading = self._loaded != self._wanted and not self.problem
        return f"loading {self._wanted.model}" if is_loading else self._wanted.model

    def health(self) -> Health:
        health = self.report(self.state(), len(self.pending()))
        if health.problem:
            health.problem += " Keyword search works, and vectors will follow."
        return health

    def _take(self) -> tuple[Vectors, dict[Owed, str]] | None:
        if self._paused:
            return None
        views = self._index.search
        before = sum(len(vectors.missing) for vectors in views.vectors)
        for vectors in views.vectors:
            # Keywords come first: in a bulk import, only fresh edits are embedded meanwhile.
            if batch := vectors.take(only_urgent=self._is_reading()):
                return vectors, batch
        # Looking for work completes the notes whose text another had already brought.
        if before != sum(len(vectors.missing) for vectors in views.vectors):
            self._index.lock.notify_all()
        views.promote()
        return None

    def _embed_for_ever(self) -> None:
        lock = self._index.lock
        while True:
            with lock:
                while not self._stopped and not (taken := self._take()):
                    lock.wait()
                if self._stopped or not taken:
                    return
            vectors, batch = taken
            try:
                results = [quantise(v) for v in vectors.model.embed(list(batch.values()))]
            except Exception as error:
                with lock:
                    vectors.give_back(batch)
                    self._paused = True
                    self.fail(error)
                    lock.notify_all()
                continue
            with lock:
                for owed, result in zip(batch, results, strict=True):
                    vectors.put(owed, result)
                self._index.search.promote()
                lock.notify_all()
            self.last_success = time.time()
            self._embedded()


def load_model(settings: Embedding) -> Embedder:
    return LocalEmbedder(settings.model)
