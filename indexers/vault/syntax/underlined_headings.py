"""A heading with `===` or `---` below it.

markdown-it reads each paragraph twice to look for one. Most notes have no such line at all.
"""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

_UNDERLINE = re.compile(r"\n(?<!\n\n)[ \t>]*+(?:-++|=++)[ \t]*+(?:\n|\Z)")


def underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if "has_underline" not in state.env:
        state.env["has_underline"] = bool(_UNDERLINE.search(state.src))
    return state.env["has_underline"] and rules_block.lheading(state, start, end, silent)
