"""Cypher, and the mirror in Neo4j."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.graph.mirror import MirrorStage
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.graph.cypher.dialects import unescape_names
from indexers.graph.cypher.statement import Statement
from indexers.graph.graph import Graph
from indexers.graph.stats import graph_schema
from indexers.index.view import VaultView

MAX_QUERY_CHARS = 50_000
_MAX_ERROR_CHARS = 1000


class QueryParams(Params):
    query: Annotated[
        str, Meta(max_length=MAX_QUERY_CHARS, description="A read-only Cypher query.")
    ] = ""
    cypher: Annotated[
        str, Meta(max_length=MAX_QUERY_CHARS, description="Another name for `query`.")
    ] = ""
    params: Annotated[dict[str, Any], Meta(description="The values of its $parameters.")] = field(
        default_factory=dict
    )
    limit: Annotated[int, Meta(ge=1, le=1_000_000, description="The most rows.")] = 1000
    timeout: Annotated[float, Meta(gt=0, le=300, description="In seconds.")] = 10
    engine: Annotated[
        Literal["auto", "embedded", "neo4j"],
        Meta(description="`auto` is Neo4j while its mirror is current, else the embedded engine."),
    ] = "auto"


class Table(Struct):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    engine: str
    warnings: list[str]


class Mirrored(Struct):
    nodes: int
    edges: int


@operation("graph query", USER_AND_CLAUDE)
def query(params: QueryParams, view: VaultView, pipeline: Pipeline, mirror: MirrorStage) -> Table:
    graph = view.graph()
    is_whole = graph is mirror.graph()
    statement = _statement(graph, params)
    answer, engine, warnings = None, "neo4j", []
    # Neo4j has the whole graph, so it cannot answer an audience that may see only part.
    if mirror.enabled and params.engine != "embedded" and is_whole:
        answer = mirror.query(statement, params.limit, params.timeout)
        if not answer:
            statement = _statement(graph, params)
            warnings = [mirror.problem or "Neo4j is busy, or still catching up."]
    if not answer:
        if params.engine == "neo4j":
            off = "Set neo4j.uri." if is_whole else "It has notes that are held back from Claude."
            raise NotewatchError(f"The query cannot run on Neo4j. {''.join(warnings) or off}")
        answer = mirror.embedded.query(statement, graph, params.limit, params.timeout)
        engine = "embedded"
    error, *columns = map(unescape_names, statement.restore([answer.error, *answer.columns]))
    if error:
        raise NotewatchError(error[:_MAX_ERROR_CHARS])
    warnings += pipeline.warnings()
    return Table(columns, answer.rows, answer.truncated, engine, warnings + answer.warnings)


@operation("graph mirror")
def update_mirror(pipeline: Pipeline, mirror: MirrorStage) -> Mirrored:
    pipeline.refresh({""})
    return Mirrored(*mirror.send_all())


def _statement(graph: Graph, params: QueryParams) -> Statement:
    if params.query and params.cypher:
        raise NotewatchError("Give either `query` or `cypher`.")
    statement = Statement(params.query or params.cypher, params.params)
    if statement.procedures:
        schema = graph_schema(graph)
        properties = {name for label in schema.labels for name in label.properties}
        answers = {
            "db.labels": sorted(label.name for label in schema.labels),
            "db.relationshipTypes": sorted(kind.name for kind in schema.edge_types),
            "db.propertyKeys": sorted({*properties, *schema.edge_properties}),
        }
        statement.answer_procedures(answers.__getitem__)
    return statement
