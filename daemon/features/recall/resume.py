"""Where the work stopped. Claude is given the journal only here: at the start, and when asked."""

import datetime
import re
from collections.abc import Callable, Iterator

from daemon.features.recall.context import quoted, source
from daemon.features.recall.conversations import passage_id
from daemon.features.recall.excerpt import excerpt
from daemon.features.recall.scope import Owner
from daemon.features.recall.selection import Selection
from daemon.runtime.project import project_names
from indexers.index.query.search import Hit
from indexers.search.filters import Filters
from indexers.search.terms import terms, words
from indexers.vault.kinds import LESSONS_TYPE
from indexers.vault.names import name_key
from indexers.vault.note import Chunk, Kind, Note, Task

# The headings of a journal note, and its property that names the conversation.
ASKED, ENDED, OPEN, FILES = "Asked", "How it ended", "Open", "Files changed"
SOURCE = "claude_source"

_RECENT_DAYS = 7  # for unfinished conversations before the last, and for tasks ahead
_PAUSE_DAYS = 45  # with daily notes for this long after it, an entry is not where work stopped
_EARLIER, _MAX_TASKS, _MAX_ENTRIES = 2, 5, 4
_NOTE_CHARS = 2000
_SEARCHED, _LEAST_MATCH, _AS_GOOD = 60, 0.5, 0.15
_EARLIER_WORK = re.compile(
    r"\b(?:le(?:ft|ave) off|where (?:did )?(?:i|we) le(?:ft|ave) (?:off|it|things)"
    r"|last (?:time|session|conversation|chat)"
    r"|(?:previous|earlier|yesterday's) (?:session|conversation|chat|work)|where (?:was i|were we)"
    r"|where (?:did|had|have) (?:i|we) (?:stop|get|got)\w*"
    r"|(?:(?:i|we) (?:was|were)|(?:was|were) (?:i|we)) (?:doing|working)"
    r"|(?:i|we) (?:did|do|started|finish\w*) [\w ]{0,40}(?:yesterday|last week)"
    r"|onde (?:eu |nós )?(?:paramos|parei|parámos|estávamos)|última (?:sessão|conversa))\b",
    re.IGNORECASE,
)
# As an order, and so not in "the upload should resume" or "the tests continue to fail".
_GO_ON = re.compile(
    r"^\W*(?:(?:ok|okay|hi|so|now|please|let'?s|can|could|we|you|i|want|to|time|vamos|pode)\W+)*"
    r"(?:continu(?:e|ing|a|ar)|resume|carry on|pick(?:ing)? (?:\w+ ){0,4}up|keep (?:going|working)"
    r"|(?:get |go )?back to|finish|retom(?:e|a|ar))\b",
    re.IGNORECASE,
)
_NO_SUBJECT = frozenset(
    words(
        """a an the this that those it its my our i we you us me of on in at to for from with about
        and or so then now ok okay hi please let lets s can could would want time what where which
        how did do does had have was were is are stuff thing things work working task job bit up
        again there here back off yesterday today week morning last remind tell far get got
        vamos pode com o os as do da de no na em que onde aquele aquela isso coisa ontem trabalho"""
    )
)


class _Among(Filters, kw_only=True):
    paths: frozenset[str]

    def predicate(self, members: object) -> Callable[[Note], bool]:
        return lambda note: note.path in self.paths

    def key(self) -> str:
        return f"among {hash(self.paths)}"


def last_conversation(selection: Selection) -> Iterator[tuple[Note, str]]:
    if not (entries := _entries(selection)):
        return
    last = entries[0]
    asked = _section(last, ASKED)
    parts = {
        ASKED: quoted(asked[0], 120) if asked else "",
        "Last asked": quoted(asked[-1], 120) if len(asked) > 1 else "",
        ENDED: quoted(" ".join(_section(last, ENDED)), 300),
        OPEN: quoted(" • ".join(_section(last, OPEN)), 300),
        FILES: quoted(", ".join(_section(last, FILES)[:4]), 120),
    }
    lines = (f"\n  {label}: {text}" for label, text in parts.items() if text)
    yield last, f"- The last conversation ({source(last)}; {_ending(last)}):{''.join(lines)}"


