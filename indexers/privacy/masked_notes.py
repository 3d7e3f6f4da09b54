"""A note's masked copy, which is all that Claude and model providers read of it.

The copy is parsed from the masked file, because a credential that was first cut into chunks,
titles and descriptions could no longer be recognised. So a new field of `Note` needs no code here.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import convert, json, to_builtins
from msgspec.structs import replace

from indexers.base.errors import NotewatchError
from indexers.privacy.masking import MASK, mask_secrets, mask_value
from indexers.vault.note import Chunk, Note
from indexers.vault.parse import parse_note
from indexers.vault.text import decode

# It stands for the mask while the copy is parsed, since YAML and Markdown both read brackets.
_PLACEHOLDER = "notewatchmaskedcredential"
_FIELDS_WITHOUT_TEXT = ("digest", "kind", "placement", "dated", "committed", "problem")
_MAX_PROPERTY_VALUES = 100


def with_masked_copy(note: Note, data: bytes) -> Note:
    """`data` is the file that the note was parsed from. Most notes need no copy."""
    text = decode(data)
    masked = mask_secrets(text)
    copy = note if masked == text else _parse(note, masked)
    # YAML and markup can hide a credential from the rules, which then shows in the parsed note.
    properties = mask_value(copy.properties)
    if properties != copy.properties:
        values = list(dict.fromkeys(_changed_values(copy.properties, properties)))
        for value in values[:_MAX_PROPERTY_VALUES]:
            masked = masked.replace(value, MASK)
        copy = _mask_fields(_parse(note, masked))
    elif copy is not note or mask_secrets(note.description) != note.description:
        copy = _mask_fields(copy)
    return note if copy is note else replace(note, masked=copy)


def with_masked_chunks(note: Note) -> Note:
    """Masks a note whose text exists only as chunks: an attachment, or a note from format 1."""
    copy = _mask_fields(note)
    return note if copy == note else replace(note, masked=copy)


def masked_chunk(note: Note, chunk: Chunk) -> Chunk:
    """Returns the chunk of the masked copy that corresponds to one of the note's own."""
    if not note.masked:
        return chunk
    copies = note.masked.chunks
    if len(copies) == len(note.chunks):
        return copies[note.chunks.index(chunk)]
    # Masking has moved the cuts, but not the lines.
    before = max((copy.line for copy in copies if copy.line < chunk.line), default=0)
    nearby = [copy for copy in copies if copy.line >= before][:50] or copies
    words = set(chunk.text.split())
    return max(nearby, key=lambda copy: len(words.intersection(copy.text.split())))


def _parse(note: Note, masked: str) -> Note:
    """Parses the masked file. The result has no text from `note`, even if its header broke."""
    copy = Note(note.path, note.stamp, note.digest, note.stem, (Chunk(1, (), MASK, ""),))
    with suppress(NotewatchError):
        source = masked.replace(MASK, _PLACEHOLDER).encode()
        parsed = parse_note(note.path, note.stamp, source, note.placement)
        if isinstance(parsed, Note):
            data = json.encode(parsed).replace(_PLACEHOLDER.encode(), MASK.encode())
            copy = json.decode(data, type=Note)
    return replace(copy, **{name: getattr(note, name) for name in _FIELDS_WITHOUT_TEXT})


def _changed_values(before: Any, after: Any) -> Iterator[str]:
    if isinstance(before, dict):
        before, after = list(before.values()), list(after.values())
    if isinstance(before, list):
        for pair in zip(before, after, strict=False):
            yield from _changed_values(*pair)
    elif after == MASK and before != MASK:
        yield from (line for line in str(before).split("\n") if len(line) > 3)


def _mask_fields(note: Note) -> Note:
    """Masks every string in the note but its path, and the chunks as one text."""
    chunks, sections = tuple(_mask_chunks(note.chunks)), tuple(_mask_chunks(note.sections))
    fields = mask_value(to_builtins(replace(note, chunks=chunks, sections=sections)))
    return replace(convert(fields, Note), path=note.path)


def _mask_chunks(chunks: Sequence[Chunk]) -> Iterator[Chunk]:
    """Masks the chunks as one text, since a label may be in the heading or the chunk before."""
    headings = [
        f"# {' '.join(chunk.headings[-1].split())}\n"
        if chunk.headings and (not number or chunk.headings != chunks[number - 1].headings)
        else ""
        for number, chunk in enumerate(chunks)
    ]
    whole = "\n".join(heading + chunk.text for heading, chunk in zip(headings, chunks, strict=True))
    lines = iter(mask_secrets(whole).split("\n"))
    for heading, chunk in zip(headings, chunks, strict=True):
        if heading:
            next(lines)
        text = "\n".join(next(lines) for _ in chunk.text.split("\n"))
        # `targets` holds addresses split into words, in which masking cannot find a credential.
        yield chunk if text == chunk.text else replace(chunk, text=text, targets="")
