"""Which part of a note is its answer, and how it is written out."""

from collections.abc import Sequence
from itertools import takewhile

from daemon.features.recall.context import quoted, size, source
from indexers.vault.kinds import DECISION_HEADINGS
from indexers.vault.names import name_key, name_keys, name_words
from indexers.vault.note import REJECTED, Chunk, Note
from indexers.vault.properties import lookup, texts

WHOLE_CHARS = 1600  # a note up to this long is given whole
_EXCERPT_CHARS = 1900
_GAP = "\n[…]"
# A heading with one of these words is above a fix, a decision or steps.
_ANSWER_WORDS = DECISION_HEADINGS | name_keys(
    "fix fixes fixed solution resolution workaround remedy outcome verdict conclusion decided "
    "rule rules steps procedure lessons solução correção resolução passos regra regras conclusão "
    "solución pasos lösung schritte"
)
_CAUSE_WORDS = name_keys("cause causa ursache")
_BOOKKEEPING = name_keys("name type project tags created date status metadata when paths")


def answer_chunks(note: Note, matched: Sequence[Chunk]) -> list[Chunk]:
    """A short note whole, a daily note's one entry, or the best passage with the note's answer."""
    if note.has_entries:
        return list(matched[:1] or note.chunks[:1])
    body = body_chunks(note)
    if sum(len(chunk.text) for chunk in body) <= WHOLE_CHARS:
        return body or list(matched[:1])
    matched = [chunk for chunk in matched if chunk in body and not _is_status(chunk)]
    nearby = [c for c in body if not matched or c.line > matched[0].line]
    rest_of_section = takewhile(
        lambda c: bool(matched) and c.headings == matched[0].headings, nearby
    )
    wanted = [
        *matched[:1],
        *sections(nearby, _ANSWER_WORDS),
        *rest_of_section,
        *sections(body, _ANSWER_WORDS),
        *sections(body, _CAUSE_WORDS),
        *matched[1:],
        *nearby[:1],
    ]
    chosen: list[Chunk] = []
    for chunk in dict.fromkeys(wanted):
        if len(chosen) < 2 or sum(len(c.text) for c in (*chosen, chunk)) <= _EXCERPT_CHARS:
            chosen.append(chunk)
    return sorted(chosen, key=note.chunks.index)


def _is_status(chunk: Chunk) -> bool:
    return bool(chunk.headings) and name_key(chunk.headings[-1]) == "status"


def body_chunks(note: Note) -> list[Chunk]:
    """Without the chunks that long properties make, or that only repeat the date or status."""
    body = [
        c for c in note.chunks if c.text and not (len(note.chunks) > 1 and is_properties(note, c))
    ]
    known = {name_key(note.status), name_key(note.date)}
    news = [c for c in body if len(c.text) > 30 or name_key(c.text.split(":")[-1]) not in known]
    return news or body


def is_properties(note: Note, chunk: Chunk) -> bool:
    """Whether it is the chunk that long properties make."""
    return chunk.line == 1 and bool(note.properties) and not note.chunks[0].context


def sections(chunks: Sequence[Chunk], names: frozenset[str] = _ANSWER_WORDS) -> list[Chunk]:
    def is_named(chunk: Chunk) -> bool:
        heading = name_words(chunk.headings[-1]) if chunk.headings else []
        return len(heading) <= 5 and not names.isdisjoint(heading)

    return list(filter(is_named, chunks))


def excerpt(note: Note, chunks: Sequence[Chunk], limit: int, remark: str = "") -> str:
    """Under a heading that gives the note's path, date and status."""
    where = source(note, chunks[0].line)
    head = (
        f"\n## {where}" if note.title == note.stem else f"\n## {quoted(note.title, 160)} ({where})"
    )
    remarks = [quoted(line, 400) for line in (remark, *conditions(note)) if line]
    start = "\n".join((head, *remarks, ""))
    text, room = chunk_text(note, chunks), max(200, limit - len(start))
    is_last = note.has_entries or chunks[-1] == note.chunks[-1] or chunks == body_chunks(note)
    if size(text) > room - len(_GAP):  # at the end of a line, unless that loses half
        text, is_last = quoted(text, room - len(_GAP)), False
        text = max(text.rpartition("\n")[0], text[: len(text) // 2], key=len)
    return start + quoted(text if is_last else text + _GAP, room)


def conditions(note: Note) -> list[str]:
    """What a reader must know before acting on the note."""
    found = ["This proposal was rejected."] if note.status == REJECTED else []
    for key, form in (("when", "Applies when: {}."), ("paths", "Applies to: {}")):
        if values := ", ".join(texts(lookup(note.properties, key))):
            found.append(form.format(values.rstrip(".")))
    return found


def chunk_text(note: Note, chunks: Sequence[Chunk]) -> str:
    """Each heading stands once, and `[…]` marks what is skipped."""
    lines: list[str] = []
    shown, last = {name_key(note.title), name_key(note.stem)}, None
    for chunk in chunks:
        number = note.chunks.index(chunk)
        if last is not None and number > last + 1:
            lines.append("[…]")
        if new := [heading for heading in chunk.headings if name_key(heading) not in shown]:
            lines.append(f"### {' > '.join(new)}")
        shown.update(map(name_key, new))
        lines.append(chunk.text)
        last = number
    text = "\n".join(lines).strip().replace("|\n\n|", "|\n|")
    if len(text) >= 60:
        return text
    # Properties are given only where they are most of what a note says.
    properties = (line.partition(": ") for line in note.chunks[0].context.splitlines())
    news = [
        f"{value.rstrip('.')}." if key == "description" else f"{key}: {value}"
        for key, _, value in properties
        if key not in _BOOKKEEPING and value not in text
    ]
    return "\n".join((*news, text)).strip()
