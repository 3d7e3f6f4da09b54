"""The passages that could bear on a cue, each with the model that is to judge it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from daemon.features.recall.changes import EmbeddedCue
from daemon.features.recall.conversation_signals import conversation_signals
from daemon.features.recall.cues import Cue, Search
from daemon.features.recall.relevance import embedding_family, prompt_need
from daemon.features.recall.scope import Owner, Scope
from daemon.features.recall.search_signals import RIVALS, search_signals
from indexers.index.query.search import Hit
from indexers.index.view import VaultView
from indexers.models.embedder import unit
from indexers.search.filters import Filters
from indexers.vault.kinds import is_skill
from indexers.vault.note import Chunk, Kind, Note

_SEARCHED, _JUDGED_IN_PROJECT, _JUDGED_TIPS = 24, 12, 2  # notes
_LONG_QUOTE = math.log(5)  # the signal for six words in a row
_OF_THE_PROMPT = ("question", "prompt_need")  # signals that only its own search has


class Volunteered(Filters, kw_only=True):
    """Passes the notes that Claude may be given without asking."""

    skills_folder: str

    def passes(self, note: Note) -> bool:
        is_knowledge = note.kind not in (Kind.TEMPLATE, Kind.CLIPPING, Kind.JOURNAL)
        is_index = note.stem == "MEMORY"  # Claude Code's own lists of memories
        return is_knowledge and not is_index and not is_skill(note, self.skills_folder)

    def predicate(self, members: object) -> Callable[[Note], bool]:
        return self.passes

    def key(self) -> str:
        return repr(self)


@dataclass
class Candidate:
    note: Note
    chunks: list[Chunk]  # the best first
    question: EmbeddedCue | None  # what was searched for, if it has a vector
    model: str  # the one that judges it
    signals: dict[str, float]
    relevance: float = 0

    @property
    def is_quoted(self) -> bool:
        return _is_long_quote(self.signals)


def find_candidates(
    view: VaultView, scope: Scope, cue: Cue, filters: Volunteered
) -> list[Candidate]:
    """A note can be among them twice, with two of its entries or from two searches."""
    found = [c for search in cue.searches for c in _search(view, scope, cue, search, filters)]
    if scope.is_documented:
        return _in_project(view, scope, cue, found)
    own = {c.note.path for c in found if scope.project and scope.seems_own(c.note, c.chunks[0])}
    in_project = _in_project(view, scope, cue, found) if own else []
    others = (candidate for candidate in found if candidate.note.path not in own)
    return [*(candidate for candidate in in_project if candidate.note.path in own), *others]


def _search(
    view: VaultView, scope: Scope, cue: Cue, search: Search, filters: Volunteered
) -> Iterator[Candidate]:
    # Only the user's own words go to an endpoint. An error or a reply may quote any file.
    is_local = not (view.model and view.model.gate)
    mode = "hybrid" if is_local or search.kind == "prompt" else "keyword"
    count = 2 * _SEARCHED if scope.is_documented and scope.has_library else _SEARCHED
    found = view.search(search.text, mode, count, filters, is_prompt=True)
    fitting = (hit for hit in found.ranked if _keep_chunks(hit, scope, found.text))
    hits = (
        _for_project(list(fitting), scope) if scope.is_documented else list(islice(fitting, RIVALS))
    )
    vector = view.embed_prompt(found.text) if found.topic else None
    question = None if vector is None else EmbeddedCue(found.text, unit(vector))
    family = embedding_family(view) if question else "keyword"
    table = search_signals(found, hits, search, scope, cue.error)
    for hit, signals in zip(hits, table, strict=True):
        # An error message can end in a question mark.
        is_task = signals["task"] or _is_long_quote(signals)
        model = f"{'task' if is_task else 'question'}, {family}"
        if question and search.kind == "prompt":
            signals["prompt_need"] = prompt_need(view, question.vector)
        yield Candidate(hit.note, hit.chunks, question, model, signals)


def _is_long_quote(signals: dict[str, float]) -> bool:
    """Whether the cue has the passage's very words, as a pasted error does."""
    return signals["quoted"] >= _LONG_QUOTE


def _for_project(hits: list[Hit], scope: Scope) -> list[Hit]:
    """Tips and articles come last, so that they neither crowd out nor outshine its own notes."""
    tips = [hit for hit in hits if scope.is_in_library(hit.note)]
    others = [hit for hit in hits if not scope.is_in_library(hit.note)]
    return others[:_JUDGED_IN_PROJECT] + tips[:_JUDGED_TIPS]


def _in_project(view: VaultView, scope: Scope, cue: Cue, found: list[Candidate]) -> list[Candidate]:
    """Each note or entry once, to be judged by the whole conversation."""
    embedded = list({c.question.text: c.question for c in found if c.question}.values())
    shared = {name: found[0].signals.get(name, 0) for name in _OF_THE_PROMPT} if found else {}
    distinct: dict[tuple[str, Chunk | None], Candidate] = {}
    for candidate in found:
        note = candidate.note
        for entry in candidate.chunks if note.has_entries else [None]:
            chunks = [entry] if entry else candidate.chunks
            first = distinct.setdefault((note.path, entry), replace(candidate, chunks=chunks))
            first.chunks = list(dict.fromkeys((*first.chunks, *chunks)))
    pool = [(candidate.note, candidate.chunks) for candidate in distinct.values()]
    table = conversation_signals(view, scope, cue, embedded, pool)
    family = embedding_family(view) if embedded else "keyword"
    for candidate, signals in zip(distinct.values(), table, strict=True):
        candidate.signals = candidate.signals | shared | signals
        is_best = not candidate.signals["behind_best"]
        candidate.signals["best_answer"] = is_best and candidate.signals["question"]
        candidate.model = f"{'error' if cue.error else 'project'}, {family}"
        if embedded:  # a prompt that turns to a new subject is better read alone
            is_alone = signals["prompt_meaning"] >= signals["turn_meaning"]
            candidate.question = embedded[0 if is_alone else -1]
    return list(distinct.values())


def _keep_chunks(hit: Hit, scope: Scope, asked: str) -> bool:
    """Drops the passages that are empty or not this work's. Returns whether any is left."""
    hit.chunks = [
        chunk
        for chunk in hit.chunks
        if (chunk.text or chunk.context)
        and scope.owner(hit.note, chunk, asked) is not Owner.ELSEWHERE
    ]
    return bool(hit.chunks)
