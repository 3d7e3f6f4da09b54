"""Scoring notes for one query: a cheap pass over all of them, then every signal for the best."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from indexers.models.embedder import Vector
from indexers.search.dates import Period
from indexers.search.keywords import Hits, Keywords
from indexers.search.near_words import NearWords, QueryTokens
from indexers.search.passages import has_content
from indexers.search.query import Query
from indexers.search.views import SearchViews
from indexers.search.weights import Weights
from indexers.search.word_search import WordSearch
from indexers.vault.note import Chunk, Note

Mask = NDArray[np.bool_]
Slots = NDArray[np.intp]
Search = Callable[[Query, int, Sequence[int]], Hits]

CANDIDATES = 16
_BY_WORDS = 8  # more candidates
_MAX_COUNTED_CHUNKS = 60  # a longer note gets no larger penalty for its length
_PASSAGES_READ = 6  # of each candidate, for near words
_SPARE_PASSAGES = 4  # to take the place of those that have no content
_SHORT_NOTES = 3
_SHORT_MIN_COSINE, _SHORT_MARGIN = 0.08, 0.42  # cosines
_MEANING = ("passage_meaning", "note_meaning", "opening_meaning")


@dataclass
class Ranked:
    slot: int
    note: Note
    score: float
    signals: dict[str, float]  # before they are weighed
    via: tuple[str, str, str] | None = None  # the edge that brought it, if related


R = TypeVar("R", bound=Ranked)


def search_words(
    keywords: Keywords, query: Query, k: int, near: NearWords | None = None
) -> WordSearch:
    return WordSearch(keywords, query, 2 * max(k, CANDIDATES), near)


class Ranking:
    """Use it under the index's lock.

    Word scores are shares of what a note with all the query's words would get, and cosines stay
    absolute. So a signal that has little evidence has little say, even for its own best note.
    """

    def __init__(self, views: SearchViews, weights: Weights, allowed: Mask, k: int) -> None:
        self.weights, self.allowed = weights, allowed
        self._views, self._layout = views, views.layout
        self._count = max(k, CANDIDATES)
        self._signals: dict[str, Vector] = {}  # by slot
        self._row_words = np.zeros(len(self._layout.keys), np.float32)
        self._row_meaning: Vector | None = None
        self.query: Query | None = None
        self._rarities: dict[str, float] = {}
        self._scale = 0.0
        self._short: list[int] = []  # slots
        self._near = views.vectors[0].near_words if "passage_near_words" in weights else None
        self._wanted: QueryTokens | None = None

    def require_phrases(self, query: Query) -> None:
        if query.phrases:
            holding = np.zeros_like(self.allowed)
            holding[self._views.keywords.with_phrases(query.phrases)] = True
            self.allowed = self.allowed & holding

    def add_words(self, search: WordSearch) -> None:
        keywords, owners = self._views.keywords, self._layout.owners.values
        query, self._rarities, passages, notes, self._wanted = search.hits(keywords)
        self.query = query
        # No note has all of a long query's words, so their shares are stretched.
        self._scale = math.log(1 + len(query.words)) / (sum(self._rarities.values()) or 1)

        def among_allowed(hits: Hits, slots: Slots, again: Search) -> Hits:
            """Naming all the allowed notes is slow, so it comes second."""
            passed = self.allowed[slots]
            if len(passed) >= search.limit and passed.sum() < self._count:
                return again(query, search.limit, np.flatnonzero(self.allowed).tolist())
            return Hits(hits.ids[passed], hits.scores[passed])

        slots, scores = among_allowed(notes, notes.ids, keywords.notes)
        self._signals["note_words"] = self._by_slot(slots, scores * self._scale)
        rows, scores = among_allowed(passages, owners[passages.ids], keywords.passages)
        self._row_words[rows] = scores * self._scale
        self._signals["passage_words"] = self._by_slot(owners[rows], self._row_words[rows])

    def add_meaning(self, vector: Vector) -> None:
        rows, whole = self._views.vectors[0].similarities(vector)
        opening = rows.take(self._layout.first_rows.values)
        best = opening.copy()
        np.maximum.at(best, self._layout.owners.values, rows)
        self._row_meaning = rows
        self._signals |= zip(_MEANING, (best, whole, opening), strict=True)

    def cosines(self, limit: int) -> Vector:
        """With the passages of the allowed notes, or with an even sample of them."""
        assert self._row_meaning is not None
        step = len(self._row_meaning) // limit + 1
        allowed: Mask = self.allowed[self._layout.owners.values[::step]]
        return self._row_meaning[::step][allowed]

    def add_period(self, period: Period) -> None:
        """A date of its own says more about a note than the time of its last change."""
        first, last = (day.isoformat().encode() for day in period)
        days = self._layout.days.values
        within = (first <= days) & (days <= last)
        weight = np.where(self._layout.is_dated.values, 1, 0.4)
        self._signals["date"] = (within * weight).astype(np.float32)

    def add_short_notes(self) -> None:
        """The closest become candidates. They must be closer if some passage answers well."""
        cosines = self._signals["passage_meaning"] * self.allowed
        minimum = max(_SHORT_MIN_COSINE, cosines.max() - _SHORT_MARGIN)
        slots = np.flatnonzero(self._layout.is_short.values & (cosines >= minimum))
        self._short = slots[np.argsort(cosines[slots])[-_SHORT_NOTES:]].tolist()

    def best(self) -> list[Ranked]:
        """All the candidates, the best first."""
        rough = np.zeros(len(self.allowed), np.float32)
        for name, values in self._signals.items():
            rough += self.weights[name] * values
        rough *= self.allowed
        slots = {*_highest(rough, self._count), *self._short}
        if self.query and self._row_meaning is not None:
            # The best by words alone may have no vectors yet, or be lost in a long note.
            words = self._signals["passage_words"] + self._signals["note_words"]
            slots.update(_highest(words, _BY_WORDS))
        ranked = self.score(np.array(sorted(slots), np.intp))
        for entry in ranked:
            if entry.slot in self._short:
                entry.signals["short_note"] = 0
        return in_order(ranked)

    def score(self, slots: Slots) -> list[Ranked]:
        if not len(slots):
            return []
        signals = {name: values[slots] for name, values in self._signals.items()}
        notes = [self._layout.note(slot) for slot in slots.tolist()]
        counts = np.array([len(note.chunks) for note in notes])
        if self.query:
            signals |= self._word_signals(self.query, slots)
        if self._row_meaning is not None:
            # The more passages a note has, the likelier that one is close by chance.
            signals["length"] = (np.log(np.minimum(counts, _MAX_COUNTED_CHUNKS)) / 5).astype(
                np.float32
            )
            self._fill_in_meaning(signals)
        if self._near and self._wanted:
            rows, firsts = self._best_rows(slots, counts, _PASSAGES_READ)
            signals |= self._near.signals(self._wanted, slots.tolist(), rows.tolist(), firsts)
        names = list(signals)
        table = np.stack([signals[name] for name in names], axis=1)
        totals = table @ np.array([self.weights.get(name, 0) for name in names], np.float32)
        each = zip(slots.tolist(), notes, totals.tolist(), table.tolist(), strict=True)
        return [
            Ranked(s, n, total, dict(zip(names, row, strict=True))) for s, n, total, row in each
        ]

    def passages(self, ranked: Sequence[Ranked], limit: int) -> list[list[Chunk]]:
        """Each note's best chunks, the best first. One without content is a last resort."""
        if not ranked:
            return []
        self._score_missed_passages(ranked)
        slots = np.array([entry.slot for entry in ranked])
        counts = np.array([len(entry.note.chunks) for entry in ranked])
        rows, firsts = self._best_rows(slots, counts, limit + _SPARE_PASSAGES)
        starts = self._layout.first_rows.values[slots].tolist()
        spans = pairwise([*firsts.tolist(), len(rows)])
        return [
            _content_first(entry.note, (rows[begin:end] - start).tolist(), limit)
            for entry, start, (begin, end) in zip(ranked, starts, spans, strict=True)
        ]

    def matching_chunks(self, entry: Ranked) -> list[Chunk]:
        """The chunks that have a word of the query or are half as close as the best, best first.

        All of them count if the note matches only as a whole, or is of the day asked for.
        """
        self._score_passages([entry])
        rows = self._layout.rows(entry.slot)
        matches = self._row_words[rows] > 0
        if self._row_meaning is not None:
            matches |= self._row_meaning[rows] > self._row_meaning[rows].max() / 2
        is_whole = entry.signals.get("date") or not matches.any()
        count = len(matches)
        best, _ = self._best_rows(np.array([entry.slot]), np.array([count]), count)
        return [entry.note.chunks[n] for n in best - rows.start if is_whole or matches[n]]

    def _best_rows(self, slots: Slots, counts: Slots, limit: int) -> tuple[Slots, Slots]:
        """The best rows of each note in turn, and where each note's begin among them."""
        owners = np.repeat(np.arange(len(slots)), counts)
        positions = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        rows = self._layout.first_rows.values[slots][owners] + positions
        scores = self._row_words[rows] * 3
        if self._row_meaning is not None:
            scores += self._row_meaning[rows] * 10
        best = rows[np.lexsort((-scores, owners))[positions < limit]]
        return best, np.flatnonzero(positions[positions < limit] == 0)

    def _by_slot(self, slots: Slots, scores: Vector) -> Vector:
        values = np.zeros(len(self.allowed), np.float32)
        np.maximum.at(values, slots, scores)
        return values

    def _word_signals(self, query: Query, slots: Slots) -> dict[str, Vector]:
        keywords, among = self._views.keywords, slots.tolist()
        total = sum(self._rarities.values()) or 1
        found = {
            "coverage": keywords.coverage(query, self._rarities, among),
            "word_pairs": keywords.pairs(query, among),
        }
        if "description_words" in self.weights:
            found["description_words"] = keywords.descriptions(query, among)
        shares = {
            name: self._by_slot(*hits)[slots] / np.float32(total) for name, hits in found.items()
        }
        return shares | {"all_words": shares["coverage"] ** 3}

    def _fill_in_meaning(self, signals: dict[str, Vector]) -> None:
        """A note without vectors counts as close as the best, as far as it has the words."""
        unknown = signals["note_meaning"] == 0
        if self.query and unknown.any():
            for name in _MEANING:
                signals[name][unknown] = signals[name].max() * signals["coverage"][unknown]

    def _score_missed_passages(self, ranked: Sequence[Ranked]) -> None:
        """A note can rank on its whole text while none of its chunks made the list."""
        minimum = 0 if self._row_meaning is None else 0.5  # with fewer words, meaning chooses
        missed = [
            entry
            for entry in ranked
            if entry.signals.get("coverage", 0) > minimum
            and not entry.signals["passage_words"]
            and len(entry.note.chunks) > 1
        ]
        self._score_passages(missed)

    def _score_passages(self, ranked: Sequence[Ranked]) -> None:
        """Scores the words of every chunk of these notes."""
        if self.query and ranked:
            limit = sum(len(entry.note.chunks) for entry in ranked)
            hits = self._views.keywords.passages(self.query, limit, [e.slot for e in ranked])
            self._row_words[hits.ids] = hits.scores * self._scale


def _content_first(note: Note, numbers: list[int], limit: int) -> list[Chunk]:
    chunks = note.chunks
    if len(numbers) == 1:
        return [chunks[numbers[0]]]
    full = [chunks[n] for n in islice((n for n in numbers if has_content(note, n)), limit)]
    return full or sorted((chunks[n] for n in numbers), key=lambda chunk: not chunk.text)[:limit]


def _highest(scores: Vector, count: int) -> list[int]:
    """Where the highest scores above zero are, in no order."""
    sample = scores[::16]  # its best few set a floor, which spares sorting nearly all the rest
    floor = max(0, np.sort(sample)[-count - 1]) if len(sample) > count else 0
    positions = np.flatnonzero(scores >= floor if floor else scores > 0)
    highest: list[int] = positions[np.argsort(scores[positions])[-count:]].tolist()
    return highest


def in_order(ranked: Iterable[R]) -> list[R]:
    return sorted(ranked, key=lambda entry: (-entry.score, entry.note.path))
