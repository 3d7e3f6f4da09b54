"""Finding notes."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from msgspec import Meta, Struct

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.search.reranking import RerankingStage
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.index.query.deep import DEPTH
from indexers.index.query.search import Hit, SearchOutcome
from indexers.index.view import VaultView
from indexers.media.pages import page_of
from indexers.search.condense import condense_prompt
from indexers.search.filters import Filters
from indexers.search.highlight import matched_words
from indexers.search.no_match import nothing_fits
from indexers.vault.note import Kind

MAX_QUERY_CHARS = 200_000

Count = Annotated[int, Meta(ge=1, le=10_000, description="How many notes to return.")]
Mode = Literal["hybrid", "keyword", "semantic", "deep"]


_quoted = lru_cache(maxsize=1024)(partial(quote, safe=""))  # folders recur, and it is slow


class SearchParams(Filters, kw_only=True):
    query: Annotated[
        str, Meta(max_length=MAX_QUERY_CHARS, description='A question, words or a "quoted phrase".')
    ]
    k: Count = 10
    mode: Annotated[Mode, Meta(description="`deep` is slower, and ranks English better.")] = (
        "hybrid"
    )
    related: Annotated[bool, Meta(description="Add notes that are linked to the best ones.")] = (
        False
    )
    sort: Annotated[
        Literal["relevance", "date"],
        Meta(description="`date` orders the best notes, newest first, to show what changed when."),
    ] = "relevance"
    explain: Annotated[bool, Meta(description="Show what each signal added.")] = False
    highlight: bool = False


class SimilarParams(Params, kw_only=True):
    note: Annotated[str, Meta(description="A note's path or name.")]
    k: Count = 10


class Via(Struct):
    source: str
    type: str
    target: str


class SearchResult(Struct, omit_defaults=True):
    path: str
    title: str
    heading: str
    line: int
    text: str
    score: float
    uri: str
    date: str
    page: int | None = None  # of a PDF
    embedded_in: list[str] = []  # the notes that show an attachment
    status: str = ""
    kind: Kind = Kind.NOTE
    date_is_guess: bool = False  # the day on which its file last changed
    superseded_by: str = ""
    via: Via | None = None  # with `related`, the edge that brought it
    signals: dict[str, float] = {}  # with `explain`, what each added to the score
    matched: list[str] = []  # with `highlight`, the words of `text` that match the query's


class SearchResults(Struct, omit_defaults=True):
    results: list[SearchResult]
    mode: str  # the one that was used
    warnings: list[str]
    searched: str = ""  # the query, if a typo in it was corrected


def obsidian_uri(root: Path, path: str) -> str:
    # By absolute path, which also works for a folder inside a larger Obsidian vault.
    folder, _, name = f"{root}/{path}".rpartition("/")
    return f"obsidian://open?path={_quoted(folder)}%2F{_quoted(name)}"


@operation("search", USER_AND_CLAUDE, needs="vectors")
def search(
    params: SearchParams,
    view: VaultView,
    pipeline: Pipeline,
    embedding: EmbeddingStage,
    reranking: RerankingStage,
) -> SearchResults:

    if params.mode != "keyword":
        embedding.await_model()
    k = max(params.k, DEPTH) if params.mode == "deep" else params.k
    found = view.search(params.query, params.mode, k, params, related=params.related)
    warnings = _fallback_warnings(embedding, found, params.mode) + pipeline.warnings()
    if nothing_fits(found.ranked, found.passages, view.model):
        warnings.append("No note seems to fit this query. These are only the closest.")
    if params.project:
        warnings += view.projects().warnings(params.project)
    if not found.has_allowed and (params.folder or params.tag):  # it reads every note's path
        warnings += params.warnings(view.notes())
    if found.mode == "deep":
        warnings += _rerank(view, reranking, found)
    results = []
    for hit in found.ranked[: params.k]:
        results.append(result := _result(view, hit))
        if params.explain:
            weighed = found.weights.keys() & hit.signals
            result.signals = {
                n: round(hit.signals[n] * found.weights[n], 3) for n in sorted(weighed)
            }
        if params.highlight:
            result.matched = matched_words(found.query, result.text, hit.note.language)
    if params.sort == "date":
        results.sort(key=lambda result: result.date, reverse=True)
    searched = "" if found.text == condense_prompt(params.query) else found.text
    return SearchResults(results, found.mode, warnings, searched)


@operation("similar", USER_AND_CLAUDE, needs="vectors")
def similar(params: SimilarParams, view: VaultView, embedding: EmbeddingStage) -> SearchResults:

    embedding.await_model()
    hits = view.similar(view.find(params.note), params.k)
    mode = "hybrid" if view.model else "keyword"
    return SearchResults([_result(view, hit) for hit in hits], mode, [])


def _fallback_warnings(embedding: EmbeddingStage, found: SearchOutcome, mode: str) -> list[str]:
    if found.mode == mode:
        return []
    cause = found.failure or embedding.problem or f"The embedding model is {embedding.state()}."
    return [f"Searched by keywords only. {cause}"]


def _rerank(view: VaultView, reranking: RerankingStage, found: SearchOutcome) -> list[str]:

    try:
        if view.rerank(found, reranking.load):
            return []
        cause = "The reranker reads English only."
    except NotewatchError as error:
        cause = str(error)
    found.mode = "hybrid"
    return [f"Searched in hybrid mode. {cause}"]


def _result(view: VaultView, hit: Hit) -> SearchResult:
    note, chunk = hit.note, hit.chunk
    return SearchResult(
        path=note.path,
        title=note.title,
        heading=chunk.headings[-1] if chunk.headings else "",
        line=chunk.line,
        text=hit.text_of(chunk),
        score=round(hit.score, 4),
        uri=obsidian_uri(view.root, note.path),
        date=note.date,
        page=page_of(note, chunk),
        embedded_in=view.embedded_in(note),
        status=note.status,
        kind=note.kind,
        date_is_guess=not note.is_date_known,
        superseded_by=note.superseded_by,
        via=Via(*hit.via) if hit.via else None,
    )
