"""The embedded engine, started by the first query and stopped when long unused."""

from indexers.base.on_demand import OnDemand
from indexers.base.worker import WorkerExitedError
from indexers.graph.cypher.dialects import for_kglite
from indexers.graph.cypher.statement import Statement
from indexers.graph.engines.messages import Rows, timed_out
from indexers.graph.engines.replica import GRACE_SECONDS, EngineTimeoutError, Replica
from indexers.graph.graph import Graph
from indexers.privacy.audience import Audience

IDLE_SECONDS = 600.0
Replicas = dict[Audience, Replica]


class LocalEngine:
    """A save only records which nodes changed. The next query sends them to the engine."""

    def __init__(self) -> None:
        self._replicas = OnDemand[Replicas](dict, _close_all, IDLE_SECONDS)

    def query(self, statement: Statement, graph: Graph, limit: int, timeout: float) -> Rows:
        with self._replicas.use(wait=timeout + GRACE_SECONDS) as replicas:
            try:
                replica = _current(replicas, graph)
                statement.normalise_names(replica.names)
                for_kglite(statement)
                return replica.ask(statement, limit, timeout)
            except Exception as error:
                _drop(replicas, graph.visibility.audience)
                if isinstance(error, EngineTimeoutError):
                    return Rows([], [], error=timed_out(timeout))
                if isinstance(error, WorkerExitedError):
                    return Rows([], [], error="The query ran out of memory. Narrow its pattern.")
                raise

    def close(self) -> None:
        """Leaves an engine that is in use: its process ends with the daemon anyway."""
        self._replicas.release(wait=0)


def _current(replicas: Replicas, graph: Graph) -> Replica:
    replica = replicas.get(graph.visibility.audience)
    if not replica or replica.graph is not graph or not replica.is_alive():
        _drop(replicas, graph.visibility.audience)
        replica = replicas[graph.visibility.audience] = Replica(graph, "embedded")
        replica.compare_all()
    replica.catch_up()
    return replica


def _drop(replicas: Replicas, audience: Audience) -> None:
    if replica := replicas.pop(audience, None):
        replica.close()


def _close_all(replicas: Replicas) -> None:
    for replica in replicas.values():
        replica.close()
