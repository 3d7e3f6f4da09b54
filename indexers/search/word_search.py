"""Looking a query's words up."""

from typing import NamedTuple

from indexers.search.keywords import Hits, Keywords
from indexers.search.near_words import NearWords, QueryTokens
from indexers.search.query import Query


class WordHits(NamedTuple):
    query: Query  # without the spellings that no note has
    rarities: dict[str, float]
    passages: Hits
    notes: Hits
    wanted: QueryTokens | None


class WordSearch:
    """It needs no lock, since a state of the keywords never changes."""

    def __init__(
        self, keywords: Keywords, query: Query, limit: int, near: NearWords | None
    ) -> None:
        self._keywords, self._query, self.limit = keywords, query, limit
        self._near = near
        self._hits = self._search(keywords)

    def hits(self, keywords: Keywords) -> WordHits:
        """In this state, which an edit may have made a newer one."""
        return self._hits if keywords is self._keywords else self._search(keywords)

    def _search(self, keywords: Keywords) -> WordHits:
        query = keywords.narrow(self._query)
        rarities = {word: keywords.rarity(forms) for word, forms in query.words.items()}
        return WordHits(
            query,
            rarities,
            keywords.passages(query, self.limit),
            keywords.notes(query, self.limit),
            self._near.wanted(query.text, rarities) if self._near else None,
        )
