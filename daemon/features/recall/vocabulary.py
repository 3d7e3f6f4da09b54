"""Guessing a note's project from its words, where nothing names one.

A note about the outbox and scan screens belongs to the repository that has `outbox.ts` and
`ScanScreen.tsx`.
"""

import math
import os
import re
import time
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from daemon.features.recall.word_match import WordWeights, passage_text, terms_of
from indexers.vault.note import Chunk, Note

_MAX_FILES, _MAX_FILES_IN_FOLDER = 400, 60
_RESCAN_SECONDS = 600
_GENERATED = {"node_modules", "vendor", "venv", "target", "build", "dist", "__pycache__"}
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_USUAL_FILE_WORDS = 100  # a larger repository shares more words with any note
_NOTE_WORD = 0.25  # what a word of the project's notes counts for, beside one of a file's name


class Affinity(NamedTuple):
    """How much a passage has of a project's vocabulary, on a logarithmic scale from 0."""

    own: float
    others: float  # that of the likeliest other project


class Vocabulary:
    """The words of one project: those in its files' names, and in the notes known to be its own."""

    def __init__(self, checkout: Path | None, passages: Iterable[tuple[Note, Chunk]]) -> None:
        self._files = _file_words(checkout, int(time.time()) // _RESCAN_SECONDS) if checkout else ""
        self._notes: Counter[str] = Counter()
        for note, chunk in passages:
            self._notes.update(terms_of(passage_text(note, chunk), note.language).counts.keys())

    def share(self, note: Note, chunk: Chunk, weights: WordWeights) -> float:
        spellings = terms_of(passage_text(note, chunk), note.language).spellings
        by_notes = sum(
            weights.of(spellings[stem]) * min(2, math.sqrt(self._notes[stem]))
            for stem in spellings.keys() & self._notes.keys()
        )
        return math.log1p(self.file_words(note, chunk, weights) + _NOTE_WORD * by_notes)

    def file_words(self, note: Note, chunk: Chunk, weights: WordWeights) -> float:
        """The weight of the words that a passage shares with the names of the files."""
        spellings = terms_of(passage_text(note, chunk), note.language).spellings
        in_files = terms_of(self._files, note.language).counts.keys()
        scale = min(1, math.sqrt(_USUAL_FILE_WORDS / (len(in_files) or 1)))
        return scale * sum(weights.of(spellings[stem]) for stem in spellings.keys() & in_files)


@lru_cache(maxsize=32)
def _file_words(checkout: Path, _period: int) -> str:
    """The words in the names of the files and folders nearest to the top."""
    names: list[str] = []
    folders = deque([str(checkout)])
    while folders and len(names) < _MAX_FILES:
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            listed = sorted(islice(entries, _MAX_FILES), key=lambda entry: entry.name)
            own = [e for e in listed if e.name[0] != "." and e.name not in _GENERATED]
            names += (entry.name for entry in own[:_MAX_FILES_IN_FOLDER])
            folders += (entry.path for entry in own if entry.is_dir(follow_symlinks=False))
    return " ".join(dict.fromkeys(_NAME_PART.findall(" ".join(names))))
