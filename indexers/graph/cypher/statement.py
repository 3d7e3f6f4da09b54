"""A checked query, ready to be written out. `dialects` has what each engine needs besides."""

import re
from collections.abc import Callable, Collection
from typing import Any

from indexers.base.errors import NotewatchError
from indexers.graph.cypher.guard import PROCEDURES, check, procedure_at
from indexers.graph.cypher.tokens import MAX_DEPTH, Token, tokenize
from indexers.graph.schema import BOOKKEEPING, unaccented


class Statement:
    """Holds a piece of text for each token, which dialects replace."""

    def __init__(self, query: str, params: dict[str, Any]) -> None:
        self.tokens = tokenize(query)
        check(self.tokens)
        self.params: dict[str, Any] = {}
        self.pieces = [self._piece(token, params) for token in self.tokens]
        self._after: dict[int, str] = {}
        self.procedures = {
            position: found
            for position, token in enumerate(self.tokens)
            if token.keyword == "CALL" and (found := procedure_at(self.tokens, position + 1))
        }

    def bind(self, value: Any) -> str:
        name = f"{BOOKKEEPING}{len(self.params)}_"
        self.params[name] = value
        return f"${name}"

    def normalise_names(self, known: Collection[str]) -> None:
        """Labels and types are stored without accents, and properties in lower case."""
        own_keys = {t.value for t in self.tokens if t.role == "key" and self._is_literal(t)}
        for position, token in enumerate(self.tokens):
            stored = unaccented(token.value) if token.role == "label" else token.value.lower()
            is_own = token.role != "label" and token.value in own_keys
            if token.role and not is_own and token.value not in known and stored in known:
                token.value = stored
                self.pieces[position] = quoted(stored)

    def answer_procedures(self, values: Callable[[str], list[str]]) -> None:
        """Each call becomes an UNWIND of its answer."""
        tokens = self.tokens
        for position, (procedure, end) in self.procedures.items():
            unwind = f"UNWIND {self.bind(values(procedure))} AS "
            column = PROCEDURES[procedure]
            if tokens.at(end).keyword == "YIELD" and tokens.at(end + 1).value == column:
                is_renamed = tokens.at(end + 2).keyword == "AS" and end + 3 < len(tokens)
                end += 3 if is_renamed else 1
                self._after[end] = " RETURN *" if end + 1 == len(tokens) else " WITH * "
            else:
                unwind += f"{column} RETURN {column}"
            self.pieces[position:end] = [unwind, *[""] * (end - position - 1)]

    def text(self) -> str:
        parts = [""]
        for position, (token, piece) in enumerate(zip(self.tokens, self.pieces, strict=True)):
            would_join = parts[-1].endswith("_") and token.kind in ("word", "number")
            space = token.space or (" " if would_join else "")
            parts += (space, piece + self._after.get(position, ""))
        return "".join(parts)

    def restore(self, texts: list[str]) -> list[str]:
        """Undoes our rewriting in column names and errors, which quote the text that was sent."""
        typed = {
            piece: token.text
            for token, piece in zip(self.tokens, self.pieces, strict=True)
            if piece and piece != token.text
        }
        changed = re.compile("|".join(map(re.escape, sorted(typed, key=len)[::-1])) or "(?!)")
        return [changed.sub(lambda piece: typed[piece[0]], text) for text in texts]

    def _is_literal(self, key: Token) -> bool:
        """Whether its map is a value, rather than part of a pattern."""
        opening = self.tokens[key.inside]
        before = self.tokens.at(key.inside - 1)
        return before.role != "label" and self.tokens.at(opening.inside).text != "("

    def _piece(self, token: Token, params: dict[str, Any]) -> str:
        if token.kind == "parameter":
            if token.value not in params:
                raise NotewatchError(f"The query needs a parameter {token.text[:80]}.")
            return self.bind(_checked(params[token.value], 0))
        if token.kind == "string" and ("\\" in token.text or not token.text.isprintable()):
            return self.bind(token.value)  # the engines differ on escapes
        if token.kind == "quoted" or (token.kind == "word" and not token.text.isascii()):
            return quoted(token.value)
        return token.text


def quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _checked(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH or (isinstance(value, int) and not -(2**63) <= value < 2**63):
        raise NotewatchError(f"A parameter is over {MAX_DEPTH} levels deep, or over 64 bits.")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _checked(item, depth + 1)
    return value
