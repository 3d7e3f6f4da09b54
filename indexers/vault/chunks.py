"""Cutting a note into passages along its headings and paragraphs."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote
from zlib import crc32

from indexers.vault.body import Block
from indexers.vault.mentions import Mentions
from indexers.vault.note import Chunk, Note
from indexers.vault.words import split_words

# About 220 tokens of English, inside the 256 of the default model. The embedder reads denser
# text in several windows, so that chunks need not depend on the model.
CHUNK_BYTES = 1000
MAX_HEADING_CHARS = 200

_MANY_PARTS = 20_000
_LABEL_CHARS = 60
_EMPTY_ENTRY = re.compile(r"[-\s]*(?:\[.\])?")
_BREAKS = [re.compile(p) for p in (r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<= )")]
_URL = re.compile(r"\b(?:https?://|www\.)\S+")


def make_chunks(blocks: list[Block]) -> list[Chunk]:
    chunks = []
    for headings, line, section in _sections(blocks):
        for number, group in enumerate(_groups(section)):
            start = group[0].line if number or not line else line
            chunks.append(Chunk(start, headings, _join(group), _target_words(group)))
    return chunks


def make_entry_chunks(blocks: list[Block], mentions: Mentions) -> list[Chunk]:
    """For a daily or meeting note, in which each top-level bullet is a subject of its own."""
    chunks = []
    headings = {block.line: block for block in blocks if block.kind == "heading"}
    for trail, line, section in _sections(blocks):
        # The title of a meeting names the project of all of it.
        section_mentions = (*(mentions.of_heading(headings[line]) if line else ()), *trail[-2::-1])
        label: Block | None = None
        runs = [run for run in _entry_runs(section) if not _is_empty(run)]
        if not runs:
            continue
        for run, following in zip(runs, [*runs[1:], None], strict=True):
            is_entry = run[0].depth > 0
            if not is_entry:
                label = run.pop() if following and _is_label(run[-1]) else None
            entry_trail = (*trail, label.text) if label and is_entry else trail
            label_mentions = mentions.of_heading(label) if label and is_entry else ()
            names = (*(mentions.of(run) if is_entry else ()), *label_mentions, *section_mentions)
            for group in _groups(run):
                text, targets = _join(group), _target_words(group)
                chunks.append(Chunk(group[0].line, entry_trail, text, targets, "", is_entry, names))
    return chunks


def _entry_runs(section: list[Block]) -> list[list[Block]]:
    """Each top-level bullet with all that is below it, and each paragraph that stands alone."""
    runs: list[list[Block]] = []
    for block in section:
        is_bullet = block.kind == "item" and block.depth == 1
        is_other_kind = not runs or bool(block.depth) != bool(runs[-1][0].depth)
        if is_other_kind or is_bullet or _starts_subject(runs[-1][-1], block):
            runs.append([])
        runs[-1].append(block)
    return runs


def _starts_subject(before: Block, block: Block) -> bool:
    """A short line, or one that ends in a colon, belongs with the paragraph after it."""
    is_finished = len(before.text) > _LABEL_CHARS and not before.text.endswith(":")
    return block.kind == "paragraph" and not block.depth and is_finished


def _is_empty(run: list[Block]) -> bool:
    """Whether it is a template's `- [ ]` that was never filled in."""
    return len(run) == 1 and not run[0].targets and bool(_EMPTY_ENTRY.fullmatch(run[0].text))


def _is_label(block: Block) -> bool:
    """A line such as `Actions:` above a list serves as its heading."""
    text = block.text
    is_short = len(text) <= _LABEL_CHARS and "\n" not in text and not block.targets
    return block.kind == "paragraph" and is_short and not text.endswith((".", "!", "?", "。"))


def embedded_text(note: Note, chunk: Chunk) -> str:
    """Returns the embedding model's input. It has no folder, so a moved note keeps its vectors."""
    trail = " > ".join(dict.fromkeys((note.title, *chunk.headings)))
    text = "\n".join(filter(None, (trail, chunk.context, chunk.text)))
    return _URL.sub("", text) if "//" in text or "www." in text else text


