"""Which words of a passage match the query."""

from indexers.base.patterns import lazy_pattern
from indexers.search.query import Query
from indexers.search.terms import terms
from indexers.search.word_parts import part_terms
from indexers.vault.words import CJK, SOUTHEAST_ASIAN, WORD_OR_LETTER

_OVERLAPPING = lazy_pattern(rf"(?=([{CJK}]{{2}}|[{SOUTHEAST_ASIAN}]{{3}}))")


def matched_words(query: Query, text: str, language: str) -> list[str]:
    """As they are written in the text."""
    wanted = query.terms()
    return [
        word
        for word in dict.fromkeys(WORD_OR_LETTER.findall(text) + _OVERLAPPING.findall(text))
        if terms(word, language).partition(" ")[0] in wanted
        or not wanted.isdisjoint(part_terms(word, language).split())
    ]
