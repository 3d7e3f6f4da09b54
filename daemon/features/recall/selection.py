"""Choosing the notes to give Claude, each in its current form."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from daemon.features.recall.candidates import Candidate, Volunteered, find_candidates
from daemon.features.recall.changes import EmbeddedCue, LaterPassage, later_passages
from daemon.features.recall.context import Context
from daemon.features.recall.conversations import brief_id, passage_id
from daemon.features.recall.cues import Cue
from daemon.features.recall.excerpt import answer_chunks, excerpt
from daemon.features.recall.relevance import THRESHOLD, probability
from daemon.features.recall.scope import Owner, Scope
from daemon.features.recall.staleness import unseen_change
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.vault.note import REJECTED, Chunk, Note

MAX_NOTES = 2  # for one event, apart from the later notes that change them
_SECOND_NOTE = 0.7  # relevance. One note usually holds the answer.
_LEAST_ROOM = 900  # characters. With fewer, a further note is given whole or not at all.
GIVEN = ""
_NO_ROOM = "there is no room left"


@dataclass
class Selection:
    """One injection in the making. What it gives is added to `given`."""

    view: VaultView
    scope: Scope
    filters: Volunteered
    context: Context
    given: set[int]

    def answer(self, cue: Cue) -> list[tuple[Candidate, str]]:
        """Returns each candidate with the reason why it was left out, or `GIVEN`."""
        found = find_candidates(self.view, self.scope, cue, self.filters)
        for candidate in found:
            candidate.relevance = probability(candidate.model, candidate.signals)
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda one: -one.relevance):
            best.setdefault(candidate.note.path, candidate)
        verdicts, place = [], 0
        for candidate in best.values():
            if candidate.relevance < THRESHOLD:
                reason = "it is not relevant enough"
            elif place >= MAX_NOTES or (place and candidate.relevance < _SECOND_NOTE):
                reason = "others are better"
            else:
                # An error says what happened, not which of a note's facts is asked about.
                question = None if cue.error or candidate.is_quoted else candidate.question
                reason = self.offer(candidate.note, candidate.chunks, question)
                # What an earlier prompt got keeps its place, or a repeated one would bring more.
                place += brief_id(candidate.note) not in self.given
            verdicts.append((candidate, reason))
        return verdicts

    def offer(
        self, note: Note, matched: Sequence[Chunk], question: EmbeddedCue | None = None
    ) -> str:
        """Gives a note, after any later one that changes it. Returns why not, or `GIVEN`."""
        later = self._later(note, matched[0], question)
        change = _likeliest(later)
        if change and change.chance == 1:
            self._give(change.note, [], f"This replaces “{note.title}” of {note.date}.")
            return "it is superseded"
        if note.is_retired and note.status != REJECTED:
            return f"it is {note.status}"
        remark = f"This is later than “{note.title}” of {note.date}, and may change it."
        if change and self._give(change.note, [change.chunk], remark) == _NO_ROOM:
            return _NO_ROOM
        # A note about a file or an error has other facts than the one that changed.
        if question and (unseen := unseen_change(matched[0].text, later, self._is_given)):
            return f"a later note may have changed it, such as {unseen.note.path}"
        return self._give(note, matched, change.warning if change else "")

    def change(self, note: Note, chunk: Chunk) -> LaterPassage | None:
        """The later passage that seems to change this one."""
        return _likeliest(self._later(note, chunk))

    def may_change(self, note: Note, chunk: Chunk) -> bool:
        """A tip or an article that was saved later does not change what a project does."""
        is_reference = self.scope.is_documented and self.scope.is_in_library(note)
        return not is_reference and self.may_give(note, chunk)

    def may_give(self, note: Note, chunk: Chunk) -> bool:
        return self.filters.passes(note) and self.scope.owner(note, chunk) is not Owner.ELSEWHERE

    def _later(
        self, note: Note, chunk: Chunk, question: EmbeddedCue | None = None
    ) -> list[LaterPassage]:
        find = partial(
            later_passages, self.view, self.scope, NoteChunk(note, chunk), question, self.may_change
        )
        found = find() if question else self.scope.cached((note.path, chunk), find)
        return [later for later in found if self.may_give(later.note, later.chunk)]

    def _is_given(self, later: LaterPassage) -> bool:
        return passage_id(later.note, later.chunk) in self.given

    def _give(self, note: Note, matched: Sequence[Chunk], remark: str) -> str:
        chunks = [c for c in answer_chunks(note, matched) if passage_id(note, c) not in self.given]
        if self.context.parts and self.context.room() < min(
            _LEAST_ROOM, sum(len(c.text) for c in chunks)
        ):
            return _NO_ROOM
        if not chunks:
            return "this conversation has it already"
        if embedders := self.view.embedded_in(note):
            remark = f"{remark} It is embedded in {embedders[0]}.".strip()
        if not self.context.add(excerpt(note, chunks, self.context.room(), remark), note):
            return _NO_ROOM
        self.given.update(passage_id(note, chunk) for chunk in (*chunks, *matched[:1]))
        return GIVEN


def _likeliest(later: list[LaterPassage]) -> LaterPassage | None:
    return next((passage for passage in later if passage.is_likely), None)