def _sections(blocks: list[Block]) -> Iterator[tuple[tuple[str, ...], int, list[Block]]]:
    """Yields each section's heading trail, line and blocks.

    A heading with only subheadings below it appears in their trails, and gets no section.
    """
    trail: list[Block] = []
    section: list[Block] = []
    for block in [*blocks, Block("heading", 0, "")]:
        if block.kind != "heading":
            section.append(block)
            continue
        if trail and ((not section and block.level <= trail[-1].level) or _has_own_text(trail[-1])):
            section.insert(0, trail[-1])
        if section:
            headings = tuple(heading.text[:MAX_HEADING_CHARS] for heading in trail if heading.text)
            yield headings, trail[-1].line if trail else 0, section
        trail = [*(heading for heading in trail if heading.level < block.level), block]
        section = []


def _has_own_text(heading: Block) -> bool:
    """Whether a heading is too long for the trail, or has links. A paragraph above `---` is one."""
    return len(heading.text) > MAX_HEADING_CHARS or bool(heading.targets)


def _groups(blocks: list[Block]) -> Iterable[list[Block]]:
    """The blocks, cut and joined so that each group fits in a chunk."""
    parts = [part for block in blocks for part in _split_long_block(block)]
    return _pack(parts) if parts else ()


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def _split_long_block(block: Block, level: int = 0) -> Iterator[Block]:
    """Cut a long block at lines, else sentences, else words, else anywhere."""
    if _size(block.text) <= CHUNK_BYTES:
        yield block
        return
    if level < len(_BREAKS):
        texts = _BREAKS[level].split(block.text)
    else:
        step = CHUNK_BYTES // 4
        texts = [block.text[i : i + step] for i in range(0, len(block.text), step)]
    if level and len(texts) > _MANY_PARTS:  # a line of megabytes: spare the memory of its words
        texts = ["".join(texts[i : i + 16]) for i in range(0, len(texts), 16)]
    line, targets = block.line, block.targets
    for number, text in enumerate(filter(None, texts)):
        # Level -1 marks a part that continues the one before it.
        continues = -1 if number else block.level
        yield from _split_long_block(Block(block.kind, line, text, targets, continues), level + 1)
        line, targets = line + text.count("\n"), ()


def _pack(parts: list[Block]) -> Iterator[list[Block]]:
    """Halve until each group fits.

    The cut is chosen by the words that follow it, not by a running length, so that an edit
    seldom moves the boundaries of other chunks. Whole paragraphs are preferred.
    """
    ends = [0]
    for part in parts:
        ends.append(ends[-1] + _size(part.text) + 1)
    ranks = [(part.level < 0, crc32(part.text[:24].encode())) for part in parts]
    spans = [(0, len(parts))]
    while spans:
        start, stop = spans.pop()
        size = ends[stop] - ends[start]
        if size <= CHUNK_BYTES or stop - start == 1:
            yield parts[start:stop]
            continue
        low, high = ends[start] + size / 4, ends[stop] - size / 4
        cuts = range(start + 1, stop)
        cut = min([i for i in cuts if low <= ends[i] <= high] or cuts, key=ranks.__getitem__)
        spans += [(cut, stop), (start, cut)]


def _join(group: list[Block]) -> str:
    return "".join(
        part.text if part.level < 0 else ("\n- " if part.kind == "item" else "\n") + part.text
        for part in group
        if part.text
    ).strip()


def _target_words(group: list[Block]) -> str:
    targets = " ".join(target for part in group for target in part.targets)
    return target_words(targets)


def target_words(addresses: str) -> str:
    words = split_words(unquote(addresses.replace("%20", " ")))
    return " ".join(dict.fromkeys(word for word in words if 2 <= len(word) <= 40))
