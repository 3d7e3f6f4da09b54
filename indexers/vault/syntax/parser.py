"""The markdown-it parser, set up for Obsidian."""

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.ruler import Ruler
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from indexers.base.errors import NotewatchError
from indexers.vault.syntax import SYNTAX
from indexers.vault.syntax.brackets import plain_bracket
from indexers.vault.syntax.comments import comment_mark
from indexers.vault.syntax.dispatch import ANY, block_dispatcher, inline_dispatcher
from indexers.vault.syntax.fields import inline_field
from indexers.vault.syntax.html import html_block, html_inline
from indexers.vault.syntax.markdown_links import simple_link
from indexers.vault.syntax.markers import marker
from indexers.vault.syntax.math import math_block, math_inline
from indexers.vault.syntax.outlines import code_or_outline
from indexers.vault.syntax.reference_links import expand_reference_links
from indexers.vault.syntax.tags import tag
from indexers.vault.syntax.underlined_headings import underlined_heading
from indexers.vault.syntax.wikilinks import wikilink

MAX_TOKENS = 500_000  # of a note's blocks, or within one block; each takes about 400 bytes
MAX_LINES = 1_000_000


class _Bounded(list[Token]):
    def append(self, token: Token) -> None:
        if len(self) >= MAX_TOKENS:
            raise NotewatchError(f"More than {MAX_TOKENS:,} pieces of markup. Split or exclude it.")
        super().append(token)


def _token_list(source: str) -> list[Token]:
    return _Bounded() if len(source) > MAX_TOKENS // 10 else []  # counting costs time


def block_tokens(text: str) -> list[Token]:
    if text.count("\n") > MAX_LINES:
        raise NotewatchError(f"More than {MAX_LINES:,} lines. Split or exclude it.")
    tokens = _token_list(text)
    PARSER.block.parse(text, PARSER, {}, tokens)
    if "]:" in text:
        expand_reference_links(tokens)
    return tokens


def inline_tokens(source: str) -> list[Token]:
    return PARSER.inline.parse(source, PARSER, {}, _token_list(source))


def _text(state: StateInline, silent: bool) -> bool:
    match = SYNTAX.search(state.src, state.pos, state.posMax)
    end = match.start() if match else state.posMax
    if end == state.pos:
        return False
    if not silent:
        state.append_pending(state.src[state.pos : end])
    state.pos = end
    return True


class _Parser(MarkdownIt):
    """Nothing is rendered as HTML, so addresses are kept as written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


# Each rule, in the order of trying, with the characters at which it can start.
# Tables stay paragraphs: the table rule drops the cells that a ragged row has too many.
# The rule for link definitions would take footnotes too: see `reference_links`.
_ENDS_LIST: dict[RuleFuncBlockType, str] = {
    rules_block.fence: "`~",
    rules_block.blockquote: ">",
    rules_block.hr: "*-_",
}
_ENDS_PARAGRAPH: dict[RuleFuncBlockType, str] = {
    **_ENDS_LIST,
    rules_block.list_block: "*-+0123456789",
    html_block: "<",
    rules_block.heading: "#",
}
_BLOCK_RULES: dict[RuleFuncBlockType, str] = {
    **_ENDS_PARAGRAPH,
    math_block: "$",
    underlined_heading: ANY,
    rules_block.paragraph: ANY,
}
_INLINE_RULES: dict[RuleFuncInlineType, str] = {
    comment_mark: "%",
    wikilink: "![",
    simple_link: "![",
    marker: "[^=",
    tag: "#",
    inline_field: ":",
    plain_bracket: "![",
    rules_inline.escape: "\\",
    rules_inline.backtick: "`",
    rules_inline.strikethrough.tokenize: "~",
    rules_inline.emphasis.tokenize: "*_",
    rules_inline.link: "[",
    rules_inline.image: "!",
    html_inline: "<",
    rules_inline.autolink: "<",
    rules_inline.entity: "&",
    math_inline: "$",
    _text: ANY,
}


def _build() -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": 100}).enable("strikethrough")
    blocks = parser.block.ruler = Ruler()
    blocks.push("code", code_or_outline)  # markdown-it looks for this name
    blocks.push("block", block_dispatcher(_BLOCK_RULES))
    # These two serve only as what may interrupt a block, since a paragraph matches any line.
    blocks.push("ends_list", block_dispatcher(_ENDS_LIST), {"alt": ["list"]})
    blocks.push(
        "ends_text", block_dispatcher(_ENDS_PARAGRAPH), {"alt": ["paragraph", "blockquote"]}
    )
    parser.inline.ruler = Ruler()
    parser.inline.ruler.push("inline", inline_dispatcher(_INLINE_RULES))
    return parser


PARSER = _build()
