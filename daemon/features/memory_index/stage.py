"""Rewriting `MEMORY.md` once edits are quiet."""

from collections.abc import Callable, Collection

from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schema import Settings
from indexers.index.view import ChangedPaths, VaultView
from indexers.memory_index.limits import size_problem
from indexers.memory_index.writer import MemoryWriter
from indexers.vault.scan import MEMORY_FILE

QUIET_SECONDS, LIMIT_SECONDS = 2, 30


class MemoryIndexStage(Stage):
    name = "MEMORY.md"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        pipeline: Pipeline,
        generated_pages: Callable[[], list[str]],
    ) -> None:
        super().__init__(runtime)
        self._view, self._pipeline, self._generated_pages = view, pipeline, generated_pages
        self._writer: MemoryWriter | None = None
        self._options: object = None
        self._is_enabled = False
        self._notes_changed = False  # since the start
        self.listeners: list[Callable[[], None]] = []  # called after the files may have changed
        view.subscribe(self._changed)
        view.on_policy_change(self.touch)

    def configure(self, settings: Settings) -> None:
        # Git does not carry the block, so a secondary that pulls writes its own.
        writes_here = settings.role == "primary" or settings.git.pull
        options = (writes_here, settings.memory_index)
        if options == self._options:
            return
        self._options, self._writer = options, None
        self._is_enabled = writes_here and settings.memory_index.enabled
        if writes_here:
            self._writer = MemoryWriter(self._view, settings.memory_index.folder)
        self.touch()

    def touch(self) -> None:
        self.request(QUIET_SECONDS, LIMIT_SECONDS)

    def compared(self, paths: Collection[str]) -> None:
        if "" in paths or MEMORY_FILE in paths:  # a checkout leaves its block empty
            self.touch()

    def _changed(self, change: ChangedPaths) -> None:
        self._notes_changed = True
        if change.dropped:  # it may have become private
            self.request(0.3, 1)
        elif change.put:
            self.touch()

    def work(self, repair: bool = False) -> None:
        pipeline, visibility = self._pipeline, self._view.visibility
        if not (writer := self._writer):
            return
        # While the index is incomplete, the block could list deleted notes or miss present ones.
        is_partial = pipeline.halted or visibility.blocked or visibility.stale
        if is_partial or not (repair or pipeline.is_settled):
            self.touch()
        elif self._is_enabled:
            try:
                writer.write(self._generated_pages(), repair)
            finally:
                for listener in self.listeners:
                    listener()
        else:
            writer.remove(self._generated_pages())
            if self._writer is writer:  # once only: another machine may have it turned on
                self._writer = None

    def is_due(self) -> bool:
        return self._notes_changed

    def catch_up(self) -> bool:
        return self.run_now(lambda: self.work(repair=True))

    def problems(self) -> dict[str, str]:
        return {MEMORY_FILE: size_problem(self._view.root)}

    def health(self) -> Health:
        if not self._is_enabled:
            return self.report_off()
        return self.report("kept current", path=MEMORY_FILE)
