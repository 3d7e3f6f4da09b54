"""Which words of a passage match the query."""

import re

from indexers.search.query import Query
from indexers.search.terms import terms
from indexers.vault.language import CJK

_SHOWN_WORD = re.compile(rf"(?=([{CJK}]{{2}}))|([^\W_{CJK}]+(?:\+\+)?)")


def matched_words(query: Query, text: str, language: str) -> list[str]:
    """As they are written in the text."""
    wanted = {term for spellings in query.words.values() for (term,) in spellings}
    shown = dict.fromkeys(pair or word for pair, word in _SHOWN_WORD.findall(text))
    return [word for word in shown if terms(word, language).partition(" ")[0] in wanted]
