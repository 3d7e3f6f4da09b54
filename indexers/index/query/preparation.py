"""The first half of a search, which needs no lock: reading the query, and embedding it."""

import datetime
from contextlib import suppress
from dataclasses import dataclass

from indexers.base.errors import NotewatchError
from indexers.index.index import Index
from indexers.models.embedder import Vector
from indexers.privacy.policy import Visibility
from indexers.search.dates import Period, period_in
from indexers.search.query import Query, parse_query
from indexers.search.ranking import search_words
from indexers.search.second_core import on_second_core
from indexers.search.typos import correct_typos
from indexers.search.word_search import WordSearch
from indexers.vault.language import is_mostly_latin

_UNREADABLE = (
    "The embedding model reads only English, and cannot read this script. "
    "Name your languages in embedding.languages to get one that can."
)


@dataclass
class PreparedQuery:
    text: str  # with any typos corrected
    query: Query
    known_words: float  # the share of the words, as typed, that are in some note
    words: WordSearch | None  # None in semantic mode
    period: Period | None
    vector: Vector | None = None
    fingerprint: str = ""  # of the model that made the vector
    failure: str = ""  # why there is no vector


def prepare_query(
    index: Index, text: str, mode: str, k: int, visibility: Visibility, is_prompt: bool
) -> PreparedQuery:
    may_guess, seconds, failure = mode != "keyword", 0.7 if is_prompt else 5, ""
    with index.lock:
        views = index.search
        keywords, languages = views.keywords, list(views.layout.languages)
        vectors = views.vectors[0] if views.vectors and may_guess else None
    if vectors and vectors.model.english_only and not is_mostly_latin(text):
        vectors, failure = None, _UNREADABLE
    near = vectors.near_words if vectors else None

    def read(text: str) -> PreparedQuery:
        query = parse_query(text, languages, phrases=not is_prompt)
        known = sum(bool(keywords.notes_with(word)) for word in query.words.values())
        words = search_words(keywords, query, k, near) if mode != "semantic" else None
        period = period_in(text, datetime.date.today(), languages) if may_guess else None
        return PreparedQuery(text, query, known / (len(query.words) or 1), words, period)

    if vectors and (lexicon := vectors.model.lexicon):
        # A local model starts at once, since a typo only costs it a second run. Its tokenizer goes
        # first: it lets go of the interpreter's lock, and would wait for `read` to get it back.
        lexicon.tokens(text)
        reading = on_second_core(read, text)
        with suppress(NotewatchError):
            vectors.embed_query(text, seconds)  # which remembers it
        prepared = reading.result()
    else:
        prepared = read(text)
    if may_guess and (known_words := prepared.known_words) < 1:
        with index.lock:
            corrected = correct_typos(index.search, text, prepared.query, visibility)
        if corrected != text:
            prepared = read(corrected)
            prepared.known_words = known_words
    if vectors:
        try:
            prepared.vector = vectors.embed_query(prepared.text, seconds)
            prepared.fingerprint = vectors.model.fingerprint
        except NotewatchError as error:
            failure = str(error)
    prepared.failure = failure
    return prepared
