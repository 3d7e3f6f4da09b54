"""Keeping an engine's copy of the graph current, by sending it only the difference."""

import signal
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import msgpack

from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.base.worker import Worker, WorkerExitedError
from indexers.graph.cypher.statement import Statement
from indexers.graph.engines.messages import (
    Apply,
    EdgeRow,
    EngineRequest,
    NodeRow,
    ReadGraph,
    Rows,
    RunQuery,
    StoredNode,
)
from indexers.graph.graph import Graph
from indexers.graph.nodes import describe, edge_properties

T = TypeVar("T")
GRACE_SECONDS = 3  # for an engine to notice its own timeout
_BATCH = 4000  # nodes and edges in one transaction
_NODES_PER_LOCK = 50  # nodes looked at before the index's lock is let go


class EngineTimeoutError(NotewatchError):
    pass


class Replica:
    """Not thread-safe. Close it after any failure, since the engine's content is then unknown."""

    def __init__(self, graph: Graph, engine: str) -> None:
        self.graph = graph
        self.stored: dict[str, StoredNode] = {}
        self.names: set[str] = set()  # every label, type and property name that it has met
        self.is_compared = self._is_sending = False
        self._gone: set[str] = set()
        self._worker = Worker(f"{__package__}.{engine}")
        self._changed = graph.watch()

    def backlog(self) -> int:
        return len(self._changed) + len(self._gone)

    def is_current(self) -> bool:
        """Thread-safe."""
        return self.is_compared and not (self.backlog() or self._is_sending)

    def is_alive(self) -> bool:
        try:
            self.call(EngineRequest(), type(None))
        except WorkerExitedError:
            return False
        return True

    def call(self, request: EngineRequest, answer: type[T]) -> T:
        try:
            return self._worker.call(request, answer)
        except WorkerExitedError as error:
            if error.status == -signal.SIGALRM:
                raise EngineTimeoutError(
                    f"It gave no answer within {request.seconds:g} s."
                ) from None
            raise

    def ask(self, statement: Statement, limit: int, timeout: float) -> Rows:
        seconds = timeout + GRACE_SECONDS
        query = RunQuery(statement.text(), statement.params, limit, timeout, seconds=seconds)
        return self.call(query, Rows)

    def compare_all(self) -> None:
        """Reads what the engine holds, and marks every node to be compared."""
        self.is_compared = False
        self.stored = self.call(ReadGraph(), dict[str, StoredNode])
        with self.graph.lock:
            self._changed.update(self.graph.keys(), self.stored)
        self.is_compared = True

    def catch_up(self, interrupted: Callable[[], bool] = lambda: False) -> None:
        while self.backlog() and not interrupted():
            self._is_sending = True  # before the backlog shrinks
            change = Apply(nodes=[], old_edges=[], edges=[], old_nodes=[])
            compared: set[str] = set()
            has_room = True
            while has_room and self.backlog():
                with self.graph.lock:
                    has_room = self._compare_some(change, compared)
                time.sleep(0)  # locks are not fair, and a search may be waiting
            if change.nodes or change.old_edges or change.edges or change.old_nodes:
                self.call(change, type(None))
            self._is_sending = False

    def interrupt(self) -> None:
        """Thread-safe. An unfinished transaction is rolled back."""
        self._worker.kill()

    def close(self) -> None:
        self.graph.unwatch(self._changed)
        self._worker.close()

    def _compare_some(self, change: Apply, compared: set[str]) -> bool:
        """Returns whether the transaction can take more."""
        for _ in range(min(_NODES_PER_LOCK, len(self._changed))):
            key = self._changed.pop()
            if key in compared:  # it changed again, and a transaction may write a node only once
                self._changed.add(key)
                return False
            compared.add(key)
            if key in self.graph:
                self._compare_node(key, change)
                self._compare_edges(key, change)
            elif key in self.stored:
                self._gone.add(key)
        # Nodes are deleted last, after the edges to them. Otherwise, if a node came back,
        # the edges that were deleted with it would never be sent again.
        while self._gone and not self._changed and len(change.old_nodes) < _BATCH:
            if (key := self._gone.pop()) not in self.graph:
                del self.stored[key]
                change.old_nodes.append(key)
        return not change.old_nodes and len(change.nodes) + len(change.edges) < _BATCH

    def _compare_node(self, key: str, change: Apply) -> None:
        node = describe(self.graph, key)
        self.names.update(node.labels, node.properties)
        stored = self.stored.setdefault(key, StoredNode(0, ()))
        if (wanted := _digest(node)) != stored.digest:
            old = [label for label in stored.labels if label not in node.labels]
            change.nodes.append(NodeRow(key, wanted, node.labels, old, node.properties))
            stored.digest, stored.labels = wanted, node.labels

    def _compare_edges(self, key: str, change: Apply) -> None:
        wanted = {_digest(edge): edge for edge in self.graph.edges_from(key)}
        stored = Counter(self.stored[key].edges)
        if old := [each for each, count in stored.items() if count > 1 or each not in wanted]:
            change.old_edges.append((key, old))
        for each, edge in wanted.items():
            self.names.add(edge.type)
            if stored[each] != 1:
                if edge.target not in self.stored:
                    self._compare_node(edge.target, change)
                change.edges.append(
                    EdgeRow(key, edge.type, edge.target, each, edge_properties(edge))
                )
        self.stored[key].edges = tuple(wanted)


def _digest(value: Any) -> int:
    return digest(msgpack.encode(value))
