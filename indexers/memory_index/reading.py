"""`MEMORY.md` and its pages as they may be read now.

A block on disk may be older than a privacy rule, or come from another machine. So it is never
passed on: it is rendered again from Claude's view.
"""

from pathlib import Path

from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.index.view import VaultView
from indexers.memory_index import block
from indexers.memory_index.writer import MemoryWriter
from indexers.privacy.audience import Audience
from indexers.privacy.file_text import FileText
from indexers.vault.note import Note, Stamp
from indexers.vault.parse import parse_note
from indexers.vault.scan import MEMORY_FILE
from indexers.vault.text import decode, read_bytes


def read_memory_index(view: VaultView, folder: str, path: str) -> FileText | None:
    """Returns None if `path` is neither `MEMORY.md` nor one of its pages, which are in `folder`."""
    file = view.root / MEMORY_FILE
    if not (path == MEMORY_FILE or path.startswith(f"{folder}/")) or not file.is_file():
        return None
    is_open = view.allows(path) and not view.exclusion_reason(path)
    if not (is_open and (parts := _parts(file))):
        if path != MEMORY_FILE:
            return None  # it may be a held-back note, which is simply missing
        raise NotewatchError(
            f"{MEMORY_FILE} is held back, is a link or is damaged, so it is not shown. "
            "Use `list` or `search` to find notes."
        )
    before, listed, after = parts
    lines: dict[str, list[str]] = {MEMORY_FILE: []}
    if listed:
        rendering = MemoryWriter(view.narrowed(Audience.CLAUDE), folder).rendering(b"".join(parts))
        lines = {page.path: page.lines for page in rendering.pages}
        # The comments hold hashes of the restricted folders' names.
        lines[MEMORY_FILE] = [line for line in rendering.lines if not line.startswith("<!--")]
    if path not in lines:
        return None
    text = "\n".join(lines[path])
    if path == MEMORY_FILE:
        text = decode(before) + text + decode(after)
    return FileText(text, digest(text.encode()), view.mask)


def _parts(file: Path) -> tuple[bytes, bytes, bytes] | None:
    """The block and the text around it. None if the file is private, a link or damaged."""
    if file.is_symlink():
        return None
    try:
        before, listed, after = block.partition(read_bytes(file))
    except NotewatchError:
        return None
    parsed = parse_note(MEMORY_FILE, Stamp(0, 0, 0, False), before + after)
    return (before, listed, after) if isinstance(parsed, Note) else None
