"""What makes one query give the same rows on both engines."""

import re
from typing import Any

from indexers.graph.cypher.patterns import node_patterns
from indexers.graph.cypher.statement import Statement
from indexers.graph.schema import BOOKKEEPING

VAULT, KEY, DIGEST = (BOOKKEEPING + name for name in ("vault", "key", "digest"))

# kglite gives these a meaning of its own: without a `type`, a node's is its label. And in a
# pattern it reads only ASCII names. So such properties are stored under a second name too.
RESERVED = ("id", "title", "type", "label", "node_type", "connection_type")
_OWN, _HEX = "nwown_", "nwhex_"
_DISGUISED = re.compile(rf"{_OWN}|{_HEX}((?:[0-9a-f]{{2}})+)_")


def for_neo4j(statement: Statement, vault: str) -> None:
    """Confine every node pattern to this vault."""
    tokens, pieces = statement.tokens, statement.pieces
    scope = f"{VAULT}: {statement.bind(vault)}"
    for place in node_patterns(tokens):
        if tokens[place].text != "{":
            pieces[place] = f" {{{scope}}} {pieces[place]}"
        else:
            pieces[place] += scope + (", " if tokens.at(place + 1).text != "}" else "")
    _hide_keys(statement, "")


def for_kglite(statement: Statement) -> None:
    tokens, pieces = statement.tokens, statement.pieces
    statement.params = {name: _with_own_keys(value) for name, value in statement.params.items()}
    pattern_maps = set(node_patterns(tokens))
    for place, token in enumerate(tokens):
        if not token.is_name or not pieces[place]:
            continue
        if token.role == "label":
            if not token.value.isascii():
                pieces[place] = statement.bind(token.value)
        elif token.value in RESERVED:
            is_function = not token.role and tokens.at(place + 1).text == "("
            pieces[place] = pieces[place] if is_function else disguised(token.value)
        elif not token.value.isascii() and (not token.role or token.inside in pattern_maps):
            pieces[place] = disguised(token.value)
    _hide_keys(statement, f" AND NOT (k_ IN {list(RESERVED)} OR k_ STARTS WITH '{_HEX}')")


def disguised(name: str) -> str:
    if name in RESERVED:
        return _OWN + name
    return name if name.isascii() else f"{_HEX}{name.encode().hex()}_"


def revealed(text: str) -> str:
    return _DISGUISED.sub(lambda m: bytes.fromhex(m[1] or "").decode(errors="replace"), text)


def _with_own_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {_OWN * (k in RESERVED) + k: _with_own_keys(v) for k, v in value.items()}
    return list(map(_with_own_keys, value)) if isinstance(value, list) else value


def _hide_keys(statement: Statement, condition: str) -> None:
    """`keys(n)` gives the note's properties, and not the engine's."""
    tokens, pieces = statement.tokens, statement.pieces
    for place, token in enumerate(tokens):
        if token.keyword == "KEYS" and tokens.at(place + 1).text == "(":
            pieces[place] = f"[k_ IN {token.text}"
            pieces[tokens[place + 1].closed_at] += (
                f" WHERE NOT k_ STARTS WITH '{BOOKKEEPING}'{condition} | replace(k_, '{_OWN}', '')]"
            )
