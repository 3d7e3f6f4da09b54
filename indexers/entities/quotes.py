"""Checks a model's quotes against a text, ignoring case, accents and punctuation."""

from functools import cached_property, lru_cache

from indexers.graph.schema import normal_name
from indexers.vault.words import WORD_OR_LETTER

_STEM = 5
FILLER = frozenset(["a", "an", "the", "of", "to", "in", "on", "for", "is", "are", "it", "s", "we"])


def words(text: str) -> list[str]:
    if text.isascii():
        return WORD_OR_LETTER.findall(text.lower())
    return [w.lower() if w.isascii() else normal_name(w) for w in WORD_OR_LETTER.findall(text)]


@lru_cache(maxsize=512)  # each quote of an answer is looked for in each passage of its batch
def _spaced(phrase: str) -> str:
    return f" {' '.join(words(phrase))} "


class Evidence:
    def __init__(self, text: str) -> None:
        self._text, self._list = text, words(text)
        self._joined = f" {' '.join(self._list)} "

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return [match.span() for match in WORD_OR_LETTER.finditer(self._text)]

    @cached_property
    def _words(self) -> set[str]:
        return set(self._list)

    @cached_property
    def _stems(self) -> set[str]:
        return {word[:length] for word in self._words for length in range(3, _STEM + 1)}

    def has(self, phrase: str) -> bool:
        """Whether the text has the phrase word for word."""
        return not (wanted := _spaced(phrase)).isspace() and wanted in self._joined

    def find(self, phrase: str) -> str:
        """Returns the phrase as the text spells it, or nothing if the text lacks it."""
        if not self.has(phrase):
            return ""
        wanted = _spaced(phrase)
        first = self._joined.count(" ", 0, self._joined.find(wanted))
        start, end = self._spans[first][0], self._spans[first + wanted.count(" ") - 2][1]
        return " ".join(self._text[start:end].split())

    def share_of(self, phrase: str) -> float:
        """Returns the share of the phrase's words that the text has in some inflection."""
        wanted = [word for word in words(phrase) if word not in FILLER]
        return sum(map(self._has_inflection, wanted)) / len(wanted) if wanted else 0

    def lacks_names(self, phrase: str) -> bool:
        """Whether the phrase has a capitalised word or a number that the text lacks."""
        marked = (
            w for w in WORD_OR_LETTER.findall(phrase) if w != w.lower() or any(map(str.isdigit, w))
        )
        return any(w not in self._words and w not in FILLER for w in map(normal_name, marked))

    def _has_inflection(self, word: str) -> bool:
        shorter = (word[:length] for length in range(3, min(len(word), _STEM)))
        return (
            word in self._words
            or word[:_STEM] in self._stems
            or not self._words.isdisjoint(shorter)
        )
