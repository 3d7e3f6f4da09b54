"""Catching up with the vault as it is now."""

from collections.abc import Sequence
from contextlib import suppress

from daemon.features.index.embedding import EmbeddingStage
from daemon.features.index.store_stage import StoreStage
from daemon.runtime.pipeline import Pipeline, RefreshError
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Stage


class Syncer:
    """`followers` are the stages, besides embedding and the store, that `sync` waits for."""

    def __init__(
        self,
        runtime: Runtime,
        pipeline: Pipeline,
        followers: Sequence[Stage],
        embedding: EmbeddingStage,
        saving: StoreStage,
    ) -> None:
        self._runtime, self._pipeline, self._followers = runtime, pipeline, followers
        self._embedding, self._saving = embedding, saving

    def sync(self, vectors: bool = True, from_scratch: bool = False) -> list[str]:
        """Returns a message for each part that failed."""
        with suppress(RefreshError):  # the pipeline's health has it
            self._pipeline.refresh({""}, from_scratch)
        return self._follow(self._followers, vectors, from_scratch)

    def finish_start(self, vectors: bool) -> None:
        """With no daemon, waits for what a command's answer needs. The start has just scanned."""
        with suppress(RefreshError):
            self._pipeline.await_backlog()
        due = [stage for stage in self._followers if stage.is_due()]
        self._follow(due, vectors, from_scratch=False)

    def _follow(self, followers: Sequence[Stage], vectors: bool, from_scratch: bool) -> list[str]:
        failed = [self._pipeline.health()]
        if not self._runtime.stopping.is_set():
            failed += [stage.health() for stage in followers if not stage.catch_up()]
            if vectors and not self._embedding.wait():
                failed.append(self._embedding.health())
            if not (self._saving.compact() if from_scratch else self._saving.catch_up()):
                failed.append(self._saving.health())
        if self._runtime.stopping.is_set():
            return ["The daemon is stopping."]
        return [f"{part.name}: {part.problem}" for part in failed if part.problem]
