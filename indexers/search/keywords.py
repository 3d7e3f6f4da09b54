"""The keyword view: BM25 over chunks and over whole notes, in tantivy's memory."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
import tantivy
from msgspec import json
from numpy.typing import NDArray
from tantivy import Occur, Searcher

from indexers.base.background import in_background
from indexers.search.layout import PlacedNote
from indexers.search.note_terms import NoteTerms
from indexers.search.query import Query, Spellings
from indexers.vault.note import Kind

# The first commit has room for a large segment, since a search pays for each segment. Later ones
# get the least that tantivy takes, since each commit clears a table that grows with it.
_FIRST_WRITER_BYTES, _WRITER_BYTES = 64_000_000, 15_000_000
_FEW_SLOTS = 100
_TARGET_WEIGHT = 0.15
# What a word counts for where it is only a part of another, in BM25 and in coverage.
_PART_WEIGHT, _PART_COVERAGE = 0.25, 0.7
_SHORTEST_PREFIX = 5
_LONGER_TERMS = 8  # that one prefix stands for


class Hits(NamedTuple):
    ids: NDArray[np.intp]
    scores: NDArray[np.float32]


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", fast=True)
    builder.add_integer_field("slot", indexed=True)
    builder.add_text_field("text", tokenizer_name="whitespace")
    builder.add_text_field("description", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("targets", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("parts", tokenizer_name="whitespace", index_option="basic")
    return builder.build()


_SCHEMA = _schema()


class _Index:
    def __init__(self) -> None:
        self._index = tantivy.Index(_SCHEMA)
        self._index.config_reader("manual")
        self._writer = self._index.writer(_FIRST_WRITER_BYTES, 1)
        self._is_first = True

    def add(self, **fields: int | str) -> None:
        self._writer.add_json(json.encode(fields).decode())  # twice as fast as a `Document`

    def commit(self, removed: Iterable[int]) -> Searcher:
        for slot in removed:
            self._writer.delete_documents_by_term("slot", slot)
        self._writer.commit()
        if self._is_first:
            del self._writer  # which frees the index's lock
            self._writer, self._is_first = self._index.writer(_WRITER_BYTES, 1), False
        self._index.reload()
        return self._index.searcher()


class KeywordWriter:
    """The journal is kept apart, so that it has no say in how rare a word is.

    It holds all the words in which the user asks, and would shift every other note's score.
    """

    def __init__(self) -> None:
        self._own = _NoteIndexes()
        self._journal: _NoteIndexes | None = None

    def add(self, placed: Iterable[PlacedNote]) -> None:
        for slot, first_row, note, terms in placed:
            indexes = self._own
            if note.kind is Kind.JOURNAL:
                indexes = self._journal = self._journal or _NoteIndexes()
            indexes.add(slot, first_row, terms)

    def commit(self, removed: Sequence[int] = ()) -> "Keywords":
        """Returns the new state. Earlier states stay as they are for their readers."""
        states = [each.commit(removed) for each in (self._own, self._journal) if each]
        return Keywords([chunks for chunks, _ in states], [notes for _, notes in states])


class _NoteIndexes:
    def __init__(self) -> None:
        self._chunks, self._notes = _Index(), _Index()
        self._slots: set[int] = set()
        self._state: tuple[Searcher, Searcher] | None = None  # None when there is more to commit

    def add(self, slot: int, first_row: int, terms: NoteTerms) -> None:
        self._slots.add(slot)
        self._state = None
        whole, headings = [terms.names], ""
        for row, chunk in enumerate(terms.chunks, first_row):
            if chunk.headings is not None:
                whole.append(headings := chunk.headings)
            whole.append(chunk.text)
            text = f"{terms.title} {headings} {chunk.text}"
            self._chunks.add(id=row, slot=slot, text=text, targets=chunk.targets, parts=chunk.parts)
        self._notes.add(
            id=slot,
            slot=slot,
            text=" ".join(whole),
            description=terms.description,
            parts=" ".join([terms.name_parts, *[chunk.parts for chunk in terms.chunks]]),
        )

    def commit(self, removed: Sequence[int]) -> tuple[Searcher, Searcher]:
        if (own := self._slots.intersection(removed)) or not self._state:
            self._slots -= own
            chunks = in_background(self._chunks.commit, own)
            notes = self._notes.commit(own)
            self._state = chunks.result(), notes
        return self._state


class Keywords:
    """Each list has the user's notes, which alone are counted, and then any journal."""

    def __init__(self, chunks: list[Searcher], notes: list[Searcher]) -> None:
        self._chunks, self._notes = chunks, notes
        self._count = lru_cache(maxsize=1024)(partial(notes[0].doc_freq, "text"))
        self._partial_match = lru_cache(maxsize=1024)(partial(_partial_match, notes[0]))

    def narrow(self, query: Query) -> Query:
        """Without the spellings that no note has: tantivy skips ahead only on plain terms."""

        def present(spellings: Spellings) -> Spellings:
            return tuple(parts for parts in spellings if all(map(self._count, parts)))

        words = {word: present(forms) or forms for word, forms in query.words.items()}
        return replace(query, words=words, pairs=list(filter(None, map(present, query.pairs))))

    def rarity(self, spellings: Spellings) -> float:
        """BM25's weight for a word."""
        found = self.notes_with(spellings)
        return math.log(1 + (max(0, self._notes[0].num_docs - found) + 0.5) / (found + 0.5))

    def notes_with(self, spellings: Spellings) -> int:
        return max(self._count(term) for (term,) in spellings)

    def is_in_journal(self, spellings: Spellings) -> bool:
        return any(n.doc_freq("text", term) for n in self._notes[1:] for (term,) in spellings)

    def as_part(self, query: Query, word: str) -> tantivy.Query | None:
        """Matches the word inside longer ones, or cut into its own parts. None if no note does."""
        return self._partial_match(word, query.words[word], query.parts.get(word, ()))

    def with_phrases(self, phrases: list[Spellings]) -> NDArray[np.intp]:
        return _search(self._notes, _all(phrases), sum(n.num_docs for n in self._notes)).ids

    def has_together(self, words: list[Spellings]) -> bool:
        return bool(len(_search(self._notes, _all(words), 1).ids))

    def terms_from(self, prefix: str) -> dict[str, int]:
        """With the number of notes that have each."""
        return dict(self._notes[0].terms_with_prefix("text", prefix))

    def passages(self, query: Query, limit: int, slots: Sequence[int] | None = None) -> Hits:
        return _search(self._chunks, _any(self._clauses(query), slots), limit)

    def notes(self, query: Query, limit: int, slots: Sequence[int] | None = None) -> Hits:
        return _search(self._notes, _any(self._clauses(query), slots), limit)

    def coverage(self, query: Query, rarities: dict[str, float], slots: Sequence[int]) -> Hits:
        """The summed rarity of the words that each note has, however often."""
        const = tantivy.Query.const_score_query
        clauses = []
        for word, rarity in rarities.items():
            clause = const(_match("text", query.words[word]), rarity)
            if part := self.as_part(query, word):
                either = [clause, const(part, _PART_COVERAGE * rarity)]
                clause = tantivy.Query.disjunction_max_query(either)
            clauses.append(clause)
        return self._among(clauses, slots)

    def pairs(self, query: Query, slots: Sequence[int]) -> Hits:
        return self._among([_match("text", pair) for pair in query.pairs], slots)

    def descriptions(self, query: Query, slots: Sequence[int]) -> Hits:
        return self._among([_match("description", word) for word in query.words.values()], slots)

    def _clauses(self, query: Query) -> list[tantivy.Query]:
        words = query.words.values()
        return [
            *(_match("text", spellings) for spellings in (*words, *query.phrases)),
            *(tantivy.Query.boost_query(_match("targets", w), _TARGET_WEIGHT) for w in words),
            # A fixed score, or a rare compound would outrank the common word itself.
            *(
                tantivy.Query.const_score_query(part, _PART_WEIGHT * self.rarity(spellings))
                for word, spellings in query.words.items()
                if (part := self.as_part(query, word))
            ),
        ]

    def _among(self, clauses: list[tantivy.Query], slots: Sequence[int]) -> Hits:
        if not clauses:
            return Hits(np.zeros(0, np.intp), np.zeros(0, np.float32))
        return _search(self._notes, _any(clauses, slots), len(slots))


