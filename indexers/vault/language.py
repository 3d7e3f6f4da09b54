"""Detecting a text's language by its commonest words."""

from collections import Counter
from functools import lru_cache
from itertools import chain

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from indexers.base.patterns import lazy_pattern
from indexers.vault.words import CJK

# tantivy's lists keep most of the filler in a spoken question. These two add to them.
_ENGLISH = frozenset(
    """a about after again all also am an and any are aren as at be because been before being
    between both but by can could couldn d did didn do does doesn doing don during each for from
    had has hasn have haven having he her here hers him his how i if in into is isn it its
    itself just know ll m me might more most much must my myself no nor not now of on once only
    or other our ours out own please re s same she should shouldn so some such t tell than that
    the their theirs them then there these they this those through to too until us ve very was
    wasn we were weren what when where which while who whom whose why will with won would wouldn
    you your yours""".split()  # noqa: SIM905
)
_PORTUGUESE = frozenset(
    """agora aí ainda algum alguma algumas alguns ali aqui assim ate bem cada coisa consegue consigo
    dá dessa desse desta deste disso é então fica ficar ficou ja jeito lá nao nessa nesse nesta
    neste nisso onde outra outras outro outros pode podem porque posso pra pras pros quais quanta
    quantas quanto quantos queria quero são ser sobre tá tambem tão ter toda todas todos tudo vai
    voce vou""".split()  # noqa: SIM905
)
_OWN_LISTS = {"english": _ENGLISH, "portuguese": _PORTUGUESE}
_STOP_FILTERS = {
    language: TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(language)).build()
    for language in (
        *("portuguese", "spanish", "french", "german", "italian", "dutch"),
        *("swedish", "danish", "norwegian", "finnish", "hungarian", "russian"),
    )
}
LANGUAGES = ("english", *_STOP_FILTERS, "cjk", "other")

_WORD = lazy_pattern(r"(?<![\w./-])[^\W\d_]+(?![\w/-])")
_CJK_CHARACTER = lazy_pattern(f"[{CJK}]")
_NOT_LATIN = lazy_pattern(r"[^\W\d_a-z\u00c0-\u024f\u1e00-\u1eff]")


@lru_cache(maxsize=20_000)
def stop_languages(word: str) -> tuple[str, ...]:
    """The languages in which this lower-case word says nothing about a subject."""
    own = (name for name, listed in _OWN_LISTS.items() if word in listed)
    others = (name for name, stop in _STOP_FILTERS.items() if not stop.analyze(word))
    return tuple(dict.fromkeys((*own, *others)))


def is_mostly_latin(text: str) -> bool:
    """A letter of Chinese says as much as several of English, so each other letter counts twice."""
    if text.isascii():
        return True
    other = len(_NOT_LATIN.findall(text.lower()))
    return 3 * other <= sum(map(str.isalpha, text))


def detect_language(text: str) -> str:
    """One of `LANGUAGES`, or empty if the text is too short to say."""
    text = text.lower()
    words = _WORD.findall(text)
    if not text.isascii() and len(_CJK_CHARACTER.findall(text)) > len(words) / 2:
        return "cjk"
    # Words count once, so that a name that is repeated is not mistaken for grammar.
    short = {word for word in words if len(word) < 7}
    votes = Counter(chain.from_iterable(map(stop_languages, short)))
    best = max(LANGUAGES, key=votes.__getitem__)
    if votes[best] >= 2 and (best == "english" or votes[best] >= votes["english"] + 2):
        return best
    if not text.isascii() and len(_NOT_LATIN.findall(text)) > 2 * len(words):
        return "other"
    return ""