def left_open(selection: Selection) -> Iterator[tuple[Note, str]]:
    """By the conversations just before the last, which may have been about other work."""
    entries = _entries(selection)
    for note in entries[1 : 1 + _EARLIER]:
        is_recent = _ended(note) >= _days_from(_ended(entries[0]), -_RECENT_DAYS)
        if is_recent and (left := _section(note, OPEN)):
            yield note, f"- {source(note)}: {quoted(' • '.join(left), 200)}"


def last_daily_note(selection: Selection) -> Iterator[tuple[Note, list[Chunk]]]:
    """What the latest daily note that speaks of the project says of it."""
    scope, today = selection.scope, datetime.date.today().isoformat()
    notes = filter(None, map(selection.view.note, scope.members))
    days = (note for note in notes if note.kind is Kind.DAILY and note.date <= today)
    note = max(days, key=lambda day: (day.date, day.path), default=None)
    if note and note.date >= _days_from(_latest_day(selection, today), -_PAUSE_DAYS):
        own = [c for c in note.chunks if c.text and scope.seems_own(note, c)]
        yield from ((note, [chunk]) for chunk in own[-_MAX_ENTRIES:])


def _latest_day(selection: Selection, today: str) -> str:
    days = (note.date for note in selection.view.notes_where(_is_daily))
    return max((day for day in days if day <= today), default=today)


def last_lessons(selection: Selection) -> Iterator[tuple[Note, list[Chunk]]]:
    notes = filter(None, map(selection.view.note, selection.scope.members))
    lessons = (note for note in notes if note.type == LESSONS_TYPE and not note.is_retired)
    if note := max(lessons, key=lambda one: (one.date, one.path), default=None):
        yield note, [note.chunks[-1]]


def due_tasks(selection: Selection) -> Iterator[tuple[Note, str]]:
    """Those nearest to today, since a task that is a year overdue is seldom still meant."""
    view, scope, today = selection.view, selection.scope, datetime.date.today()
    horizon = _days_from(today.isoformat(), _RECENT_DAYS)
    found: list[tuple[Note, Task]] = [
        (note, task)
        for note in filter(None, map(view.note, scope.members))
        if note.tasks and not note.is_retired and selection.filters.passes(note)
        for task in note.tasks
        if "" < task.due <= horizon
        and task.state in ("open", "in progress")
        and _is_own_task(selection, note, task)
        and not _is_given(selection, note, task)
    ]
    found.sort(key=lambda f: (abs(datetime.date.fromisoformat(f[1].due) - today), f[0].path))
    for note, task in sorted(found[:_MAX_TASKS], key=lambda pair: pair[1].due):
        state = "Overdue since" if task.due < today.isoformat() else "Due"
        where = quoted(" ".join(f"{note.path}:{task.line}".splitlines()), 400)
        yield note, f"- {state} {task.due} ({where}): {quoted(' '.join(task.text.split()), 160)}"


def _is_given(selection: Selection, note: Note, task: Task) -> bool:
    return any(task.text in c.text and passage_id(note, c) in selection.given for c in note.chunks)


def _is_own_task(selection: Selection, note: Note, task: Task) -> bool:
    """A task that names no project is its note's, or in a daily note its entry's."""
    scope = selection.scope
    if named := selection.view.projects().of(note, task, scope.project):
        return scope.project in named
    entry = next((c for c in reversed(note.chunks) if c.line <= task.line), None)
    return scope.owner(note, entry if note.has_entries else None) is Owner.THIS_PROJECT


def answer_resuming(selection: Selection, prompt: str, session: str, is_first: bool) -> None:
    """Gives the journal note that a prompt such as "continue with the proration stuff" asks for."""
    subject = _resumed_subject(prompt, is_first)
    if subject is None:
        return
    is_anywhere = bool(subject) and not selection.scope.is_repository
    entries = [n for n in _entries(selection, is_anywhere) if n.properties.get(SOURCE) != session]
    note = _best_match(selection, subject, entries) if subject else next(iter(entries), None)
    if note and (given := passage_id(note, note.chunks[-1])) not in selection.given:
        room = min(selection.context.room(), _NOTE_CHARS)
        remark = f"An earlier conversation with Claude: {_ending(note)}."
        if selection.context.add(excerpt(note, note.chunks, room, remark), note):
            selection.given.add(given)


