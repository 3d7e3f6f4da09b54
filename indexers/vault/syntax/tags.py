"""`#tag` and `#nested/tag`."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline

# Anything but spaces and punctuation, so that emoji count.
TAG_NAME = r"[^\s\x00-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u3000-\u303f，：；！？（）«»]+"
_TAG = re.compile(rf"(?<!\S)#({TAG_NAME})")


def tag(state: "StateInline", silent: bool) -> bool:
    match = _TAG.match(state.src, state.pos, state.posMax)
    if not match or match[1].isdigit():
        return False
    if not silent:
        state.push("tag", "", 0).content = match[1]
    state.pos = match.end()
    return True
