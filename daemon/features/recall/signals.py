"""The passages that could bear on a cue, and the evidence for each."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from daemon.features.recall.changes import EmbeddedCue
from daemon.features.recall.cues import Cue, Search
from daemon.features.recall.project_signals import conversation_signals
from daemon.features.recall.relevance import embedding_family, prompt_need
from daemon.features.recall.scope import Owner, Scope
from indexers.index.query.search import Hit, SearchOutcome
from indexers.index.view import VaultView
from indexers.models.embedder import unit
from indexers.search.filters import Filters
from indexers.search.terms import words
from indexers.vault.kinds import is_skill
from indexers.vault.note import Chunk, Kind, Note

_SEARCHED, _JUDGED, _JUDGED_IN_PROJECT = 24, 8, 12  # notes
_BEST = 4
_OF_THE_PROMPT = ("question", "prompt_need")  # signals that only its own search has
_QUESTION = re.compile(
    r"[?？]|\b(?:how|what|where|which|who|why|when|como|qual|quais|onde|quem|quando)\b|[吗么何哪]",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\W*(?:(?:ok|and|then|now|please|can you|just|also)\W+)*"
    r"(?:[a-z]+(?:\(.{1,40}\))?!?: |(?:add|fix"
    r"|update|remove|rename|refactor|bump|revert|merge|implement|improve|move|use|make|write|create"
    r"|delete|replace|run|clean|split|handle|prevent|allow|support|test|release|commit|change|set"
    r"|drop|build|extract|simplify|migrate|upgrade|enable|disable|avoid|ensure|skip)(?:e?[ds])?\b)",
    re.IGNORECASE,
)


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


def find_candidates(
    view: VaultView, scope: Scope, cue: Cue, filters: Volunteered
) -> list[Candidate]:
    """A note can be among them twice, with two of its entries or from two searches."""
    found = [c for search in cue.searches for c in _search(view, scope, cue, search, filters)]
    if scope.is_documented:
        return _in_project(view, scope, cue, found)
    if not any(candidate.signals["this_project"] for candidate in found):
        return found
    own = (c for c in _in_project(view, scope, cue, found) if c.signals["this_project"])
    return [*own, *(candidate for candidate in found if not candidate.signals["this_project"])]


def _search(
    view: VaultView, scope: Scope, cue: Cue, search: Search, filters: Volunteered
) -> Iterator[Candidate]:
    # Only the user's own words go to an endpoint. An error or a reply may quote any file.
    is_local = not (view.model and view.model.gate)
    mode = "hybrid" if is_local or search.kind == "prompt" else "keyword"
    found = view.search(search.text, mode, _SEARCHED, filters, is_prompt=True)
    fitting = (hit for hit in found.ranked if _keep_chunks(hit, scope, found.text))
    hits = list(islice(fitting, _JUDGED_IN_PROJECT if scope.is_documented else _JUDGED))
    vector = view.embed_prompt(found.text) if found.subject else None
    question = None if vector is None else EmbeddedCue(found.text, unit(vector))
    shared, triples = _search_signals(found, search, scope), _triples(cue.error or found.text)
    # How far a note stands out from the next best sets the bar by the vault itself. In a vault of
    # a few notes, the missing ones count as unrelated.
    usual = sum(hit.score for hit in hits[:_JUDGED]) / _JUDGED
    shared["best_meaning"] = sum(h.signals.get("passage_meaning", 0) for h in hits[:_BEST]) / _BEST
    kind = "task" if shared["task"] else "question"
    model = f"{kind}, {embedding_family(view) if question else 'keyword'}"
    for hit in hits:
        note, chunk = hit.note, hit.chunks[0]
        is_own = scope.owner(note, chunk) is Owner.THIS_PROJECT
        signals = shared | hit.signals
        signals |= {
            "lead": hit.score - usual,
            "behind_best": hits[0].score - hit.score,
            "quoted": math.log1p(len(triples & _triples(chunk.text))),
            "this_project": is_own,
            "library": 0 if is_own else scope.library_size(note),
            "entry": note.has_entries,
        }
        if found.subject:  # that other passages are close cannot make up for this one being far
            signals["closest_passages"] = min(
                signals["closest_passages"], signals["passage_meaning"]
            )
        if question and search.kind == "prompt":
            signals["prompt_need"] = prompt_need(view, question.vector)
        yield Candidate(note, hit.chunks, question, model, signals)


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


def _search_signals(found: SearchOutcome, search: Search, scope: Scope) -> dict[str, float]:
    is_question = search.kind == "prompt" and bool(_QUESTION.search(found.text))
    # A question may be for the vault. A task is about the code, whatever words it uses.
    is_at_work = scope.is_repository or search.kind != "prompt" or bool(_ORDER.match(found.text))
    return {
        "bias": 1,
        "error": search.kind == "error",
        "question": is_question,
        "task": is_at_work and not is_question,
        "known_words": found.known_words,
        # Among more passages, one is likelier to be close by chance.
        "vault_size": math.log(min(max(found.passages, 30), 50_000)),
        **(found.subject._asdict() if found.subject else {}),
    }


def _triples(text: str) -> set[tuple[str, ...]]:
    """Each three words in a row. Numbers and ids differ each time that an error recurs."""
    kept = [word for word in words(text) if word.isalpha()]
    return set(zip(kept, kept[1:], kept[2:], strict=False))
