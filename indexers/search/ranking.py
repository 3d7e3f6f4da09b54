"""Turning keyword and vector scores into one list of notes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexers.models.embedder import Vector
from indexers.search.keywords import Hits
from indexers.search.query import Query
from indexers.search.views import SearchViews
from indexers.vault.note import Chunk, Note

Mask = NDArray[np.bool_]

WEIGHTS = {
    "passage_words": 1.0,
    "note_words": 1.0,
    "passage_meaning": 1.5,
    "note_meaning": 1.5,
}
_DEPTH = 60  # how far down each signal's own list is followed, beyond the results asked for


@dataclass
class Ranked:
    note: Note
    chunk: Chunk
    score: float
    signals: dict[str, float]


class Ranking:
    """One query against one state of the views. Without a vector, it goes by words alone."""

    def __init__(self, views: SearchViews, allowed: Mask, k: int) -> None:
        self._views, self._layout = views, views.layout
        self._allowed, self._k = allowed, k
        self._signals: dict[str, Vector] = {}
        self._row_words = np.zeros(len(self._layout.keys), np.float32)
        self._row_meaning: Vector | None = None
        self._query: Query | None = None

    def require_phrases(self, query: Query) -> None:
        if query.phrases:
            holding = np.zeros_like(self._allowed)
            holding[self._views.keywords.with_phrases(query.phrases)] = True
            self._allowed = self._allowed & holding

    def add_words(self, query: Query) -> None:
        keywords, owners = self._views.keywords, self._layout.owners.values
        self._query = query
        notes = self._hits(keywords.notes, query, lambda slots: slots)
        chunks = self._hits(keywords.chunks, query, owners.__getitem__)
        self._row_words[chunks.ids] = _relative(chunks.scores)
        self._signals["note_words"] = self._by_slot(notes.ids, _relative(notes.scores))
        self._signals["passage_words"] = self._by_slot(owners[chunks.ids], _relative(chunks.scores))

    def add_meaning(self, vector: Vector) -> None:
        self._row_meaning, whole = self._views.vectors[0].similarities(vector)
        best = np.maximum.reduceat(self._row_meaning, self._layout.first_rows.values)
        self._signals |= {"passage_meaning": best, "note_meaning": whole}

    def best(self) -> list[Ranked]:
        total = np.zeros(len(self._allowed), np.float32)
        for name, values in self._signals.items():
            total += WEIGHTS[name] * values
        slots = _top(total * self._allowed, self._k)
        self._score_passages(slots)
        ranked = [
            Ranked(
                self._layout.note(slot),
                self._passage(slot),
                float(total[slot]),
                {name: float(values[slot]) for name, values in self._signals.items()},
            )
            for slot in slots
        ]
        return sorted(ranked, key=lambda entry: (-entry.score, entry.note.path))

    def _hits(
        self,
        search: Callable[[Query, int, Sequence[int] | None], Hits],
        query: Query,
        slots_of: Callable[[NDArray[np.intp]], NDArray[np.intp]],
    ) -> Hits:
        """The best hits among the allowed notes. Naming them all is slow, so it comes second."""
        limit = self._k + _DEPTH
        hits = search(query, limit, None)
        passed = self._allowed[slots_of(hits.ids)]
        if len(passed) == limit and passed.sum() < max(self._k, limit // 2):
            return search(query, limit, np.flatnonzero(self._allowed).tolist())
        return Hits(hits.ids[passed], hits.scores[passed])

    def _by_slot(self, slots: NDArray[np.intp], scores: Vector) -> Vector:
        values = np.zeros(len(self._allowed), np.float32)
        np.maximum.at(values, slots, scores)
        return values

    def _score_passages(self, slots: list[int]) -> None:
        """A note can rank on its whole text while none of its chunks made the list."""
        if not self._query:
            return
        words, rows = self._signals["note_words"], self._layout.rows
        unscored = [s for s in slots if words[s] and not self._signals["passage_words"][s]]
        if unscored:
            limit = sum(rows(slot).stop - rows(slot).start for slot in unscored)
            hits = self._views.keywords.chunks(self._query, limit, unscored)
            self._row_words[hits.ids] = _relative(hits.scores) / 2

    def _passage(self, slot: int) -> Chunk:
        rows = self._layout.rows(slot)
        scores = WEIGHTS["passage_words"] * self._row_words[rows]
        if self._row_meaning is not None:
            scores += WEIGHTS["passage_meaning"] * self._row_meaning[rows]
        return self._layout.note(slot).chunks[int(scores.argmax())]


def _relative(scores: Vector) -> Vector:
    return scores / scores[0] if len(scores) else scores


def _top(scores: Vector, k: int) -> list[int]:
    slots = np.flatnonzero(scores > 0)
    if len(slots) > k:
        slots = slots[np.argpartition(scores[slots], -k)[-k:]]
    return slots.tolist()
