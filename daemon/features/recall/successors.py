"""The note that is stated to replace or amend another, by a property, the graph or a link."""

import re
from itertools import pairwise

from indexers.index.view import VaultView
from indexers.vault.note import REJECTED, UNDECIDED, Kind, Note

_MAX_CHAIN = 10
_AMENDED = re.compile(r"^(?:amended|modified|updated) by\b", re.IGNORECASE | re.MULTILINE)


def successor(view: VaultView, note: Note) -> Note | None:
    """The end of the chain of `superseded_by` properties and `SUPERSEDES` edges."""
    chain = [note]
    while len(chain) < _MAX_CHAIN and (newer := _next_in_chain(view, chain[-1])):
        if any(newer.path == older.path for older in chain):
            return None
        chain.append(newer)
    return chain[-1] if len(chain) > 1 else None


def amendment(view: VaultView, note: Note) -> Note | None:
    """The note that a decision record links to after "Amended by", as adr-tools writes it."""
    if note.kind is not Kind.DECISION:
        return None
    for chunk, following in pairwise(note.chunks[:4]):
        if _AMENDED.search(chunk.text):
            links = (link for link in note.links if chunk.line <= link.line < following.line)
            linked = (view.note(view.resolve(link.target, note.path) or "") for link in links)
            later = (other for other in linked if other and other.date > note.date)
            return max(later, key=lambda other: (other.date, other.path), default=None)
    return None


def _next_in_chain(view: VaultView, note: Note) -> Note | None:
    if note.superseded_by:
        return view.note(view.resolve(note.superseded_by, note.path) or "")
    paths = view.sources_of(note.path, "SUPERSEDES")
    newer = (n for n in map(view.note, paths) if n and n.status not in (REJECTED, *UNDECIDED))
    return max(newer, key=lambda other: (other.date, other.path), default=None)
