"""Grouping the notes that say the same thing."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from daemon.features.notes.duplicates import MOST_WORDS, are_alike, body_text, overlap
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.search.terms import words
from indexers.vault.note import Note
from indexers.vault.projects import are_different_projects

_COPY_OVERLAP = 0.8
# A note with fewer words of its own is a stub, and stubs are all alike.
_MIN_WORDS, _MIN_WORDS_IN_TEMPLATE = 4, 8
_TEMPLATE_USES = 6  # a line that stands in this many notes came from a template
_MAX_NOTES_PER_WORD = 50  # a word that is among the rarest of more notes proposes no pairs
_NEIGHBOURS, _MIN_COSINE, _BATCH = 3, 0.6, 1000

_Pair = tuple[Note, Note]


def find_duplicates(view: VaultView, notes: list[Note], memories: list[Note]) -> list[list[Note]]:
    """Any note can be a copy of another. Memories can also say one thing in other words."""
    pairs = [
        p for p in _overlapping(notes, _own_words(notes), _COPY_OVERLAP) if not _are_variants(*p)
    ]
    texts = [set(words(body_text(memory))) for memory in memories]
    proposed = (*_overlapping(memories, texts, MOST_WORDS), *_neighbours(view, memories))
    distinct = {frozenset((a.path, b.path)): (a, b) for a, b in proposed}
    pairs += [pair for pair in distinct.values() if are_alike(view, *pair)]
    groups: dict[str, dict[str, Note]] = {}
    for first, second in pairs:
        if not are_different_projects(view.projects().of(first), view.projects().of(second)):
            group = groups.get(first.path, {first.path: first})
            group |= groups.get(second.path, {second.path: second})
            groups |= dict.fromkeys(group, group)
    return [list(group.values()) for path, group in sorted(groups.items()) if path == min(group)]


def _own_words(notes: list[Note]) -> list[tuple[str, ...]]:
    """Tuples of interned words take a tenth of the memory of sets."""

    def lines(note: Note) -> set[str]:
        return {line for chunk in note.chunks for line in chunk.text.split("\n")}

    uses = Counter(hash(line) for note in notes for line in lines(note))
    found = []
    for whole in map(lines, notes):
        own = [line for line in whole if uses[hash(line)] < _TEMPLATE_USES]
        distinct = tuple(map(sys.intern, set(words(" ".join(own)))))
        least = _MIN_WORDS if len(own) == len(whole) else _MIN_WORDS_IN_TEMPLATE
        found.append(distinct if len(distinct) >= least else ())
    return found


def _are_variants(*pair: Note) -> bool:
    """`Dark themes` and `Light themes` can share all their words but the one that matters."""
    first, second = (set(words(" ".join(chunk.text for chunk in note.chunks))) for note in pair)
    return not (first ^ second).isdisjoint(words(" ".join(note.title for note in pair)))


def _overlapping(
    notes: list[Note], sets: Sequence[Collection[str]], least: float
) -> Iterator[_Pair]:
    """A prefix filter: two sets that overlap this much share one of their rarest words."""
    uses = Counter(word for own in sets for word in own)
    notes_with_word: defaultdict[str, list[int]] = defaultdict(list)
    for number, own in enumerate(sets):
        rarest = sorted(sorted(own), key=uses.__getitem__)
        prefix = rarest[: len(own) - math.ceil(least * len(own)) + 1]
        rarest = [word for word in prefix if uses[word] > 1]
        candidates = {n for word in rarest for n in notes_with_word[word][-_MAX_NOTES_PER_WORD:]}
        for other in candidates:
            sizes = sorted((len(own), len(sets[other])))
            if sizes[0] >= least * sizes[1] and overlap(set(own), set(sets[other])) >= least:
                yield notes[other], notes[number]
        for word in rarest:
            notes_with_word[word].append(number)


def _neighbours(view: VaultView, memories: list[Note]) -> Iterator[_Pair]:
    vectors = view.lookup.vectors([NoteChunk(note, note.chunks[0]) for note in memories])
    for start in range(0, len(vectors), _BATCH):
        for row, cosines in enumerate(vectors[start : start + _BATCH] @ vectors.T, start):
            cosines[row] = 0
            close = np.flatnonzero(cosines >= _MIN_COSINE)
            for column in close[np.argsort(-cosines[close])[:_NEIGHBOURS]]:
                yield memories[row], memories[column]
