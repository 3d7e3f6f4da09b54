"""The words inside a word: `refreshHarbourCharts`, `0025`, `Hausratversicherung`."""

import re
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from indexers.search.terms import stemmer, words

_COMPOUNDING = {"german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian"}
_SHORTEST_COMPOUND, _SHORTEST_PART = 8, 4
_HEBREW_PREFIXES = "והבלמשכ"  # "and", "the", "in" and others are written as part of the next word

# tantivy builds its matcher anew for each text, at a cost that grows with the text's variety. So
# plain words, such as `Note`, `(don't)` and `read-only`, are left out first.
_UNUSUAL_WORD = re.compile(r"(?:^|\s)(?![A-Z]?[a-z]*+(?:[^\w\s]++[A-Z]?[a-z]*+)*+(?!\S))\S+")
_CHANGE = r"\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}\p{Ll}|[A-Za-z][0-9]|[0-9][A-Za-z]"
_LETTERS = r"[\p{Ll}\p{Lu}0-9]*"
_CODE_NAMES, _LONG_WORDS = (
    TextAnalyzerBuilder(Tokenizer.regex(pattern)).filter(Filter.remove_long(80)).build()
    for pattern in (
        rf"{_LETTERS}(?:{_CHANGE}){_LETTERS}|(?:^|[^0-9.:,])0[0-9]+|[0-9]+(?:[-/.:][0-9]+)+"
        rf"|[{_HEBREW_PREFIXES}]\p{{Hebrew}}{{3,}}",
        rf"\p{{Latin}}{{{_SHORTEST_COMPOUND},}}",
    )
)
_BOUNDARY = re.compile(
    r"(?<=[^\W\dA-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)"
)
_DATE_OR_TIME = re.compile(r"\d+(?:[-/.:]\d+)+")


def split_name(name: str) -> list[str]:
    """`parseHTTPReply2` is parse, http, reply and 2. `0025` is 25. A plain word has no parts."""
    parts = words(_BOUNDARY.sub(" ", name))
    if len(parts) > 4 and len(name) < 3 * len(parts):  # a hash
        return []
    parts = [part.lstrip("0") or "0" if part.isdigit() else part for part in parts]
    return [] if parts == words(name) else parts


def part_terms(text: str, language: str) -> str:
    """The terms by which the words of this text are also found."""
    unusual = "".join(_UNUSUAL_WORD.findall(text))
    found = [_name_terms(name, language) for name in _CODE_NAMES.analyze(unusual)]
    if language in _COMPOUNDING or (not language and len(text) < 300):
        found += [_compound_terms(word, language) for word in _LONG_WORDS.analyze(text)]
    return " ".join(filter(None, found))


@lru_cache(maxsize=8192)
def _name_terms(name: str, language: str) -> str:
    if name[0] in _HEBREW_PREFIXES:
        word = "".join(words(name))
        prefixes = min(len(word) - len(word.lstrip(_HEBREW_PREFIXES)), len(word) - 3, 3)
        return " ".join(word[start:] for start in range(1, prefixes + 1))
    if _DATE_OR_TIME.fullmatch(name):
        return ""
    return " ".join(map(stemmer(language), split_name(name)))


@lru_cache(maxsize=8192)
def _compound_terms(word: str, language: str) -> str:
    """Its endings, since there is no dictionary to say where a part starts.

    A part at the start or in the middle is the prefix of the word or of an ending.
    """
    if not language and (len(word) < 12 or not word.istitle()):  # else most likely a German noun
        return ""
    word = "".join(words(word))
    # If no note is known to be German, a query is stemmed as English.
    stems = [stemmer(name) for name in ([language] if language else ["german", "english"])]
    starts = range(3, len(word) - _SHORTEST_PART + 1)
    endings = dict.fromkeys(stem(word[start:]) for start in starts for stem in stems)
    return " ".join(ending for ending in endings if len(ending) >= _SHORTEST_PART)
