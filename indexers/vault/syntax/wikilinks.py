"""`[[Note#Heading|label]]` and `![[embed]]`."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline

WIKILINK = re.compile(r"(!?)\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\](?!\](?!\]))){1,1000})\]\]")


def wikilink(state: "StateInline", silent: bool) -> bool:
    match = WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        address, _, label = match[2].replace("\\|", "|").partition("|")  # escaped in tables
        token = state.push("wikilink", "", 0)
        token.markup, token.info, token.content = match[1], address.strip(), label.strip()
    state.pos = match.end()
    return True
