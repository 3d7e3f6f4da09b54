"""Obsidian's syntax as markdown-it rules, one kind a file.

Import `parser` where it is used: a start that finds no changed note does without markdown-it.
"""

import re

# Where some inline rule could start. Text without a match needs no inline pass.
# `re` skips ahead faster to a choice of literals than to a choice that has a character class.
SYNTAX = re.compile("|".join(map(re.escape, [*"\\`*_[]<&#^$", "![", "%%", "==", "::", "~~"])))
