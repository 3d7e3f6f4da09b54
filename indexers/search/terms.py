"""From text to the terms that keyword search compares."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from indexers.base.patterns import lazy_pattern
from indexers.vault.words import CJK, MARKS, SOUTHEAST_ASIAN

_WORDS = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(100))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)
_SIGNED_NAME = lazy_pattern(r"(?<=[A-Za-z])\+\+|(?<=\b[CFcf])#(?!\w)")  # C++ and C# are not C
_CJK_RUN = lazy_pattern(f"[{CJK}]+")
_SOUTHEAST_ASIAN_RUN = lazy_pattern(f"[{SOUTHEAST_ASIAN}]+")
_OTHER_SCRIPT = lazy_pattern("[\u0300-\u1dff\u1f00-\u1fff]")  # from Greek to Khmer
# People leave out the accents of Greek and the vowel marks of Hebrew and Arabic. In other scripts,
# only the marks go at which tantivy would cut a word.
_FOLDED = str.maketrans(
    {mark: "" for mark in MARKS if mark < "\u0700" or _WORDS.analyze(f"a{mark}a") == ["a", "a"]}
    | {
        letter: unicodedata.normalize("NFD", letter)[0]
        for letter in map(chr, (*range(0x386, 0x3CF), *range(0x1F00, 0x1FFD)))
    }
    | dict(zip("ςёЁأإآٱى", "σеЕااااي", strict=True))
    | {"\u0640": ""}  # it only stretches an Arabic word
)
_STEMMED_SCRIPTS = (("\u0370", "\u0400", "greek"), ("\u0600", "\u0700", "arabic"))
# Accents are folded first, since people leave them out. The stemmer needs these back.
_PORTUGUESE_ENDINGS = (
    *(("coes", "ção"), ("cao", "ção"), ("oes", "ão"), ("ao", "ão")),
    *(("encias", "ência"), ("encia", "ência"), ("ancia", "ância")),
    *(("aveis", "ável"), ("avel", "ável"), ("iveis", "ível"), ("ivel", "ível"), ("ens", "em")),
)


def words(text: str, in_query: bool = False) -> list[str]:
    """Lower-case words without accents. Scripts without spaces give overlapping letters."""
    if "++" in text or "#" in text:
        text = _SIGNED_NAME.sub(lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    if not text.isascii():
        text = _CJK_RUN.sub(lambda run: _pairs(run[0], in_query), text)
        if _OTHER_SCRIPT.search(text):
            text = text.translate(_FOLDED)
            text = _SOUTHEAST_ASIAN_RUN.sub(lambda run: _triples(run[0], in_query), text)
    return _WORDS.analyze(text)


def _pairs(run: str, in_query: bool) -> str:
    """Single characters follow the pairs, so that a query of one character is found too."""
    pairs = [run[i : i + 2] for i in range(len(run) - 1)]
    return f" {' '.join(pairs if in_query and pairs else [*pairs, *run])} "


def _triples(run: str, in_query: bool) -> str:
    """In an alphabet, a pair of letters is in too many words."""
    triples, pairs = ([run[i : i + n] for i in range(len(run) - n + 1)] for n in (3, 2))
    return f" {' '.join((triples or [run]) if in_query else [*triples, *pairs])} "


@cache
def stemmer(language: str) -> Callable[[str], str]:
    if language in ("", "cjk", "other"):  # the Latin words among them are mostly English
        return stemmer("english")
    builder = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language))
    analyzer = builder.filter(Filter.ascii_fold()).build()
    endings = _PORTUGUESE_ENDINGS if language == "portuguese" else ()

    @lru_cache(maxsize=30_000)
    def stem(word: str) -> str:
        for first, end, script in _STEMMED_SCRIPTS:
            if first <= word < end and script != language:
                return stemmer(script)(word)
        for plain, accented in endings:
            if word.endswith(plain):
                word = word.removesuffix(plain) + accented
                break
        return "".join(analyzer.analyze(word)) or word

    return stem


def terms(text: str, language: str) -> str:
    return " ".join(map(stemmer(language), words(text))) if text else ""