@lru_cache(maxsize=1024)
def _match(field: str, spellings: Spellings) -> tantivy.Query:
    options = [
        tantivy.Query.term_query(_SCHEMA, field, parts[0], "freq")
        if len(parts) == 1
        else tantivy.Query.phrase_query(_SCHEMA, field, list(parts))
        for parts in spellings
    ]
    return options[0] if len(options) == 1 else tantivy.Query.disjunction_max_query(options)


def _partial_match(
    notes: Searcher, word: str, spellings: Spellings, own_parts: Spellings
) -> tantivy.Query | None:
    stems = {stem for (stem,) in spellings} | {parts[0] for parts in own_parts if len(parts) == 1}
    found = {("parts", stem) for stem in stems if notes.doc_freq("parts", stem)}
    if len(word) >= _SHORTEST_PREFIX and word.isalpha():
        # A term that is only a letter longer is another word, as "plane" and "planet" are.
        longer = [
            (count, field, term)
            for field in ("text", "parts")
            for term, count in notes.terms_with_prefix(field, word)
            if len(term) > len(word) + 1
        ]
        found |= {(field, term) for _, field, term in nlargest(_LONGER_TERMS, longer)}
    options = [tantivy.Query.term_query(_SCHEMA, *each, "basic") for each in found]
    if present := tuple(p for p in own_parts if all(notes.doc_freq("text", term) for term in p)):
        options.append(_match("text", present))
    return _any(options, None) if options else None


def _all(wanted: list[Spellings]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Must, _match("text", parts)) for parts in wanted])


def _any(clauses: list[tantivy.Query], slots: Sequence[int] | None) -> tantivy.Query:
    query = tantivy.Query.boolean_query([(Occur.Should, clause) for clause in clauses])
    if slots is None:
        return query
    return query.and_must_match(_only(tuple(slots)))


@lru_cache(maxsize=1)  # a query's finer signals all ask for the same candidates
def _only(slots: tuple[int, ...]) -> tantivy.Query:
    if len(slots) > _FEW_SLOTS:
        among = tantivy.Query.term_set_query(_SCHEMA, "slot", list(slots))
    else:  # a set costs more to build than these to search
        each = (tantivy.Query.term_query(_SCHEMA, "slot", slot, "basic") for slot in slots)
        among = tantivy.Query.boolean_query([(Occur.Should, one) for one in each])
    return tantivy.Query.const_score_query(among, 0)


def _search(searchers: list[Searcher], query: tantivy.Query, limit: int) -> Hits:
    """Up to `limit` from each."""
    ids: list[Any] = []
    scores: list[float] = []
    for searcher in searchers:
        hits = searcher.search(query, max(1, limit), count=False).hits
        ids += searcher.fast_field_values("id", [address for _, address in hits])
        scores += [score for score, _ in hits]
    return Hits(np.array(ids, np.intp), np.array(scores, np.float32))
