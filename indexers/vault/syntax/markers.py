"""Markup that a reader does not see: callout types, block ids and highlight signs."""

import re

from markdown_it.rules_inline import StateInline

_CALLOUT = r"\A\[![^\]\n]{1,60}\](?!\()[+-]?"
_BLOCK_ID = r"(?<!\S)\^[A-Za-z0-9-]+[ \t]*$"
_HIGHLIGHT = r"(?<![\w=])==(?=[^\s=])|(?<=[^\s=])==(?![\w=])"
_MARKER = re.compile(f"{_CALLOUT}|{_BLOCK_ID}|{_HIGHLIGHT}", re.MULTILINE)


def marker(state: StateInline, silent: bool) -> bool:
    match = _MARKER.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    state.pos = match.end()
    return True
