"""From text to the terms that keyword search compares."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from indexers.vault.language import CJK

_WORDS = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(100))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)
_SIGNED_NAME = re.compile(r"(?<=[A-Za-z])\+\+|(?<=\b[CFcf])#(?!\w)")  # C++ and C# are not C
_CJK_RUN = re.compile(f"[{CJK}]+")
# Accents are folded first, since people leave them out. The stemmer needs these back.
_PORTUGUESE_ENDINGS = (
    *(("coes", "ção"), ("cao", "ção"), ("oes", "ão"), ("ao", "ão")),
    *(("encias", "ência"), ("encia", "ência"), ("ancia", "ância")),
    *(("aveis", "ável"), ("avel", "ável"), ("iveis", "ível"), ("ivel", "ível"), ("ens", "em")),
)


def words(text: str, in_query: bool = False) -> list[str]:
    """Lower-case words without accents. Scripts without spaces give pairs of characters."""
    if "++" in text or "#" in text:
        text = _SIGNED_NAME.sub(lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    if not text.isascii():
        text = _CJK_RUN.sub(lambda run: _pairs(run[0], in_query), text)
    return _WORDS.analyze(text)


def _pairs(run: str, in_query: bool) -> str:
    """Single characters follow the pairs, so that a query of one character is found too."""
    pairs = [run[i : i + 2] for i in range(len(run) - 1)]
    return f" {' '.join(pairs if in_query and pairs else [*pairs, *run])} "


@cache
def stemmer(language: str) -> Callable[[str], str]:
    if language in ("", "cjk", "other"):  # the Latin words among them are mostly English
        return stemmer("english")
    builder = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language))
    analyzer = builder.filter(Filter.ascii_fold()).build()
    endings = _PORTUGUESE_ENDINGS if language == "portuguese" else ()

    @lru_cache(maxsize=30_000)
    def stem(word: str) -> str:
        for plain, accented in endings:
            if word.endswith(plain):
                word = word.removesuffix(plain) + accented
                break
        return "".join(analyzer.analyze(word)) or word

    return stem


def terms(text: str, language: str) -> str:
    return " ".join(map(stemmer(language), words(text))) if text else ""
