"""What a user typed, as words and phrases. There is no syntax to get wrong."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from indexers.search.terms import stemmer, words
from indexers.vault.language import stop_languages

MAX_WORDS = 64
MAX_PHRASES = 16

_QUOTED = re.compile(r'["“„]([^"“”]+)["”“]')
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]+(?:[._:/-]+[^\W_]+)+")
_WORD = re.compile(r"[^\W\d_]+")

# The same word or words, as each of the vault's languages would stem them.
Spellings = tuple[tuple[str, ...], ...]


@dataclass
class Query:
    words: dict[str, Spellings]
    phrases: list[Spellings]  # quoted: a result must hold each
    compounds: list[Spellings]  # `v1.2.3`, `snake_case`: better if the parts are together


def parse_query(text: str, languages: Iterable[str], phrases: bool = True) -> Query:
    text = unicodedata.normalize("NFC", text)
    languages = {"english", *languages}
    stemmers = list(dict.fromkeys(map(stemmer, sorted(languages))))

    def spell(parts: list[str]) -> Spellings:
        return tuple(dict.fromkeys(tuple(map(stem, parts)) for stem in stemmers))

    def spell_all(texts: list[str]) -> list[Spellings]:
        found = (words(text, in_query=True) for text in dict.fromkeys(texts))
        return [spell(parts[:MAX_WORDS]) for parts in found if parts][:MAX_PHRASES]

    typed = list(dict.fromkeys(words(text, in_query=True)))
    filler = _filler(text, languages)
    telling = [word for word in typed if word not in filler] or typed
    return Query(
        {word: spell([word]) for word in telling[:MAX_WORDS]},
        spell_all(_QUOTED.findall(text)) if phrases else [],
        spell_all(_COMPOUND.findall(text)),
    )


def _filler(text: str, languages: set[str]) -> set[str]:
    """Stop words, by the vault's language that the query is most likely in."""
    typed = set(_WORD.findall(text.lower()))
    by_language = [
        [word for word in typed if language in stop_languages(word)]
        for language in sorted(languages, key=lambda language: language != "english")
    ]
    acronyms = {word.lower() for word in _WORD.findall(text) if word.isupper() and len(word) > 1}
    likeliest = max(by_language, key=len)
    return set(words(" ".join(likeliest))) - (set() if text.isupper() else acronyms)
