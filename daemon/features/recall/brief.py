"""What Claude is told when a conversation starts: the rules, the decisions and what is in force."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from daemon.features.recall.context import quoted, short_source, size
from daemon.features.recall.conversations import brief_id, passage_id
from daemon.features.recall.excerpt import body_chunks, chunk_text, conditions, sections
from daemon.features.recall.in_force import BindingText, statements_in_force
from daemon.features.recall.resume import (
    due_tasks,
    last_conversation,
    last_daily_note,
    last_lessons,
    left_open,
)
from daemon.features.recall.scope import has_globs
from daemon.features.recall.selection import Selection
from daemon.features.recall.successors import successor
from indexers.vault.note import REJECTED, UNDECIDED, Chunk, Kind, Note

_ITEM_CHARS, _DECISION_CHARS = 700, 450
_MAX_MISFITS = 5  # items that a section tries after it is nearly full

# Passages to quote, some sentences of one, or a finished line.
BriefItem = tuple[Note, list[Chunk] | BindingText | str]


class _Line(NamedTuple):
    note: Note
    chunks: list[Chunk]
    text: str
    is_whole: bool = True


class BriefSection(NamedTuple):
    title: str  # `{project}` stands for the project's name
    items: Callable[[Selection], Iterator[BriefItem]]  # the most important first
    share: float  # of the budget, at most. What is left over then goes round again.
    is_for_new_work: bool = False  # not for a subagent, nor after a compaction


def write_brief(selection: Selection, memory_index: str, is_new_work: bool) -> None:
    """`memory_index` is the path of MEMORY.md, if there is one."""
    context, project = selection.context, selection.scope.project
    name = quoted(project.name, 80) if project else ""
    footer = f"\nAn index of the vault is in {memory_index}." if memory_index else ""
    wanted = (section for section in SECTIONS if is_new_work or not section.is_for_new_work)
    drafts = [_Draft(selection, section, name) for section in wanted]
    room = whole = context.room() - size(footer) - 1
    for is_first_round in (True, False):
        for draft in drafts:
            room -= draft.fill(min(room, int(whole * draft.share)) if is_first_round else room)
    for draft in drafts:
        if draft.lines:
            context.add("\n".join((draft.heading, *draft.lines)), *draft.notes)
    if footer:
        context.add(footer)


class _Draft:
    def __init__(self, selection: Selection, section: BriefSection, project: str) -> None:
        self.heading, self.share = f"\n## {section.title.format(project=project)}", section.share
        self.lines: list[str] = []
        self.notes: list[Note] = []
        self._selection, self._items = selection, section.items(selection)
        self._misfits: list[BriefItem] = []
        self._quoted: set[int] = set()  # the passages, wholly or in part

    def fill(self, room: int) -> int:
        """Returns how much of the room it took."""
        used, given = 0, self._selection.given
        items, self._misfits = chain(self._misfits, self._items), []
        for note, chunks in items:
            if not (lines := self._lines(note, chunks)):
                continue
            cost = sum(size(line.text) + 1 for line in lines)
            cost += 0 if self.lines else size(self.heading) + 1
            if used + cost > room:
                self._misfits.append((note, chunks))
                if len(self._misfits) >= _MAX_MISFITS:
                    break
                continue
            used += cost
            for line in lines:
                self.lines.append(line.text)
                self.notes.append(line.note)
                passages = {passage_id(line.note, chunk) for chunk in line.chunks}
                self._quoted |= passages
                given.add(brief_id(line.note))
                if line.is_whole and size(chunk_text(line.note, line.chunks)) <= _ITEM_CHARS:
                    given |= passages
        return used

    def _lines(self, note: Note, content: list[Chunk] | BindingText | str) -> list[_Line]:
        """The item's own, after that of any later note that changes it."""
        given = self._selection.given | self._quoted
        if isinstance(content, str):
            return [_Line(note, [], content)]
        chunks = [content.chunk] if isinstance(content, BindingText) else content
        if not chunks or passage_id(note, chunks[0]) in given:
            return []
        if isinstance(content, BindingText):
            text = _line(note, content.text, content.chunk)
            own = _Line(note, chunks, text, is_whole="…" not in content.text)
        else:
            # The heading of a decision or of a day adds nothing.
            is_bare = len(chunks) == 1 and note.kind in (Kind.DECISION, Kind.DAILY)
            text = chunks[0].text if is_bare else chunk_text(note, chunks)
            own = _Line(note, chunks, _line(note, text, chunks[0]))
        if note.has_entries or not (later := self._selection.change(note, chunks[0])):
            return [own]
        remark = f" {later.warning}"
        change = _Line(later.note, [later.chunk], _line(later.note, later.chunk.text, later.chunk))
        # A few sentences are not worth the room if they may be outdated.
        kept = [] if isinstance(content, BindingText) else [own._replace(text=own.text + remark)]
        return kept if passage_id(later.note, later.chunk) in given else [change, *kept]


