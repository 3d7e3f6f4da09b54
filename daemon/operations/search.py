"""Finding notes."""

from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import quote

from msgspec import Meta, Struct

from daemon.operations import operation
from indexers.search.filters import Filters

if TYPE_CHECKING:
    from daemon.workspace import Workspace

MAX_QUERY_CHARS = 200_000


class FilterParams(Filters, kw_only=True):
    for_claude: bool = False  # as in `Params`


class SearchParams(FilterParams, kw_only=True):
    query: Annotated[
        str, Meta(max_length=MAX_QUERY_CHARS, description='A question, words or a "quoted phrase".')
    ]
    k: Annotated[int, Meta(ge=1, le=10_000, description="How many notes to return.")] = 10
    mode: Literal["hybrid", "keyword", "semantic"] = "hybrid"
    highlight: bool = False


class Result(Struct, omit_defaults=True):
    path: str
    title: str
    heading: str
    line: int
    text: str
    score: float
    uri: str
    date: str
    matched: list[str] = []  # with `highlight`, the words of `text` that match the query's


class Results(Struct):
    results: list[Result]
    mode: str  # the one that was used
    warnings: list[str]


def obsidian_uri(workspace: "Workspace", path: str) -> str:
    # By absolute path, which also works for a folder inside a larger Obsidian vault.
    return "obsidian://open?path=" + quote(f"{workspace.place.vault}/{path}", safe="")


@operation("search", needs="vectors")
def search(workspace: "Workspace", params: SearchParams) -> Results:
    from indexers.search.searching import find

    if params.mode != "keyword":
        workspace.embedding.await_model()
    hidden = workspace.hidden(params.for_claude)
    found = find(workspace.index, params.query, params.mode, params, params.k, hidden)
    warnings = []
    if found.mode != params.mode:
        cause = (
            workspace.embedding.problem or f"The embedding model is {workspace.embedding.state()}."
        )
        warnings.append(f"Searched by keywords only. {cause}")
    if unread := len(workspace.reconciler.backlog):
        warnings.append(f"{unread:,} notes are not indexed yet.")
    results = [
        Result(
            path=hit.note.path,
            title=hit.note.title,
            heading=hit.chunk.headings[-1] if hit.chunk.headings else "",
            line=hit.chunk.line,
            text=hit.chunk.text,
            score=round(hit.score, 4),
            uri=obsidian_uri(workspace, hit.note.path),
            date=hit.note.date,
            matched=found.matched(hit) if params.highlight else [],
        )
        for hit in found.ranked
    ]
    return Results(results, found.mode, warnings)
