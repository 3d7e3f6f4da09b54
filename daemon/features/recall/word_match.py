"""How much a passage has of a text's informative words.

A small vault cannot tell that "again" and "make" are common words, since few of its notes have
them. So a word counts by its rarity both in the vault and in the language.
"""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from indexers.index.view import VaultView
from indexers.search.terms import stemmer, words
from indexers.vault.date_words import is_weekday
from indexers.vault.note import Chunk, Kind, Note

_RARITY_POWER = 1.5
_LONG_WORD = 9  # letters
_SATURATION, _LENGTH_EFFECT, _USUAL_WORDS = 1.2, 0.75, 40  # BM25's k1, b and mean length
_MAX_KEPT_WORDS = 20_000


class Terms(NamedTuple):
    """A text's words by their stems."""

    spellings: dict[str, str]
    counts: Counter[str]


@lru_cache(maxsize=1024)
def terms_of(text: str, language: str) -> Terms:
    found = words(text)
    stems = list(map(stemmer(language), found))
    return Terms(dict(zip(stems, found, strict=True)), Counter(stems))


def passage_text(note: Note, chunk: Chunk) -> str:
    """With the title and headings, which often say what the passage is about.

    A daily note's title only says when it was written.
    """
    if note.kind is Kind.DAILY:
        return " ".join((*(h for h in chunk.headings if not is_weekday(h.lower())), chunk.text))
    return " ".join((note.title, *chunk.headings, chunk.context, chunk.text))


class WordWeights:
    """What each word counts for, from 0 to 1. A word is looked up only once."""

    def __init__(self, view: VaultView, notes: int = 0) -> None:
        """`notes` is how many count as the whole vault, if not all do."""
        self._view, self._notes = view, notes
        self._lexicon = view.model.lexicon if view.model else None
        self._commonest = self._lexicon.tokens("the")[1] if self._lexicon else 0
        self._known: dict[str, float] = {}

    def of(self, word: str) -> float:
        if (weight := self._known.get(word)) is None:
            if len(self._known) >= _MAX_KEPT_WORDS:
                self._known = {}
            in_language = self._rarity_in_language(word) ** _RARITY_POWER
            weight = self._known[word] = in_language * self._view.lookup.rarity(word, self._notes)
        return weight

    def match(self, text: str, passage: str, language: str) -> float:
        """BM25 with these weights. One rare word in a passage of usual length gives about 1."""
        wanted, counts = terms_of(text, language).spellings, terms_of(passage, language).counts
        length = counts.total() / _USUAL_WORDS
        half = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
        return (1 + _SATURATION) * sum(
            self.of(wanted[stem]) * counts[stem] / (counts[stem] + half)
            for stem in wanted.keys() & counts.keys()
        )

    def _rarity_in_language(self, word: str) -> float:
        """A model's vocabulary lists the commoner words first. Without one, longer is rarer."""
        if not self._lexicon:
            return min(1, len(word) / _LONG_WORD)
        tokens = self._lexicon.tokens(word)[1:-1]
        if len(tokens) != 1:
            return 1
        rank = max(0, tokens[0] - self._commonest) + 6
        return math.log(rank, len(self._lexicon.table))
