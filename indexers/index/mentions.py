"""The passages in which notes name a thing."""

import re
from collections.abc import Iterable, Iterator

from indexers.base.patterns import lazy_pattern
from indexers.graph.results import Mention
from indexers.graph.schema import normal_name, unaccented
from indexers.index.view import VaultView
from indexers.vault.note import Note
from indexers.vault.words import CJK

_QUOTE_CHARS = 240
_MAX_NAMES = 20
_CANDIDATES = 2000
_ACRONYM_CHARS = 3
_INSIDE_WORD = lazy_pattern(rf"[^\W{CJK}]{{2}}")  # in a script that has spaces between its words


class Names:
    """Matches any of an entity's names as whole words, whatever their case and accents."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = [name for name in dict.fromkeys(names) if normal_name(name)][:_MAX_NAMES]
        self._patterns = list(map(_pattern, self._names))

    def candidates(self, view: VaultView) -> list[Note]:
        """The notes that the keyword index finds the names in, the best first."""
        found: dict[str, Note] = {}
        for name in self._names:
            if re.search(r"\w", name):
                phrase = re.sub(r'["“”]', " ", name)
                hits = view.search(f'"{phrase}"', "keyword", _CANDIDATES).ranked
                found.update((hit.note.path, hit.note) for hit in hits)
        return list(found.values())

    def mention(self, note: Note, how: str, line: int = 0) -> Mention | None:
        """The first passage that has a name. Given a link's line, only that link's passage."""
        for start, text in _passages(note, line):
            plain = unaccented(text)
            for pattern in self._patterns:
                if match := next(filter(_is_whole, pattern.finditer(plain)), None):
                    return Mention(
                        note.path, how, line or start, _quote_around(text, match.start())
                    )
        return None


def _pattern(name: str) -> re.Pattern[str]:
    is_acronym = name.isupper() and len(name) <= _ACRONYM_CHARS  # IT is not "it"
    words = re.split(r"[\s_-]+", unaccented(name).strip())
    return re.compile(r"[\s_-]+".join(map(re.escape, words)), 0 if is_acronym else re.IGNORECASE)


def _is_whole(match: re.Match[str]) -> bool:
    return not any(at and _INSIDE_WORD.match(match.string, at - 1) for at in match.span())


def _passages(note: Note, line: int) -> Iterator[tuple[int, str]]:
    """Each line of text, with the number of the line at which its chunk starts."""
    chunks = [chunk for chunk in note.chunks if chunk.line <= line][-1:] if line else note.chunks
    for chunk in chunks:
        yield from ((chunk.line, text) for text in (*chunk.text.splitlines(), *chunk.headings))
    if line <= 1:
        yield from ((1, text) for text in note.chunks[0].context.splitlines())


def _quote_around(text: str, at: int) -> str:
    start = max(0, min(at - _QUOTE_CHARS // 3, len(text) - _QUOTE_CHARS))
    end = start + _QUOTE_CHARS
    return ("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else "")