def _line(note: Note, text: str, chunk: Chunk) -> str:
    words = " ".join((*conditions(note), text.replace("### ", "").removeprefix("- "))).split()
    return f"- {short_source(note, chunk.line)}: {quoted(' '.join(words), _ITEM_CHARS)}"


def _current(selection: Selection, paths: Iterable[str]) -> Iterator[Note]:
    for note in filter(None, map(selection.view.note, paths)):
        is_live = not note.is_retired or note.status == REJECTED
        if is_live and selection.filters.passes(note) and not successor(selection.view, note):
            yield note


def _members(selection: Selection, *kinds: Kind) -> Iterator[Note]:
    """The project's notes of these kinds, the newest first."""
    notes = (n for n in map(selection.view.note, selection.scope.members) if n and n.kind in kinds)
    newest = sorted(notes, key=lambda note: (note.date, note.path), reverse=True)
    return _current(selection, (note.path for note in newest))


def _page(selection: Selection) -> Iterator[BriefItem]:
    project = selection.scope.project
    for note in _current(selection, [project.note] if project else []):
        yield note, body_chunks(note)[:3]


def _rules(selection: Selection) -> Iterator[BriefItem]:
    """A memory with `paths` waits until Claude opens such a file."""
    for note in _members(selection, Kind.MEMORY):
        if not has_globs(note):
            yield note, body_chunks(note)


def _preferences(selection: Selection) -> Iterator[BriefItem]:
    for note in _current(selection, selection.scope.preferences):
        if not has_globs(note):
            yield note, body_chunks(note)


def _decisions(selection: Selection) -> Iterator[BriefItem]:
    """A long decision is cut to its description, which is how its Decision section opens."""
    for note in _members(selection, Kind.DECISION):
        if note.status in UNDECIDED:
            continue
        body = body_chunks(note)
        stated = (chunk for chunk in sections(body) if len(chunk.text.split()) > 2)
        decided = body[0] if len(body) == 1 else next(stated, None)
        if decided and len(decided.text) <= _DECISION_CHARS:
            yield note, [decided]
        elif note.description:
            yield note, _line(note, note.description, note.chunks[0])


def _in_force(selection: Selection) -> Iterator[BriefItem]:
    """Without the passages that the sections above give whole, if they have room."""
    items = chain.from_iterable(f(selection) for f in (_page, _rules, _preferences, _decisions))
    taken = {passage_id(note, c) for note, some in items if isinstance(some, list) for c in some}
    find = partial(statements_in_force, selection.view, selection.scope, selection.may_give)
    for found in selection.scope.cached(statements_in_force, find):
        if passage_id(found.note, found.chunk) not in taken:
            yield found.note, found


def _stopped(selection: Selection) -> Iterator[BriefItem]:
    return chain(last_conversation(selection), last_daily_note(selection))


SECTIONS = (
    BriefSection("The project {project}", _page, 0.3),
    BriefSection("Where the work stopped", _stopped, 0.35, is_for_new_work=True),
    BriefSection("Tasks that are due", due_tasks, 0.15, is_for_new_work=True),
    BriefSection("Rules of {project}", _rules, 0.5),
    BriefSection("Standing preferences", _preferences, 0.25),
    BriefSection("Decided in {project}", _decisions, 0.25),
    BriefSection("In force now in {project}", _in_force, 0.35),
    BriefSection("Lessons of the last conversations", last_lessons, 0.2),
    BriefSection("Left open by earlier conversations", left_open, 0, is_for_new_work=True),
)
