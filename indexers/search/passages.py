"""What of a note is worth showing for a query."""

import re
from collections.abc import Sequence
from functools import lru_cache

from indexers.search.query import Query
from indexers.search.terms import terms
from indexers.vault.note import Chunk, Kind, Note
from indexers.vault.words import split_words

_MAX_BARE_CHARS = 400
_MAX_PROPERTIES = 4
_MAX_FRAGMENT_WORDS = 3
_MAX_CHUNKS_READ = 30
_SHORT_FIELD = re.compile(r"^[- ]*\w[\w -]{0,20}:(?: +\S+){0,4} *$", re.MULTILINE)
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


def shown_chunk(note: Note, best: Sequence[Chunk], query: Query | None) -> Chunk:
    """The first of a note's best chunks, unless it is a fragment that the query does not ask for.

    Each chunk is scored with its title and headings, so when those match, the shortest chunk wins.
    A fragment is asked for if it, or its heading, has a word of the query that the prose lacks.
    """
    chunk = best[0]
    if note.has_entries or not chunk.text or not _is_fragment(note, chunk):
        return chunk
    wanted = query.terms() if query else set()

    def in_text(chunk: Chunk) -> set[str]:
        return wanted & _terms(chunk.text, note)

    def in_labels(chunk: Chunk) -> set[str]:
        return wanted & _terms(" ".join((note.title, *chunk.headings, chunk.context)), note)

    first = enumerate(note.chunks[:_MAX_CHUNKS_READ])
    others = (*best[1:], *(other for number, other in first if has_content(note, number)))
    whole = (other for other in others if not _is_fragment(note, other))
    labels, words = in_labels(chunk), in_text(chunk)
    alike = (other for other in whole if labels <= in_labels(other))
    prose = max(alike, key=lambda other: len(in_text(other)), default=chunk)
    return prose if words <= in_text(prose) | in_labels(prose) else chunk


def _is_fragment(note: Note, chunk: Chunk) -> bool:
    """Whether it is only a few words, short fields or a decision's status: "Date: 2019-06-24"."""
    if len(chunk.text) > _MAX_BARE_CHARS:
        return False
    if note.kind is Kind.DECISION and chunk.headings[-1:] == ("Status",):
        return True
    rest = _SHORT_FIELD.sub("", chunk.text)
    return rest.count(" ") < 10 and len(split_words(rest)) <= _MAX_FRAGMENT_WORDS


def fragment_line(note: Note, fragment: Chunk, query: Query | None) -> str:
    """A line for a fragment that was passed over but may answer by meaning: "Allergy: Peanuts"."""
    is_known = fragment.text.lower() == note.status or note.date in fragment.text
    if is_known or not query:
        return ""
    title, own = _terms(note.title, note), _terms(fragment.text, note)
    if query.terms() <= title or (own and own <= title):
        return ""
    labels = [heading for heading in fragment.headings[-1:] if heading != note.title]
    return ": ".join((*labels, fragment.text)) + "\n"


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
