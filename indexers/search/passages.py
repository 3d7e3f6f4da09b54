"""What of a note is worth showing for a query."""

import re
from functools import lru_cache

from indexers.search.query import Query
from indexers.search.terms import terms
from indexers.vault.note import Chunk, Note
from indexers.vault.words import split_words

_MAX_BARE_CHARS = 400
_MAX_PROPERTIES = 4
_TAGS_AND_FIELDS = re.compile(r"^[\w ]{1,20}:\s*(?=#)|(?<!\S)#\S+|<%.*?%>", re.MULTILINE)
_FIELD_LINE = re.compile(r"^[- ]*\w[\w /-]{0,60}:: .*", re.MULTILINE)


def has_content(note: Note, number: int) -> bool:
    """False for a chunk of only tags, and for the fields and links that head a note."""
    chunk = note.chunks[number]
    text = chunk.text
    if not text or len(text) > _MAX_BARE_CHARS or (number and "#" not in text):
        return bool(text)
    if number or len(note.chunks) == 1:
        return bool(split_words(_TAGS_AND_FIELDS.sub("", text)))
    return _opening_has_content(chunk)


@lru_cache(maxsize=256)  # a search asks twice for each result
def _opening_has_content(chunk: Chunk) -> bool:
    text = chunk.text
    own = split_words(_TAGS_AND_FIELDS.sub("", _FIELD_LINE.sub("", text) if "::" in text else text))
    is_navigation = len(chunk.headings) < 2 and not chunk.is_entry and "\n- " not in text
    return bool(set(own) - set(chunk.targets.split()) if is_navigation else own)


def shown_text(note: Note, chunk: Chunk, query: Query | None) -> str:
    """The passage, below the properties that have words of the query which it lacks."""
    first = note.chunks[0]
    if not chunk.text:
        return chunk.context
    lines = first.context
    if chunk != first and not has_content(note, 0):
        lines += f"\n{first.text}"
    if not (query and lines):
        return chunk.text
    wanted = query.terms() & _terms(lines, note)
    if wanted:
        wanted -= _terms(note.title, note)
    if not wanted:
        return chunk.text
    missing = wanted - _terms(" ".join((*chunk.headings, chunk.text)), note)

    def answers(line: str) -> bool:
        key, _, value = line.partition(": ")
        is_asked = wanted & _terms(key, note) or missing & _terms(value, note)
        return bool(is_asked) and (value or key) not in chunk.text

    answering = list(filter(answers, lines.split("\n")))
    return "\n".join((*answering[:_MAX_PROPERTIES], chunk.text))


def _terms(text: str, note: Note) -> set[str]:
    return set(terms(text, note.language).split())
