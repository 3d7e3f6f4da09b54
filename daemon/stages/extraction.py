"""Reading settled notes for entities."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from daemon.settings import Settings
from daemon.stages.caching import CachingStage
from daemon.stages.stage import Health, Stage
from indexers.errors import NotewatchError

if TYPE_CHECKING:
    from daemon.workspace import Workspace
    from indexers.cache.cache import Cache
    from indexers.llm.llm import Llm


class ExtractionStage(Stage):
    name = "entities"

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._workspace = workspace
        self.caching = CachingStage(workspace)
        self.llm: Llm | None = None  # for all stages. It is replaced when its settings change.
        self._unset = ""

    @property
    def cache(self) -> "Cache":
        return self.caching.cache

    def configure(self, settings: Settings) -> None:
        self.caching.configure(settings)
        wanted, old, self._unset = settings.llm, self.llm, ""
        try:
            routes = wanted.routes()
        except NotewatchError as error:
            routes, self._unset = [], str(error)
        if not routes:
            self.llm = None
        elif old and (old.routes, old.parallel) == (routes, wanted.parallel):
            old.budget.calls, old.budget.tokens = wanted.daily_calls, wanted.daily_tokens
        else:
            from indexers.llm.budget import Budget
            from indexers.llm.llm import Llm

            budget = Budget(self.cache.database, wanted.daily_calls, wanted.daily_tokens)
            self.llm = Llm(routes, self.cache, budget, wanted.parallel)
        if old and old is not self.llm:
            old.close()

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        return self.caching.jobs()

    def start(self) -> None:
        super().start()
        self.caching.start()
        self._workspace.reporters.append(self.caching.health)

    def stop(self) -> None:
        super().stop()
        if self.llm:
            self.llm.close()
        self.caching.stop()

    def catch_up(self) -> bool:
        """For `sync`: all that needs no call."""
        return self.run_now(self.caching.sweep)

    def progress(self) -> int:
        """How much a running `enrich` has yet to do."""
        return 0

    def health(self) -> Health:
        if not self.llm:
            return Health(self.name, "off", problem=self._unset)
        return Health(self.name, self.llm.routes[0].name, problem=str(self.llm.paused() or ""))
