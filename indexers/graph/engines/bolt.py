"""The Neo4j engine's process. The driver is pure Python, so in the daemon it would slow search."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

if __name__ == "__main__":  # the driver would load these if it could: 50 MB, for types we never use
    sys.modules.update(dict.fromkeys(("numpy", "pandas", "pyarrow")))  # type: ignore[arg-type]

import neo4j
from msgspec import to_builtins
from neo4j import exceptions, graph

from indexers.base.errors import NotewatchError
from indexers.graph.cypher.dialects import DIGEST, KEY, VAULT
from indexers.graph.engines.messages import (
    AnyRequest,
    Apply,
    Connect,
    Count,
    Rows,
    RunQuery,
    StoredNode,
    timed_out,
)
from indexers.graph.engines.serving import capped, grouped, scalar, serve_with_deadline
from indexers.graph.schema import BOOKKEEPING, KINDS, kind_of

_MIN_VERSION = (5, 26)  # the first to take labels and types as parameters
_INDEXED = (
    ("Note", "path"),
    ("Note", "name"),
    ("Attachment", "path"),
    ("Tag", "name"),
    ("Entity", "name"),
)
_IS_OUR_EDGE = f"e.{DIGEST} IS NOT NULL"


def _node(kind: str, key: str = "", name: str = "n") -> str:
    return f"({name}:{kind} {{{VAULT}: $vault{f', {KEY}: {key}' if key else ''}}})"


def _each_node(key: str = "") -> str:
    union = " UNION ALL ".join(f"MATCH {_node(kind, key)} RETURN n" for kind in KINDS)
    return f"CALL () {{{union}}}"


class Bolt:
    _driver: neo4j.Driver
    _server: Connect

    def handle(self, request: AnyRequest) -> Any:
        if isinstance(request, Connect):
            self._server = request
        try:
            match request:
                case Connect():
                    return self._connect()
                case Apply():
                    return self._apply(request)
                case RunQuery():
                    return self._query(request)
                case Count():
                    return self._count(request.key)
                case _:
                    return self._read()
        except (exceptions.Neo4jError, exceptions.DriverError, OSError, ValueError) as error:
            raise NotewatchError(self._explain(error)) from None

    @contextmanager
    def _transaction(self, mode: str, timeout: float = 55) -> Iterator[neo4j.Transaction]:
        """Rolled back unless committed. The mirror does its own retries, so there are none here."""
        database = self._server.database or None
        with self._driver.session(database=database, default_access_mode=mode) as session:
            transaction = session.begin_transaction(timeout=timeout)
            try:
                yield transaction
            finally:
                transaction.close()

    def _connect(self) -> str:
        server = self._server
        self._driver = neo4j.GraphDatabase.driver(
            server.uri,
            auth=(server.user, server.password) if server.password else None,
            connection_timeout=5,
            liveness_check_timeout=30,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        )
        with self._transaction(neo4j.READ_ACCESS) as transaction:
            version = str(transaction.run("CALL dbms.components()").values("versions")[0][0][0])
        if tuple(int(n) for n in version.replace("-", ".").split(".")[:2]) < _MIN_VERSION:
            raise NotewatchError(f"Neo4j {version} is too old. Upgrade it to 5.26 or later.")
        return version

    def _read(self) -> dict[str, StoredNode]:
        with self._transaction(neo4j.WRITE_ACCESS) as transaction:
            # Only nodes that have both properties are constrained, so other data is free.
            for kind in KINDS:
                transaction.run(
                    f"CREATE CONSTRAINT {BOOKKEEPING}{kind} IF NOT EXISTS "
                    f"FOR (n:{kind}) REQUIRE (n.{VAULT}, n.{KEY}) IS UNIQUE"
                )
            for kind, name in _INDEXED:
                transaction.run(
                    f"CREATE INDEX {BOOKKEEPING}{kind}_{name} IF NOT EXISTS "
                    f"FOR (n:{kind}) ON (n.{VAULT}, n.{name})"
                )
            transaction.commit()
        with self._transaction(neo4j.READ_ACCESS) as transaction:
            # Until they are online, each node would be found by a scan.
            transaction.run("CALL db.awaitIndexes(50)")
            rows = transaction.run(
                f"{_each_node()} RETURN n.{KEY}, n.{DIGEST}, labels(n), "
                f"[(n)-[e]->() WHERE {_IS_OUR_EDGE} | e.{DIGEST}]",
                vault=self._server.vault,
            )
            return {key: StoredNode(digest or 0, *rest) for key, digest, *rest in rows if key}

    def _count(self, key: str) -> list[int]:
        with self._transaction(neo4j.READ_ACCESS) as transaction:
            counted = transaction.run(
                f"{_each_node('$key' if key else '')} WITH DISTINCT n WHERE n.{KEY} IS NOT NULL "
                f"RETURN count(n), sum(COUNT {{(n)-[e]->() WHERE {_IS_OUR_EDGE}}})",
                vault=self._server.vault,
                key=key,
            )
            return list(counted.single(strict=True))

    def _apply(self, change: Apply) -> None:
        with self._transaction(neo4j.WRITE_ACCESS) as transaction:

            def run(text: str, rows: list[Any]) -> neo4j.SummaryCounters:
                params = {"rows": to_builtins(rows), "vault": self._server.vault}
                return transaction.run(f"UNWIND $rows AS r {text}", params).consume().counters

            for kind, nodes in grouped(change.nodes, lambda node: node.labels[0]):
                run(
                    f"MERGE {_node(kind, 'r.key')} SET n = r.properties "
                    f"SET n.{VAULT} = $vault, n.{KEY} = r.key, n.{DIGEST} = r.digest "
                    "REMOVE n:$(r.old_labels) SET n:$(r.labels)",
                    nodes,
                )
            for kind, old in grouped(change.old_edges, lambda row: kind_of(row[0])):
                run(f"MATCH {_node(kind, 'r[0]')}-[e]->() WHERE e.{DIGEST} IN r[1] DELETE e", old)
            shapes = grouped(
                change.edges, lambda edge: (kind_of(edge.source), kind_of(edge.target))
            )
            for (source, target), edges in shapes:
                counters = run(
                    f"MATCH {_node(source, 'r.source')} MATCH {_node(target, 'r.target', 'm')} "
                    f"CREATE (n)-[e:$(r.type)]->(m) SET e = r.properties, e.{DIGEST} = r.digest",
                    edges,
                )
                if counters.relationships_created != len(edges):
                    raise NotewatchError("Nodes have gone from Neo4j. They will be sent again.")
            for kind, keys in grouped(change.old_nodes, kind_of):
                found = f"MATCH {_node(kind, 'r')}"
                run(f"{found}-[e]-() WHERE {_IS_OUR_EDGE} DELETE e", keys)
                run(f"{found} WHERE NOT (n)--() DELETE n", keys)
                # Someone else's edge needs a node to end at, but nothing of the note stays.
                run(f"{found} SET n = {{}} REMOVE n:$(labels(n))", keys)
            transaction.commit()

    def _query(self, query: RunQuery) -> Rows:
        try:
            with self._transaction(neo4j.READ_ACCESS, query.timeout) as transaction:
                found = transaction.run(query.text, query.params)
                return capped(query, list(found.keys()), (_to_json(list(row)) for row in found))
        except exceptions.Neo4jError as error:
            if "TransactionTimedOut" in error.code:
                return Rows([], [], error=timed_out(query.timeout))
            if ".Statement." in error.code or "Memory" in error.code:
                return Rows([], [], error=f"Neo4j: {error.message}")
            raise
        except (OverflowError, TypeError) as error:
            return Rows([], [], error=f"A parameter cannot be sent: {error}")

    def _explain(self, error: Exception) -> str:
        code = error.code if isinstance(error, exceptions.Neo4jError) else ""
        if "CredentialsExpired" in code:
            return "Neo4j wants its initial password changed. Do that in Neo4j Browser."
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            return (
                f"Neo4j refused the password of the user {self._server.user}. "
                f"Set NEO4J_PASSWORD, or put it in {self._server.password_file}, with mode 600."
            )
        if "DatabaseNotFound" in code:
            return f"Neo4j has no database {self._server.database}. Check neo4j.database."
        if code:  # its message might quote a note
            return f"Neo4j failed with {code}. See the server's log."
        return f"Neo4j cannot be reached at {self._server.uri}. Start it, or check neo4j.uri."


def _to_json(value: Any) -> Any:
    if isinstance(value, graph.Node):
        return {"labels": sorted(value.labels), "properties": _to_json(dict(value))}
    if isinstance(value, graph.Relationship):
        return {"type": value.type, "properties": _to_json(dict(value))}
    if isinstance(value, graph.Path):
        return _to_json({"nodes": list(value.nodes), "relationships": list(value.relationships)})
    if isinstance(value, neo4j.time.Duration):
        return {"months": value.months, "days": value.days, "seconds": value.seconds}
    if isinstance(value, dict):
        return {k: _to_json(item) for k, item in value.items() if not k.startswith(BOOKKEEPING)}
    if isinstance(value, list | tuple):
        return list(map(_to_json, value))
    return scalar(value.to_native() if hasattr(value, "to_native") else value)


if __name__ == "__main__":
    serve_with_deadline(Bolt().handle)
