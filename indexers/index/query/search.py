"""Answering one search."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from indexers.base.errors import NotewatchError
from indexers.index.index import Index
from indexers.index.projects import Projects
from indexers.index.query.preparation import prepare_query
from indexers.index.query.related import add_related
from indexers.models.embedder import Embedder
from indexers.privacy.policy import Visibility
from indexers.search import weights
from indexers.search.condense import condense_prompt
from indexers.search.filters import Filters
from indexers.search.no_match import nothing_fits
from indexers.search.passages import fragment_line, shown_chunk, shown_text
from indexers.search.query import Query
from indexers.search.ranking import Mask, R, Ranked, Ranking, in_order, search_words
from indexers.search.short_notes import lift_short_notes
from indexers.search.topic import TopicSignals, topic_signals
from indexers.search.views import SearchViews
from indexers.search.word_search import WordSearch
from indexers.vault.image_files import is_image_path
from indexers.vault.note import DEPRECATED, SUPERSEDED, Chunk, Kind

_OUTDATED = (SUPERSEDED, DEPRECATED)
_OUTDATED_SHARE = 0.6
_IMAGE_SHARE = 0.9
_JOURNAL_SHARE = 0.6
_PASSAGES = 2


@dataclass
class Hit(Ranked):
    chunks: list[Chunk] = field(kw_only=True)  # its best passages
    query: Query | None = field(default=None, kw_only=True)

    @property
    def chunk(self) -> Chunk:
        """The passage to show."""
        return shown_chunk(self.note, self._not_empty(), self.query)

    def text_of(self, chunk: Chunk) -> str:
        """The passage to show, and the properties that answer the query."""
        best = self._not_empty()[0]
        text = shown_text(self.note, chunk, self.query)
        is_shown = chunk == best or best.text in text
        return text if is_shown else fragment_line(self.note, best, self.query) + text

    def _not_empty(self) -> list[Chunk]:
        """A heading above an embed may match best, but has nothing to show."""
        return [chunk for chunk in self.chunks if chunk.text or chunk.context] or self.chunks


@dataclass
class SearchOutcome:
    ranked: list[Hit]
    mode: str  # the one that could be used
    query: Query
    text: str  # with any typos corrected
    weights: weights.Weights
    known_words: float  # the share of the query's words, as typed, that are in some note
    passages: int = 0  # in the vault
    topic: TopicSignals | None = None  # of a prompt, if the model answered
    failure: str = ""  # why the model did not answer
    has_allowed: bool = False  # whether any note passes the filters


def find(
    index: Index,
    text: str,
    mode: str,
    filters: Filters,
    k: int,
    visibility: Visibility,
    *,
    related: bool = False,
    is_prompt: bool = False,
) -> SearchOutcome:
    """Without a model, every mode goes by keywords. In a prompt, quotes demand nothing."""
    if not text.strip():
        raise NotewatchError("The query is empty.")
    key = filters.key()
    if filters.project:
        # One note can change which project another belongs to. The version is read before the
        # members are, so that old members are never cached under a new version.
        key += str(index.outline_version)
    test = filters.predicate(lambda name: index.projects_for(visibility).members_named(name))
    prepared = prepare_query(index, condense_prompt(text), mode, k, visibility, is_prompt)
    query, words, vector = prepared.query, prepared.words, prepared.vector
    with index.lock:
        views = index.search
        # Two models' vectors never meet.
        if vector is None or _fingerprint(views) != prepared.fingerprint:
            mode, vector, words = "keyword", None, words or search_words(views.keywords, query, k)
        found = SearchOutcome(
            [], mode, query, prepared.text, _weights(mode, views), prepared.known_words
        )
        found.passages, found.failure = views.layout.live_rows, prepared.failure
        if not views.layout.slots:
            return found
        if is_prompt:  # recall is never given the journal, so its growth must not sway recall
            own = views.visible_without_journal(visibility)
            found.passages = int(own[views.layout.owners.values].sum())
        allowed = views.visible(visibility, key, test) if test else views.visible(visibility)
        found.has_allowed = bool(allowed.any())
        ranking = Ranking(views, found.weights, allowed, k)
        ranking.require_phrases(query)
        if prepared.period:
            ranking.add_period(prepared.period)
        if vector is not None:
            ranking.add_meaning(vector)
            if is_prompt:
                found.topic = topic_signals(vector, ranking, views.vectors[0].model.calibration)
            else:
                ranking.add_short_notes()
        if words:
            ranking.add_words(words)
        ranked = ranking.best()
        if any(entry.note.kind is Kind.JOURNAL for entry in ranked):
            others = views.visible_without_journal(visibility)
            ranked = _with_non_journal_candidates(ranked, ranking, others, words)
            model = views.vectors[0].model if vector is not None else None
            ranked = demote_journal(ranked, found.passages, model)
        ranked = demote_images(ranked)
        if related:
            ranked = add_related(ranked, ranking, views.layout, index.graph_for(visibility))
        ranked = demote_outdated(lift_short_notes(ranked), index)
        if filters.project:
            projects = index.projects_for(visibility)
            hits = _with_own_entries(ranking, ranked, projects, filters.project)
            found.ranked = list(islice(hits, k))
        else:
            found.ranked = with_passages(ranking, ranked[:k])
        return found


def with_passages(ranking: Ranking, ranked: list[Ranked]) -> list[Hit]:
    pairs = zip(ranked, ranking.passages(ranked, _PASSAGES), strict=True)
    return [Hit(**vars(entry), chunks=chunks, query=ranking.query) for entry, chunks in pairs]


def demote_outdated(ranked: list[R], index: Index) -> list[R]:
    """A superseded or deprecated note ranks low, and below the one that took its place.

    A rejected one keeps its rank: it is still the answer to "why not?".
    """
    retired = {entry.note.path: entry for entry in ranked if entry.note.status in _OUTDATED}
    if not retired:
        return ranked
    for entry in retired.values():
        _demote(entry, _OUTDATED_SHARE)
    by_path = {entry.note.path: entry for entry in ranked}
    for _ in range(min(len(retired), 10)):  # once for each link in a chain of successors
        for path, entry in retired.items():
            successor = by_path.get(
                index.graph.resolver.resolve(entry.note.superseded_by, path) or ""
            )
            if successor and successor is not entry:
                entry.score = min(entry.score, successor.score - 0.001)
    return in_order(ranked)


def _with_own_entries(
    ranking: Ranking, ranked: list[Ranked], projects: Projects, name: str
) -> Iterator[Hit]:
    """A daily note that matches only by another project's entries is no match."""
    project = projects.find(name)
    for hit in with_passages(ranking, ranked):
        if project and hit.note.has_entries:
            is_own = partial(projects.belongs, project, hit.note)
            if not all(map(is_own, hit.chunks)):
                hit.chunks = list(islice(filter(is_own, ranking.matching_chunks(hit)), _PASSAGES))
        if hit.chunks:
            yield hit


