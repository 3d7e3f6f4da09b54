"""A `[` that opens no link.

markdown-it would look for its end through up to a hundred levels of others, which takes minutes
on a few megabytes of pasted JSON.
"""

from markdown_it.rules_inline import StateInline

MAX_LABEL_CHARS = 5000


def plain_bracket(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    if not source.startswith(("[", "!["), start):
        return False
    if source.find("](", start, start + MAX_LABEL_CHARS) >= 0:
        return False
    if not silent:
        state.append_pending(source[start])
    state.pos += 1
    return True
