"""A query as tokens.

Engines are sent these tokens and never the text as typed. So comments, escapes and odd
characters cannot make an engine read something other than what was checked.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from indexers.base.errors import NotewatchError
from indexers.base.patterns import lazy_pattern

MAX_DEPTH = 40

_LETTER = r"(?:[A-Za-z_]|[^\x00-\x7f\s])"
_NAME = rf"{_LETTER}(?:{_LETTER}|[0-9])*+"
_TOKEN = lazy_pattern(
    rf"""(?P<space>(?:\s|//[^\r\n]*|/\*.*?\*/)++)
    |(?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    |(?P<quoted>`(?:[^`\\\x00]|``)++`)
    |(?P<number>(?:0x[0-9a-fA-F]++|[0-9]++(?:\.[0-9]++)?+(?:[eE][+-]?[0-9]++)?+)(?!{_LETTER}))
    |(?P<word>{_NAME})
    |(?P<parameter>\$(?:{_NAME}|[0-9]+|`[^`]+`))
    |(?P<sign>\.\.|(?!/\*)[-+*/%^=<>!~&|.,:;$()\[\]{{}}])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = lazy_pattern(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = dict(zip("tbnrf'\"\\", "\t\b\n\r\f'\"\\", strict=True))
_CLOSING = {")": "(", "]": "[", "}": "{"}

Role = Literal["", "label", "property", "key"]  # a label may be an edge's type; a key is a map's


@dataclass
class Token:
    kind: str  # the name of a group in `_TOKEN`
    text: str
    value: str  # without quotes and escapes
    space: str = ""  # what stood before it, less comments
    role: Role = ""
    inside: int = -1  # where the innermost open bracket is
    closed_at: int = -1  # for an opening bracket

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def keyword(self) -> str:
        """The keyword that an engine could read this token as, if any."""
        is_bare = self.kind == "word" and not self.role and self.text.isascii()
        return self.text.upper() if is_bare else ""


class Tokens(list[Token]):
    def at(self, position: int) -> Token:
        """Returns an empty token beyond either end."""
        return self[position] if 0 <= position < len(self) else Token("", "", "")


def tokenize(query: str) -> Tokens:
    tokens, opened, space, position = Tokens(), [-1], "", 0
    while position < len(query):
        match = _TOKEN.match(query, position)
        if not match or (match.lastgroup == "word" and not f"_{match[0]}".isidentifier()):
            raise NotewatchError(
                f"Cypher syntax error near {query[position : position + 20]!r}. "
                "Look for an unclosed quote or comment, or a curly quote."
            )
        kind, text, position = match.lastgroup or "", match[0], match.end()
        if kind == "space":
            space = text if not text.strip(" \n\t") else "\n" * text.count("\n") or " "
            continue
        if text in _CLOSING:
            if tokens.at(opened[-1]).text != _CLOSING[text]:
                raise NotewatchError(f"Cypher syntax error: a {text} closes nothing.")
            tokens[opened.pop()].closed_at = len(tokens)
        tokens.append(Token(kind, text, _value(kind, text), space, inside=opened[-1]))
        space = ""
        if text in _CLOSING.values():
            opened.append(len(tokens) - 1)
        if len(opened) > MAX_DEPTH:
            raise NotewatchError(f"A query may nest brackets {MAX_DEPTH} deep at most.")
    if len(opened) > 1:
        raise NotewatchError(f"Cypher syntax error: a {tokens[opened[-1]].text} is not closed.")
    for position, token in enumerate(tokens):
        token.role = _role(tokens, position) if token.is_name else ""
    return tokens


def _value(kind: str, text: str) -> str:
    if kind == "string":
        units = _ESCAPE.sub(_unescaped, text[1:-1]).encode("utf-16", "surrogatepass")
        return units.decode("utf-16", "replace")  # joins escaped surrogate pairs
    if kind == "parameter":
        return text[1:].strip("`")
    return unicodedata.normalize("NFC", text[1:-1].replace("``", "`") if kind == "quoted" else text)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, escape[0])


def _role(tokens: Tokens, position: int) -> Role:
    before, bracket = tokens.at(position - 1).text, tokens[position].inside
    if before == ".":
        return "property"
    if (
        tokens.at(bracket).text == "{"
        and before in ("{", ",")
        and tokens.at(position + 1).text == ":"
    ):
        return "key" if before == "{" or _is_map(tokens, bracket) else ""
    start = position - 1 - (before == "!")
    sign, previous = tokens.at(start).text, tokens.at(start - 1)
    if sign == ":":
        return "" if previous.role == "key" else "label"
    in_list = tokens.at(bracket).text == "[" and tokens.at(bracket - 1).text != "-"
    return "label" if sign in ("|", "&") and previous.role == "label" and not in_list else ""


def _is_map(tokens: Tokens, bracket: int) -> bool:
    """Whether a brace opens a map rather than a subquery."""
    return tokens.at(bracket + 1).text == "." or tokens.at(bracket + 2).text in (":", ",")
