"""Reading a note's body into the blocks that a reader sees."""

import re
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from indexers.vault.inline import Piece, read_inline
from indexers.vault.note import Link
from indexers.vault.paths import fold

# Encoded data: one long run, or several full lines of base64.
_BLOB = re.compile(
    r"(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{200,}|(?:^[A-Za-z0-9+/=]{60,199}(?:\n|\Z)){3,}",
    re.MULTILINE,
)
_TABLE_RULE = re.compile(r"^[ |:]*-[ |:-]*$", re.MULTILINE)
_SPACES = re.compile(r"[ \t]{2,}")
_CODE_IN_HTML = re.compile(r"\s*<(script|style)\b", re.I)
_DRAWING_FENCES = ("json", "compressed-json")
_QUERY_FENCES = ("dataview", "dataviewjs", "tasks", "query", "base", "table-of-contents", "toc")
_DRAWING_BANNER = "Switch to EXCALIDRAW VIEW"

BlockKind = Literal["heading", "paragraph", "item", "code"]


class Block(Struct, frozen=True, gc=False):
    kind: BlockKind
    line: int
    text: str
    targets: tuple[str, ...] = ()  # the addresses of its links
    level: int = 0  # of a heading
    depth: int = 0  # how many list items hold it


@dataclass
class Body:
    blocks: list[Block] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    fields: list[tuple[str, str]] = field(default_factory=list)


def make_link(piece: Piece, line: int, field: str) -> Link:
    return Link(piece.value, line, piece.detail, piece.kind == "embed", field)


def read_body(text: str, first_line: int = 1, is_drawing: bool = False) -> Body:
    from indexers.vault.syntax.parser import block_tokens

    tokens = block_tokens(text)
    last_mark_line = text.count("\n", 0, max(0, text.rfind("%%"))) + first_line
    reader = _Reader(last_mark_line, is_drawing)
    for index, token in enumerate(tokens):
        if token.tag == "li":
            reader.depth += token.nesting
        if not token.content or not token.map:
            continue
        line = token.map[0] + first_line
        if token.type in ("fence", "code_block"):
            language = token.info.strip().lower()
            if not (is_drawing and language in _DRAWING_FENCES):
                is_query = language in _QUERY_FENCES
                reader.add_code(token.content, line + (token.type == "fence"), is_query)
        elif token.type == "html_block":
            if not _CODE_IN_HTML.match(token.content):
                reader.add("paragraph", token.content, line)
        elif tokens[index - 1].type == "heading_open":
            reader.add("heading", token.content, line, int(tokens[index - 1].tag[1]))
        elif not (is_drawing and _DRAWING_BANNER in token.content):
            in_list = index > 1 and tokens[index - 2].type == "list_item_open"
            reader.add("item" if in_list else "paragraph", token.content, line)
    return reader.body


class _Reader:
    """Follows comments from block to block. Their links and tags count, as in Obsidian."""

    def __init__(self, last_mark_line: int, is_drawing: bool) -> None:
        self.body = Body()
        self.depth = 0
        self._last_mark_line = last_mark_line
        self._is_drawing = is_drawing  # Excalidraw keeps a drawing's words inside a comment
        self._in_comment = False

    def add_code(self, code: str, line: int, is_query: bool) -> None:
        if not self._in_comment:
            # A reader sees a query's results. Its words count as little as a link's address.
            self._append(
                Block("code", line, "", (code,)) if is_query else Block("code", line, code)
            )
        elif code.count("%%") % 2:  # an indented closing mark reads as code
            self._in_comment = False

    def add(self, kind: BlockKind, source: str, first_line: int, level: int = 0) -> None:
        pieces = read_inline(source)
        text, targets = [], []
        line, field_name = first_line, ""
        marks_left = source.count("%%")
        for piece in pieces:
            match piece.kind:
                case "text":
                    breaks = piece.value.count("\n")
                    line += breaks
                    text.append("\n" * breaks if self._in_comment else piece.value)
                case "comment_mark" if not self._is_drawing:
                    marks_left -= 1
                    has_closing_mark = marks_left or line < self._last_mark_line
                    if self._in_comment or piece.detail or has_closing_mark:
                        self._in_comment = not self._in_comment
                    else:
                        text.append("%%")
                case "link" | "embed" | "url":
                    if piece.kind != "url":
                        self.body.links.append(make_link(piece, line, field_name))
                    if not self._in_comment:
                        targets.append(piece.value + (piece.detail and f"#{piece.detail}"))
                case "tag":
                    self.body.tags.append(piece.value)
                case "field":
                    field_name = fold(piece.value)
                    self.body.fields.append((field_name, piece.detail))
                case "field_end":
                    field_name = ""
        shown = "".join(text)
        if "  " in shown or "\t" in shown:
            shown = _SPACES.sub(" ", shown)
        if "|" in shown:
            shown = _TABLE_RULE.sub("", shown)
        self._append(Block(kind, first_line, shown, tuple(targets), level))

    def _append(self, block: Block) -> None:
        text = block.text
        if len(text) >= 180:
            text = _BLOB.sub(lambda blob: "\n" * blob[0].count("\n"), text)
        shown = text.lstrip()
        if shown or block.targets:
            line = block.line + text.count("\n", 0, len(text) - len(shown))
            self.body.blocks.append(
                Block(block.kind, line, shown.rstrip(), block.targets, block.level, self.depth)
            )
