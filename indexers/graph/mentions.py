"""The passages in which notes name a thing."""

import re
from collections.abc import Iterable, Iterator

from indexers.graph.answers import Mention
from indexers.graph.schema import normal_name, unaccented
from indexers.index import Index
from indexers.search.filters import Filters
from indexers.search.searching import find
from indexers.vault.language import CJK
from indexers.vault.note import Note

_QUOTE_CHARS = 240
_MAX_NAMES = 20
_CANDIDATES = 2000
_LETTER = rf"[^\W{CJK}]"  # of a script that has spaces between its words


class Names:
    """Matches any of a thing's names as whole words, whatever their case and accents."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = [name for name in dict.fromkeys(names) if normal_name(name)][:_MAX_NAMES]
        self._pattern = re.compile("|".join(map(_whole, self._names)) or "(?!)", re.IGNORECASE)

    def candidates(self, index: Index, hidden: list[str]) -> list[Note]:
        """The notes that the keyword index finds the names in, the best first."""
        found: dict[str, Note] = {}
        for name in self._names:
            if re.search(r"\w", name):
                phrase = re.sub(r'["“”]', " ", name)
                hits = find(index, f'"{phrase}"', "keyword", Filters(), _CANDIDATES, hidden).ranked
                found.update((hit.note.path, hit.note) for hit in hits)
        return list(found.values())

    def mention(self, note: Note, how: str, line: int = 0) -> Mention | None:
        """The first passage that has a name. Given a link's line, that link's passage."""
        lines = list(_lines(note, line))
        for number, text in lines:
            if match := self._pattern.search(unaccented(text)):
                return Mention(note.path, how, line or number, _around(text, match.start()))
        if line and lines:  # the link has another label
            _, text = min(lines, key=lambda each: abs(each[0] - line))
            return Mention(note.path, how, line, _around(text, 0))
        return None


def _whole(name: str) -> str:
    words = re.split(r"[\s_-]+", unaccented(name).strip())
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, name[0]) else ""
    after = rf"(?!{_LETTER})" if re.match(_LETTER, name[-1]) else ""
    return before + r"[\s_-]+".join(map(re.escape, words)) + after


def _lines(note: Note, near: int) -> Iterator[tuple[int, str]]:
    """Markup is gone from a chunk's text, so the numbers within one are estimates."""
    chunks = note.chunks
    if near:
        chunks = tuple(chunk for chunk in chunks if chunk.line <= near)[-1:]
    for chunk in chunks:
        yield from ((chunk.line + n, text) for n, text in enumerate(chunk.text.split("\n")) if text)
    if not near:
        yield from ((chunk.line, text) for chunk in chunks for text in chunk.headings)
    if near <= 1:
        yield from ((1, text) for text in note.chunks[0].context.splitlines())


def _around(text: str, at: int) -> str:
    start = max(0, min(at - _QUOTE_CHARS // 3, len(text) - _QUOTE_CHARS))
    end = start + _QUOTE_CHARS
    return "…" * bool(start) + text[start:end].strip() + "…" * (end < len(text))