def _with_non_journal_candidates(
    ranked: list[Ranked], ranking: Ranking, others: Mask, words: WordSearch | None
) -> list[Ranked]:
    """Ranks again without the journal, whose notes could otherwise be all the candidates."""
    if not (ranking.allowed & others).any():
        return ranked
    journal = [entry for entry in ranked if entry.note.kind is Kind.JOURNAL]
    allowed, ranking.allowed = ranking.allowed, ranking.allowed & others
    if words:
        ranking.add_words(words)
    rest, ranking.allowed = ranking.best(), allowed
    return [*rest, *journal]


def demote_journal(ranked: list[R], passages: int, model: Embedder | None) -> list[R]:
    """Ranks journal notes below the user's best note if that fits, and each further one lower.

    A lower score alone would not do, since the journal has the very words in which the user asks.
    """
    own = [entry for entry in ranked if entry.note.kind is not Kind.JOURNAL]
    is_answered = own and not nothing_fits(own[:1], passages, model)
    journal = in_order(entry for entry in ranked if entry.note.kind is Kind.JOURNAL)
    for position, entry in enumerate(journal):
        _demote(entry, _JOURNAL_SHARE)
        if is_answered:
            entry.score = min(entry.score, own[0].score - 0.001)
        _demote(entry, 2 / (position + 2))
    return in_order(ranked)


def demote_images(ranked: list[R]) -> list[R]:
    """A screenshot has the same words as the note that explains it."""
    for entry in ranked:
        if is_image_path(entry.note.path):
            _demote(entry, _IMAGE_SHARE)
    return in_order(ranked)


def _demote(entry: Ranked, share: float) -> None:
    """Leaves this share of a score. Multiplying would raise one that is below zero."""
    entry.score -= abs(entry.score) * (1 - share)


def _fingerprint(views: SearchViews) -> str:
    return views.vectors[0].model.fingerprint if views.vectors else ""


def _weights(mode: str, views: SearchViews) -> weights.Weights:
    if mode == "keyword":
        return weights.KEYWORD
    if mode == "semantic":
        return weights.SEMANTIC
    if not views.vectors[0].near_words:
        return weights.WITHOUT_NEAR_WORDS
    if views.vectors[0].model.english_only:
        return weights.HYBRID_ENGLISH
    return weights.HYBRID_MULTILINGUAL
