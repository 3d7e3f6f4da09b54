"""Neo4j as an engine: logs in, sends it what it lacks, and runs queries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from indexers.base.errors import NotewatchError
from indexers.base.worker import WorkerExitedError
from indexers.graph.cypher.dialects import for_neo4j
from indexers.graph.cypher.statement import Statement
from indexers.graph.engines.messages import Connect, Count, Rows, timed_out
from indexers.graph.engines.replica import EngineTimeoutError, Replica
from indexers.graph.graph import Graph

_PROBE_SECONDS = 3
_SMALL_BACKLOG = 200  # a query sends this much itself


class RemoteEngine:
    """Not thread-safe, except for `backlog`, `is_current` and `interrupt`."""

    def __init__(self, graph: Callable[[], Graph]) -> None:
        self._graph = graph
        self._replica: Replica | None = None
        self._login: Connect | None = None

    def backlog(self) -> int | None:
        """Returns how many nodes are waiting to be compared, or None if not connected."""
        replica = self._replica
        return replica.backlog() if replica else None

    def is_current(self) -> bool:
        replica = self._replica
        return bool(replica and replica.is_current())

    def size(self) -> tuple[int, int]:
        """How many nodes and edges Neo4j should have."""
        stored = self._replica.stored if self._replica else {}
        return len(stored), sum(len(node.edges) for node in stored.values())

    def log_in(self, login: Connect) -> str:
        """Returns the server's version."""
        self.close()
        with self._closing_on_error():
            self._login = login
            self._replica = Replica(self._graph(), "bolt")
            return self._replica.call(login, str)

    def send(self, verify: bool, interrupted: Callable[[], bool]) -> None:
        """With `verify`, counts Neo4j's nodes and edges first, and compares all if they differ."""
        with self._closing_on_error():
            replica = self._replica
            assert replica
            if not replica.is_compared or (
                verify and replica.call(Count(), tuple[int, int]) != self.size()
            ):
                replica.compare_all()
            replica.catch_up(interrupted)

    def query(self, statement: Statement, limit: int, timeout: float) -> Rows | None:
        """Returns None if Neo4j is far behind, since it must never give an outdated answer."""
        replica = self._replica
        if not (replica and self._login) or replica.backlog() > _SMALL_BACKLOG:
            return None
        with self._closing_on_error():
            replica.catch_up()
            if key := next(iter(replica.stored), ""):
                nodes, _ = replica.call(Count(key, seconds=_PROBE_SECONDS), tuple[int, int])
                if not nodes:
                    raise NotewatchError("The graph has gone from Neo4j. It will be sent again.")
            statement.normalise_names(replica.names)
            for_neo4j(statement, self._login.vault)
            try:
                return replica.ask(statement, limit, timeout)
            except EngineTimeoutError:
                self.close()
                return Rows([], [], error=timed_out(timeout))

    def interrupt(self) -> None:
        if replica := self._replica:
            replica.interrupt()

    def close(self) -> None:
        replica, self._replica = self._replica, None
        if replica:
            replica.close()

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        """After a failure we cannot know what was committed, so the next attempt compares all."""
        try:
            yield
        except Exception as error:
            self.close()
            if isinstance(error, EngineTimeoutError | WorkerExitedError) and self._login:
                message = f"Neo4j does not answer at {self._login.uri}. Check the server."
                raise NotewatchError(message) from None
            raise
