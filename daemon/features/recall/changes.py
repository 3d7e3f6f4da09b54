"""Finding the later note that changes an earlier one. Most outdated notes carry no mark."""

import datetime
import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from daemon.features.recall.context import source
from daemon.features.recall.cues import SENTENCE_END
from daemon.features.recall.excerpt import body_chunks, sections
from daemon.features.recall.relevance import THRESHOLD, embedding_family, probability, with_leads
from daemon.features.recall.scope import Owner, Scope
from daemon.features.recall.word_match import WordWeights, passage_text
from daemon.features.recall.wording import wording_signals
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.models.embedder import Vector, unit
from indexers.vault.note import REJECTED, UNDECIDED, Chunk, Kind, Note

_COMPARED = 24  # passages
_MAX_CHAIN = 10
_RIVALS = 5
_WITH_LEAD = ("likeness", "asked_meaning", "shared_words")
# Where few notes are later, the best of them leads although it has little in common with the old.
_LEAST_LIKENESS, _LEAST_WORDS, _LEAST_WORDS_WHEN_ASKED = 0.25, 0.9, 0.58
_LONG_AGO = 365  # days
_AMENDED = re.compile(r"^(?:amended|modified|updated) by\b", re.IGNORECASE | re.MULTILINE)
_NUMBER = re.compile(r"\d")


class LaterNote(NamedTuple):
    note: Note
    chunk: Chunk  # the passage that makes the change
    likelihood: float  # 1 if a property or the graph says so

    @property
    def warning(self) -> str:
        """What is said with the earlier note."""
        return f"A later note may have changed this ({source(self.note, self.chunk.line)})."


class EmbeddedCue(NamedTuple):
    text: str
    vector: Vector


def later_notes(
    view: VaultView,
    scope: Scope,
    old: NoteChunk,
    question: EmbeddedCue | None,
    may_count: Callable[[Note, Chunk], bool],
) -> list[LaterNote]:
    """The passages that seem to change `old`, the likeliest first.

    A question favours changes on its subject. `may_count` passes the passages to guess among.
    Without an embedding model, only stated successors are found.
    """
    if newest := successor(view, old.note):
        return [LaterNote(newest, newest.chunks[0], 1)]
    if amendment := _amendment(view, old.note):
        body = body_chunks(amendment) or amendment.chunks
        return [LaterNote(amendment, (sections(body) or body)[0], THRESHOLD)]
    model = change_model(view, question)
    least_words = _LEAST_WORDS_WHEN_ASKED if question else _LEAST_WORDS
    found = [
        LaterNote(*passage, min(probability(model, signals), 0.99))
        for passage, signals in change_signals(view, scope, old, question, may_count)
        if signals["likeness"] >= _LEAST_LIKENESS and signals["words_in_old"] >= least_words
    ]
    return sorted((f for f in found if f.likelihood >= THRESHOLD), key=lambda f: -f.likelihood)


def would_change(view: VaultView, statement: str, note: Note, passage: str, cosine: float) -> bool:
    """Whether a statement of today, with this cosine, would be taken to change a note's passage."""
    if not (cosine and view.model):
        return False
    shared = WordWeights(view).match(f"{note.title} {passage}", statement, note.language)
    signals = {
        **wording_signals(statement),
        "bias": 1,
        "likeness": float(view.model.calibration.scaled(np.array(cosine))),
        "shared_words": math.log1p(shared),
        "states_fact": True,
    }
    return probability(f"contradiction, {embedding_family(view)}", signals) >= THRESHOLD


def successor(view: VaultView, note: Note) -> Note | None:
    """The end of the chain of `superseded_by` properties and `SUPERSEDES` edges."""
    chain = [note]
    while len(chain) < _MAX_CHAIN and (newer := _next_in_chain(view, chain[-1])):
        if any(newer.path == older.path for older in chain):
            return None
        chain.append(newer)
    return chain[-1] if len(chain) > 1 else None


def change_model(view: VaultView, question: EmbeddedCue | None) -> str:
    return f"{'change when asked' if question else 'change'}, {embedding_family(view)}"


def change_signals(
    view: VaultView,
    scope: Scope,
    old: NoteChunk,
    question: EmbeddedCue | None,
    may_count: Callable[[Note, Chunk], bool],
) -> list[tuple[NoteChunk, dict[str, float]]]:
    lookup, (note, chunk) = view.lookup, old
    vector = lookup.vector(note, chunk)
    if vector is None or (question and len(question.vector) != len(vector)):
        return []
    subject = unit(vector + question.vector) if question else vector
    closest = lookup.closest(subject, 2 * _COMPARED, after=note.date)
    later = [p for p, _ in closest if not p.note.is_retired and may_count(*p)][:_COMPARED]
    match, old_text = scope.word_weights.match, passage_text(note, chunk)
    # A note states several facts, and the question is about one of them.
    sentences = SENTENCE_END.split(chunk.text) if question else [""]
    asked = question.text if question else ""
    fact = max(sentences, key=lambda sentence: match(asked, sentence, note.language))
    table = []
    for passage in later:
        new, text = passage.note, passage_text(*passage)
        signals = {
            **wording_signals(passage.chunk.text),
            "bias": 1,
            "likeness": lookup.closeness([passage], vector),
            "asked_meaning": lookup.closeness([passage], question.vector) if question else 0,
            "shared_words": math.log1p(match(old_text, text, new.language)),
            "words_in_old": math.log1p(match(text, old_text, new.language)),
            "fact_words": math.log1p(match(fact, text, new.language)),
            "numbers": bool(_NUMBER.search(fact) and _NUMBER.search(passage.chunk.text)),
            "this_project": scope.owner(*passage) is Owner.THIS_PROJECT,
            "states_fact": new.has_entries or new.kind is Kind.MEMORY,
            "entry": new.has_entries,
            # Among the many passages of a guide, one fits by chance.
            "passages": 0 if new.has_entries else math.log(len(new.chunks)),
            "old_entry": note.has_entries,
            "old_memory": note.kind is Kind.MEMORY,
            # Notes that are written close together add to each other.
            "time_between": math.log(7 + min(_days_between(note, new), _LONG_AGO)),
        }
        table.append(signals)
    return list(zip(later, with_leads(table, _WITH_LEAD, table, _RIVALS), strict=True))


def _amendment(view: VaultView, note: Note) -> Note | None:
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


def _days_between(old: Note, new: Note) -> int:
    return (datetime.date.fromisoformat(new.date) - datetime.date.fromisoformat(old.date)).days


def _next_in_chain(view: VaultView, note: Note) -> Note | None:
    if note.superseded_by:
        return view.note(view.resolve(note.superseded_by, note.path) or "")
    paths = view.sources_of(note.path, "SUPERSEDES")
    newer = (n for n in map(view.note, paths) if n and n.status not in (REJECTED, *UNDECIDED))
    return max(newer, key=lambda other: (other.date, other.path), default=None)
