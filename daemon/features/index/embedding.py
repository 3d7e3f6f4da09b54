"""Loading the model, and making the vectors that the index lacks."""

import time
from contextlib import suppress
from threading import Thread

from daemon.features.index.model_choice import ModelLoader
from daemon.features.index.store_stage import StoreStage
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.worker import CORES
from indexers.index.index import Change, Index
from indexers.models.embedder import Embedder, ModelChoice
from indexers.privacy.audience import Audience
from indexers.search.vectors import PendingChunk, Vectors, quantise
from indexers.vault.note import Note

_LOAD_SECONDS = 2.5
_FIRST_ANSWER_SECONDS = 0.5  # idle work waits this long after a start, so as not to delay it
_PAUSE_SECONDS = 0.001  # between turns of idle work, for searches to take the lock


class EmbeddingStage(Stage):
    """The stage's thread loads the model, or downloads it. One more thread per core embeds."""

    name = "embedding"

    def __init__(
        self,
        runtime: Runtime,
        index: Index,
        pipeline: Pipeline,
        saving: StoreStage,
        loader: ModelLoader,
    ) -> None:
        super().__init__(runtime)
        self._index, self._pipeline, self._saving, self._models = index, pipeline, saving, loader
        self._embedders = [
            Thread(target=self._embed_loop, name="embedder", daemon=True) for _ in range(CORES)
        ]
        self._choice: ModelChoice | None = None
        self._options: object = None  # those of the settings that the loaded model depends on
        self._paused = False
        self._failures = 0  # batches, in a row
        self._created = time.monotonic()
        index.listeners.append(self._changed)
        index.policy.listeners.append(self._policy_changed)

    @property
    def enabled(self) -> bool:
        return self.settings.embedding.provider != "none"

    @property
    def _is_loaded(self) -> bool:
        return self._options == self._wanted_options()

    @property
    def is_loading(self) -> bool:
        return self.enabled and not self._is_loaded and not self.problem

    def configure(self, settings: Settings) -> None:
        self.request()

    def start(self) -> None:
        super().start()
        for thread in self._embedders:
            thread.start()

    def stop(self) -> None:
        super().stop()
        self._notify_waiters()

    def join(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for thread in (self._thread, *self._embedders):
            thread.join(max(0, deadline - time.monotonic()))

    def work(self) -> None:
        settings, options = self.settings, self._wanted_options()
        is_scanned = self._pipeline.last_success or self._pipeline.halted
        if self._models.is_undecided(settings) and (self._pipeline.backlog or not is_scanned):
            self.request(0.05)  # the notes' languages are not known yet
            return
        with self._index.lock:
            languages = self._index.search.layout.own_languages()
        choice = self._models.choose(settings, languages) if self.enabled else None
        if choice and (choice != self._choice or not self._is_loaded):
            self._use_previous_model(choice)
            self._use(choice)
        with self._index.lock:
            if not choice:
                self._index.search.vectors = []
            self._choice, self._options, self._paused = choice, options, False
        self._notify_waiters()

    def fail(self, error: Exception, retry: float = 0) -> None:
        super().fail(error, retry)
        self._notify_waiters()

    def pending(self) -> set[str]:
        """The notes that lack vectors."""
        with self._index.lock:
            views = self._index.search
            if self.enabled and not self._is_loaded:
                return set(self._index.notes)
            return {views.layout.note(slot).path for v in views.vectors for slot in v.missing}

    def wait(self, paths: list[str] | None = None, seconds: float | None = None) -> bool:
        """Waits until these notes, or all, have vectors. Returns False if they cannot get them."""
        is_stale = not self._is_loaded or self._paused or self._models.is_undecided(self.settings)
        if is_stale and seconds is None and not self.run_now():
            return False
        index = self._index
        with index.lock:
            waiting = [index.notes[path] for path in paths or self.pending() if path in index.notes]

            def done() -> bool:
                while waiting and self._is_loaded and not self._lacks_vectors(waiting[-1]):
                    waiting.pop()
                return not waiting

            index.lock.wait_for(lambda: done() or self.problem or self._stopped, seconds)
            while seconds is None and not self._stopped and self._read_ahead():
                index.lock.wait(_PAUSE_SECONDS / 10)
            return done()

    def await_model(self, seconds: float = _LOAD_SECONDS) -> None:
        """Waits briefly for the model just after a start, but not for a download."""
        if self._options is None and not self._pipeline.backlog:
            with self._index.lock:
                left = min(seconds, self._created + _LOAD_SECONDS - time.monotonic())
                self._index.lock.wait_for(lambda: self._options or self.problem, left)

    def newest_model(self) -> Embedder | None:
        """The one that the settings name, even while an earlier one still answers queries."""
        return next((vectors.model for vectors in self._index.search.vectors[::-1]), None)

    def state(self) -> str:
        if not self.enabled:
            return "off"
        if self._choice and self._is_loaded:
            return self._choice.model
        return "not available" if self.problem else "loading"

    def health(self) -> Health:
        if not self.enabled:
            return self.report_off()
        health = self.report(self.state(), len(self.pending()))
        if health.problem:
            health.problem += " Keyword search works, and vectors will follow."
        else:
            health.problem = self._models.advice(
                self.settings, self._index.search.layout.own_languages()
            )
        return health

    def _changed(self, change: Change) -> None:
        if change.put and self._models.is_undecided(self.settings):
            self.request(1, 5)

    def _wanted_options(self) -> object:
        """An endpoint is loaded again when the rules change, so that released notes get vectors."""
        wanted, rules = self.settings.embedding, self._index.policy.visibility(Audience.PROVIDER)
        return wanted, (rules.restricted, rules.blocked) if wanted.provider == "openai" else None

    def _policy_changed(self) -> None:
        if not self._is_loaded:
            self.request()

    def _notify_waiters(self) -> None:
        with self._index.lock:
            self._index.lock.notify_all()

    def _lacks_vectors(self, note: Note) -> bool:
        """False for a note that was edited since, or a busy note could be waited on for ever."""
        now, views = self._index.notes.get(note.path), self._index.search
        slot = views.layout.slots.get(note.path)
        return bool(now and now.digest == note.digest) and any(
            slot in v.missing for v in views.vectors
        )

    def _use(self, choice: ModelChoice) -> None:
        model = self._models.load(choice, self.settings)
        with self._index.lock:
            known = self._saving.store.unclaimed.pop(model.fingerprint, {})
            self._index.search.use_model(model, known)

    def _use_previous_model(self, wanted: ModelChoice) -> None:
        """After a restart during a change of model, lets the old vectors answer meanwhile."""
        earlier = self._models.recorded(self._saving.store.fullest_model())
        if earlier and earlier != wanted and not self._index.search.vectors:
            with suppress(NotewatchError):
                self._use(earlier)

    def _next_batch(self) -> tuple[Vectors, dict[PendingChunk, str]] | None:
        views = self._index.search
        if self._paused or not self._is_loaded:  # the user may just have turned an endpoint off
            return None
        before = sum(len(vectors.missing) for vectors in views.vectors)
        # Keywords come first, so in a bulk import only fresh edits are embedded. A model that
        # is on its way out gets no more work.
        for vectors in views.vectors[-1:]:
            if batch := vectors.take(only_urgent=bool(self._pipeline.backlog)):
                return vectors, batch
        views.promote()
        # `take` also completes the notes whose text was already embedded for another note.
        if before != sum(len(vectors.missing) for vectors in views.vectors):
            self._notify_waiters()
        return None

    def _read_ahead(self) -> bool:
        """Tokenises passages while idle, which saves a later search a millisecond."""
        vectors = self._index.search.vectors
        near_words = vectors[0].near_words if vectors else None
        is_idle = self.is_daemon and not self._pipeline.backlog
        return bool(is_idle and near_words and near_words.read_ahead())

    def _idle_turn(self) -> float | None:
        """Does a little idle work, and returns how long to wait for the next turn."""
        if (left := self._created + _FIRST_ANSWER_SECONDS - time.monotonic()) > 0:
            return left
        return _PAUSE_SECONDS if self._read_ahead() else None

    def _embed_loop(self) -> None:
        while not self._stopped:
            self._embed_some()

    def _embed_some(self) -> None:
        with self._index.lock:
            if not (taken := self._next_batch()):
                if not self._stopped:
                    self._index.lock.wait(self._idle_turn())
                return
        vectors, batch = taken
        try:
            made = vectors.model.embed(list(batch.values()), [pending.path for pending in batch])
            with self._index.lock:
                for pending, vector in zip(batch, made, strict=True):
                    vectors.put(pending, quantise(vector))
                self._index.search.promote()
        except Exception as error:
            with self._index.lock:
                vectors.give_back(batch)
                self._paused = True
                self._failures += 1
            # The retry only lifts the pause and never fails, so the stage's own backoff is no use.
            self.fail(error, retry=2 ** min(self._failures, 9))
            return
        self._notify_waiters()
        self.last_success, self._failures = time.time(), 0
        self._saving.embedded()
