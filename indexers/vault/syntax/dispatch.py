"""Trying only the rules that can start at a character.

markdown-it tries every rule at every line and at every mark, which takes a third of its time. So it
is given one rule, which chooses among the others.
"""

from collections.abc import Mapping
from typing import TypeVar

from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

Rule = TypeVar("Rule")
ANY = ""  # in place of the characters, for a rule that is tried everywhere


def block_dispatcher(rules: Mapping[RuleFuncBlockType, str]) -> RuleFuncBlockType:
    """`rules` has, in order, each rule and the characters that a line of it can start with."""
    by_character, others = _group(rules)

    def dispatch(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        position = state.bMarks[start] + state.tShift[start]
        for rule in by_character.get(state.src[position : position + 1], others):
            if rule(state, start, end, silent):
                return True
        return False

    return dispatch


def inline_dispatcher(rules: Mapping[RuleFuncInlineType, str]) -> RuleFuncInlineType:
    by_character, others = _group(rules)

    def dispatch(state: StateInline, silent: bool) -> bool:
        for rule in by_character.get(state.src[state.pos], others):  # noqa: SIM110
            if rule(state, silent):
                return True
        return False

    return dispatch


def _group(rules: Mapping[Rule, str]) -> tuple[dict[str, list[Rule]], list[Rule]]:
    by_character = {
        character: [rule for rule, starts in rules.items() if starts == ANY or character in starts]
        for character in "".join(rules.values())
    }
    return by_character, [rule for rule, starts in rules.items() if starts == ANY]
