"""`%%`, which opens or closes a comment.

A comment can start in one block and end in another, so the rule only marks the place.
"""

from markdown_it.rules_inline import StateInline


def comment_mark(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("%%", state.pos, state.posMax):
        return False
    if not silent:
        starts_line = state.pos == 0 or state.src[state.pos - 1] == "\n"
        state.push("comment_mark", "", 0).block = starts_line
    state.pos += 2
    return True
