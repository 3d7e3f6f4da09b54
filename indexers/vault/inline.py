"""Reading one block's inline markup into text, links, tags and fields."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

from msgspec import Struct

from indexers.vault.syntax import SYNTAX

if TYPE_CHECKING:
    from markdown_it.token import Token

_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\s)|//|www\.")
_SIZE = re.compile(r"(^|\|)\s*\d+(x\d+)?$")
_QUERY_STRING = re.compile(r"(\.[A-Za-z0-9]{1,8})\?(?!.*\.md$).*")  # as in `a.png?raw=true`
_BREAKING_TAG = re.compile(r"</?(br|p|div|li|t[dhr]|h\d|summary)\b", re.I)
_STRIKING_TAG = re.compile(r"</?(s|del|strike)[\s>]", re.I)
_STRUCK_OUT = "~~"  # this mark stays in the text, since it takes back what the words say
_HTML_ADDRESS = re.compile(r"""\s(href|src)=["']([^"']+)""")

Kind = Literal["text", "link", "embed", "url", "tag", "field", "field_end", "comment_mark"]


class Piece(Struct, frozen=True, gc=False):
    kind: Kind
    value: str = ""
    # A link's heading or block; a field's value; for a comment mark, "line" if it starts one.
    detail: str = ""


def read_inline(source: str) -> tuple[Piece, ...]:
    if not SYNTAX.search(source):
        return (Piece("text", source),)
    return _parse_cached(source) if len(source) < 300 else _parse(source)


def _parse(source: str) -> tuple[Piece, ...]:
    from indexers.vault.syntax.parser import inline_tokens

    return tuple(_pieces(inline_tokens(source)))


_parse_cached = lru_cache(maxsize=512)(_parse)  # notes made from templates repeat many lines


def _pieces(tokens: list["Token"]) -> Iterator[Piece]:
    for token in tokens:
        match token.type:
            case "text" | "text_special" | "code_inline":
                yield Piece("text", token.content)
            case "hardbreak":
                yield Piece("text", "\n")
            case "s_open" | "s_close":
                yield Piece("text", _STRUCK_OUT)
            case "comment_mark":
                yield Piece("comment_mark", detail="line" if token.block else "")
            case "wikilink":
                yield _wikilink(token.info, embed=bool(token.markup))
                yield Piece("text", _wikilink_label(token))
            case "simple_link":
                yield from _markdown_link(token.info, token.content, embed=bool(token.markup))
            case "image":
                yield from _markdown_link(str(token.attrs["src"]), token.content, embed=True)
            case "link_open":
                yield from _markdown_link(str(token.attrs["href"]), "", embed=False)
            case "tag":
                yield Piece("tag", token.content)
                yield Piece("text", "#" + token.content)
            case "field_open":
                yield Piece("text", "::")
                yield Piece("field", token.info, token.content)
            case "field_close":
                yield Piece("field_end")
            case "html_inline":
                yield from _html(token.content)


def _wikilink(address: str, embed: bool) -> Piece:
    target, _, subpath = address.partition("#")
    return Piece("embed" if embed else "link", target.strip(), subpath.strip())


def _wikilink_label(token: "Token") -> str:
    if token.markup:  # a reader sees what is embedded, never its name
        return _SIZE.sub("", token.content)
    return token.content or token.info.partition("#^")[0].strip("#").replace("#", " > ")


def _markdown_link(address: str, label: str, embed: bool) -> Iterator[Piece]:
    if address.startswith("[[") and address.endswith("]]"):  # Logseq's `[label]([[Page]])`
        yield _wikilink(address[2:-2], embed)
    elif not _EXTERNAL.match(address):
        target, _, subpath = address.partition("#")  # before decoding, since `%23` is in the name
        if "?" in target:
            target = _QUERY_STRING.sub(r"\1", target)
        yield Piece("embed" if embed else "link", unquote(target).strip(), unquote(subpath).strip())
    elif embed:
        return  # a picture on the web, most often a badge
    else:
        yield Piece("url", address)
    yield Piece("text", _SIZE.sub("", label) if embed else label)


def _html(markup: str) -> Iterator[Piece]:
    if markup[1] != "!" and (address := _HTML_ADDRESS.search(markup)):
        if address[1] == "src":
            yield from _markdown_link(address[2], "", embed=True)
        else:
            yield Piece("url", address[2])
    if _STRIKING_TAG.match(markup):
        yield Piece("text", _STRUCK_OUT)
    # Line breaks are kept, so that the text after them still knows its line.
    yield Piece("text", "\n" * markup.count("\n") or (" " if _BREAKING_TAG.match(markup) else ""))
