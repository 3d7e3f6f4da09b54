"""Answering one search."""

import re
from dataclasses import dataclass

from indexers.errors import NotewatchError
from indexers.index import Index
from indexers.search.filters import Filters
from indexers.search.query import Query, parse_query
from indexers.search.ranking import Ranked, Ranking
from indexers.search.terms import terms
from indexers.vault.language import CJK

_SHOWN_WORD = re.compile(rf"(?=([{CJK}]{{2}}))|([^\W_{CJK}]+(?:\+\+)?)")


@dataclass
class Found:
    ranked: list[Ranked]
    mode: str
    query: Query

    def matched(self, hit: Ranked) -> list[str]:
        """The words of a passage, as written there, that match the query's."""
        wanted = {term for spellings in self.query.words.values() for (term,) in spellings}
        shown = dict.fromkeys(pair or word for pair, word in _SHOWN_WORD.findall(hit.chunk.text))
        return [w for w in shown if terms(w, hit.note.language).partition(" ")[0] in wanted]


def find(index: Index, text: str, mode: str, filters: Filters, k: int, hidden: list[str]) -> Found:
    """Without a model, every mode goes by keywords."""
    if not text.strip():
        raise NotewatchError("The query is empty.")
    test = filters.predicate(hidden)
    while True:
        with index.lock:
            vectors = index.search.vectors
            model = vectors[0].model if vectors and mode != "keyword" else None
        vector = model.embed_query(text) if model else None  # slow, so not under the lock
        with index.lock:
            views = index.search
            if model and not (views.vectors and views.vectors[0].model is model):
                continue  # the model changed meanwhile, and two models' vectors must never meet
            mode = mode if model else "keyword"
            query = parse_query(text, views.layout.languages)
            if not views.layout.slots:
                return Found([], mode, query)
            allowed = (
                views.passing(filters.key(hidden), test) if test else views.layout.alive.values
            )
            ranking = Ranking(views, allowed, k)
            ranking.require_phrases(query)
            if mode != "semantic":
                ranking.add_words(query)
            if vector is not None:
                ranking.add_meaning(vector)
            return Found(ranking.best(), mode, query)
