"""Finding the notes that a later one seems to outdate.

Recall starts from a note and a prompt. Here there is no prompt, so the search starts from each
line that announces a change, and asks which earlier note that line is about.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from daemon.features.notes.claims import weekdays
from daemon.features.notes.duplicates import body_text
from daemon.features.recall.successors import successor
from daemon.features.review.announcements import ANNOUNCEMENT, announcements, is_log
from daemon.features.review.remedies import reviewed_on
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.search.terms import terms, words
from indexers.vault.note import Kind, Note
from indexers.vault.projects import are_different_projects

# A logistic regression's weights, rounded. `python -m tests.tuning.review` scores them.
_COSINE, _WORD_LEAD, _LOG_PRIOR, _THRESHOLD = 8, 3, 4, 6.75
# These are not fitted, since the tuning vaults have few such changes.
_KIND_PRIORS = {Kind.MEMORY: 2, Kind.DECISION: 2}
_DEFAULT_PRIOR = 1
# One word in common is chance: an insurance "policy" does not change a domain policy.
_MIN_SHARED_WORDS, _MIN_RARITY = 2, 0.3
_SENTENCE_START = re.compile(r"\A|\Z|(?<=[.!?])\s+|\n(?![a-z])")


class OutdatedPassage(NamedTuple):
    old: NoteChunk
    new: NoteChunk
    change: str  # the text that announces it
    score: float

    @property
    def is_stated(self) -> bool:
        """Whether the later note says that it supersedes the other, so that this is no guess."""
        return self.score == math.inf


def find_outdated(view: VaultView, notes: list[Note]) -> list[OutdatedPassage]:
    """Returns one change for each outdated note, the likeliest first."""
    found = sorted(_likely_outdated(view, notes), key=lambda item: item.score)
    for note in notes:
        if newer := successor(view, note):
            old, new = NoteChunk(note, note.chunks[0]), NoteChunk(newer, newer.chunks[0])
            found.append(OutdatedPassage(old, new, new.chunk.text, math.inf))
    best = {i.old.note.path: i for i in found if reviewed_on(i.old.note) < i.new.note.date}
    return sorted(best.values(), key=lambda item: -item.score)


def written_at(note: Note) -> tuple[str, int]:
    """Orders notes by their date, and those of one day by their last change."""
    return note.date, note.stamp.modified_ns


def revision(old: Note, new: Note) -> OutdatedPassage | None:
    """Of two notes that are alike, the later revises the other if each has a value of its own."""
    first, second = (
        weekdays(text) | {word.removesuffix("s") for word in text if not word.isalpha()}
        for text in (words(body_text(old)), words(body_text(new)))
    )
    if not (written_at(old) < written_at(new) and first - second and second - first):
        return None
    earlier, later = NoteChunk(old, old.chunks[0]), NoteChunk(new, new.chunks[0])
    return OutdatedPassage(earlier, later, body_text(new), _THRESHOLD)


def _likely_outdated(view: VaultView, notes: list[Note]) -> Iterator[OutdatedPassage]:
    projects, rarity = view.projects(), cache(view.lookup.rarity)
    stems = cache(lambda text, language: set(terms(text, language).split()))
    for new, neighbours in announcements(view, notes):
        prior = _LOG_PRIOR if is_log(new.note) else _KIND_PRIORS.get(new.note.kind, _DEFAULT_PRIOR)
        if prior + _COSINE * neighbours[0][0] + _WORD_LEAD < _THRESHOLD:
            continue
        # A note that links to the change is settled. It still competes, or the next is blamed.
        linking_notes = view.backlinks(new.note.path)
        candidates = [old for _, old in neighbours]
        for note in filter(None, map(view.note, linking_notes[:3])):
            candidates += [NoteChunk(note, chunk) for chunk in note.chunks[:3]]
        known = [stems(f"{note.title} {chunk.text}", note.language) for note, chunk in candidates]
        for line in filter(ANNOUNCEMENT.search, new.chunk.text.split("\n")):
            weights = {terms(word, new.note.language): rarity(word) ** 2 for word in words(line)}
            position, lead = _best_match(weights, known)
            if (
                not lead
                or position >= len(neighbours)
                or candidates[position].note.path in linking_notes
            ):
                continue
            cosine, old = neighbours[position]
            score = prior + _COSINE * cosine + _WORD_LEAD * lead
            is_other_project = are_different_projects(projects.of(*new), projects.of(*old))
            is_repeated = weights.keys() <= known[position]
            shared = [t for t in weights.keys() & known[position] if weights[t] > _MIN_RARITY**2]
            is_chance = len(shared) < _MIN_SHARED_WORDS
            if score >= _THRESHOLD and not (is_other_project or is_repeated or is_chance):
                yield OutdatedPassage(old, new, _whole_sentences(new.chunk.text, line), score)


def _whole_sentences(text: str, line: str) -> str:
    """A line of hard-wrapped text may start and end in mid-sentence."""
    start, bounds = text.index(line), [match.end() for match in _SENTENCE_START.finditer(text)]
    first = max(bound for bound in bounds if bound <= start)
    return text[first : min(bound for bound in bounds if bound >= start + len(line))]


def _best_match(weights: dict[str, float], known: list[set[str]]) -> tuple[int, float]:
    """Returns which set has most of a line's rare words, and its lead over the next."""
    shared = [math.fsum(weights[term] for term in theirs & weights.keys()) for theirs in known]
    best, second, *_ = sorted([*shared, 0], reverse=True)
    return shared.index(best), (best - second) / math.sqrt(sum(weights.values()) or 1)