def _resumed_subject(prompt: str, is_first: bool) -> str | None:
    """None unless the prompt goes back to earlier work. Empty if it does not say to which.

    Once a conversation has a subject, "continue with the tests" means its own work.
    """
    for sentence in re.split(r"[.!?;:]\s|\n", prompt[:1000].replace("’", "'")):
        is_of_the_past = bool(_EARLIER_WORK.search(sentence))
        is_vague = bool(re.search(r"(?i)\b(?:stuff|thing|work|yesterday|ontem)\b", sentence))
        if not is_of_the_past and not ((is_first or is_vague) and _GO_ON.match(sentence)):
            continue
        rest = _EARLIER_WORK.sub(" ", _GO_ON.sub(lambda m: _object_of(m[0]), sentence))
        if subject := [w for w in re.findall(r"\w+", rest) if not _NO_SUBJECT.issuperset(words(w))]:
            return " ".join(subject)
        if is_of_the_past or is_first:
            return ""
    return None


def _object_of(order: str) -> str:
    """In "pick the proration work back up", the subject stands inside the verb."""
    return re.sub(r"(?is)^.*?\bpick\w*|.*", "", order, count=1)


def _best_match(selection: Selection, subject: str, entries: list[Note]) -> Note | None:
    if not entries:
        return None
    filters = _Among(paths=frozenset(note.path for note in entries))
    hits = selection.view.search(subject, "hybrid", _SEARCHED, filters, is_prompt=True).ranked
    least = max(_LEAST_MATCH, max(map(_match, hits), default=0) - _AS_GOOD)
    fitting = [hit for hit in hits if _match(hit) >= least]
    # The latest that was about the subject, rather than one that mentions it in passing.
    notes = [hit.note for hit in fitting]
    about = [note for note in notes if _was_asked(note, subject)]
    return max(about, key=_ended) if about else next(iter(notes), None)


def _was_asked(note: Note, subject: str) -> bool:
    asked = " ".join((note.title, *_section(note, ASKED)))
    wanted, found = (set(terms(text, note.language).split()) for text in (subject, asked))
    return 2 * len(wanted & found) > len(wanted)


def _match(hit: Hit) -> float:
    return max(hit.signals.get("coverage", 0), hit.signals.get("passage_near_words", 0))


def _entries(selection: Selection, of_any_project: bool = False) -> list[Note]:
    """The latest first. A project need not be known to anything but the journal."""
    view, scope = selection.view, selection.scope
    notes = view.notes_where(_is_journal)
    if notes and not of_any_project:
        projects, is_nowhere = view.projects(), scope.top.is_relative_to(view.root)
        name = "" if is_nowhere else next(iter(project_names(str(scope.top))), "")
        samples = {note.project: note for note in notes}  # the same name is the same project
        own = {
            project
            for project, note in samples.items()
            if name_key(project) == name_key(name)
            or (scope.project and project and projects.belongs(scope.project, note))
        }
        notes = [note for note in notes if note.project in own]
    return sorted(notes, key=lambda note: (_ended(note), note.path), reverse=True)


def _section(note: Note, heading: str) -> list[str]:
    chunks = (chunk for chunk in note.chunks if chunk.headings[-1:] == (heading,))
    lines = (line.strip().removeprefix("- ") for c in chunks for line in c.text.split("\n"))
    return list(filter(None, lines))


def _ending(note: Note) -> str:
    branch, ended = note.properties.get("branch"), _ended(note)[:16].replace("T", " ")
    where = f", on the branch {' '.join(str(branch).split())}" if branch else ""
    return quoted(f"last active {ended}{where}", 200)


def _ended(note: Note) -> str:
    ended = str(note.properties.get("ended", ""))
    return ended.replace(" ", "T") if re.match(r"\d{4}-\d\d-\d\d", ended) else note.date


def _days_from(day: str, days: int) -> str:
    try:
        return (datetime.date.fromisoformat(day[:10]) + datetime.timedelta(days)).isoformat()
    except (ValueError, OverflowError):
        return day


def _is_daily(note: Note) -> bool:
    return note.kind is Kind.DAILY


def _is_journal(note: Note) -> bool:
    return note.kind is Kind.JOURNAL
