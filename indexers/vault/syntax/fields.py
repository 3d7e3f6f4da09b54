"""Dataview's inline fields: `key:: value` on a line, `[key:: value]` or `(key:: value)` in one."""

import re

from markdown_it.rules_inline import StateInline

_KEY_BEFORE = re.compile(r"(^|[\[(])[*_]{0,2}(\w[\w /-]{0,60}?)[*_]{0,2}\Z", re.MULTILINE)
_VALUE = {
    "": re.compile(r"[^\n]*"),
    "[": re.compile(r"(?:\[\[[^\]\n]{0,500}\]\]|\[[^\]\n]{0,500}\]|[^\]\n]){0,1000}"),
    "(": re.compile(r"(?:\([^)\n]{0,500}\)|[^)\n]){0,1000}"),
}


def inline_field(state: StateInline, silent: bool) -> bool:
    if silent or state.env.get("in_field") or not state.src.startswith("::", state.pos):
        return False
    key = _KEY_BEFORE.search(state.src, max(0, state.pos - 70), state.pos)
    value = key and _VALUE[key[1]].match(state.src, state.pos + 2, state.posMax)
    if not key or not value:
        return False
    token = state.push("field_open", "", 1)
    token.info, token.content = key[2].strip(), value[0].strip()
    limit = state.posMax
    state.pos, state.posMax = value.span()
    state.env["in_field"] = True
    state.md.inline.tokenize(state)
    state.env["in_field"] = False
    state.pos, state.posMax = max(state.pos, value.end()), limit
    state.push("field_close", "", -1)
    return True
