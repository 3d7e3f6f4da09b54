"""A parsed note, as every index sees it. Notes are never changed, only replaced."""

import datetime
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from indexers.vault.paths import stem

# Raise this when parsing or chunking changes: stored notes are then read again.
PARSER_VERSION = 5

# The statuses of a note that no longer holds, however the note spells them.
SUPERSEDED, DEPRECATED, REJECTED = "superseded", "deprecated", "rejected"
UNDECIDED = ("proposed", "draft", "pending")


DateOrder = Literal["", "day first", "month first"]  # how to read `03/04/2026`


class Kind(StrEnum):
    NOTE = "note"
    TEMPLATE = "template"  # it can be searched, but is never offered as knowledge
    CLIPPING = "clipping"  # someone else's text
    DAILY = "daily"
    MEETING = "meeting"
    DECISION = "decision"
    MEMORY = "memory"
    PROJECT = "project"  # a project's own note
    JOURNAL = "journal"  # notewatch's record of a conversation with Claude


class Placement(Struct, frozen=True, omit_defaults=True, gc=False):
    """What Obsidian's settings say of a path. A note is parsed again when this changes."""

    is_template: bool = False
    day: str = ""  # the ISO date of a daily note
    date_order: DateOrder = ""


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    """What `stat` says of a file. While it is the same, the file is not read."""

    modified_ns: int
    changed_ns: int  # catches tools that restore the modification time
    size: int
    mounted: bool  # on another file system than the vault's root

    def same_content(self, other: "Stamp") -> bool:
        """A good guess, for reports. Indexing compares whole stamps."""
        return (self.modified_ns, self.size) == (other.modified_ns, other.size)


class Link(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    target: str  # as written, without the part after `#`; empty within the same note
    line: int
    subpath: str = ""  # `Heading#Sub` or `^block`
    embed: bool = False
    field: str = ""  # the property or inline field that holds the link


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    line: int
    headings: tuple[str, ...]
    text: str  # what a reader sees
    targets: str  # the words in its links' addresses, for keyword search alone
    context: str = ""  # short properties, searched as part of the first chunk
    is_entry: bool = False  # a top-level bullet of a daily or meeting note, or a part of one
    mentions: tuple[str, ...] = ()  # in such a note, what may name this chunk's project


class Task(Struct, frozen=True, array_like=True, gc=False):
    line: int
    text: str
    mark: str  # the character in its box
    due: str  # an ISO date, or empty
    mentions: tuple[str, ...]  # what may name its project

    @property
    def state(self) -> str:
        """As in the Tasks plugin, to which every other mark is still to do."""
        states = {"x": "done", "X": "done", "-": "cancelled", "/": "in progress"}
        return states.get(self.mark, "open")


if TYPE_CHECKING:  # in a large vault they are packed: see `indexers.search.packing`
    Chunks = Sequence[Chunk]
    Links = Sequence[Link]
else:
    Chunks, Links = tuple[Chunk, ...], tuple[Link, ...]


class Note(Struct, frozen=True, omit_defaults=True, gc=False):
    path: str
    stamp: Stamp
    digest: int
    title: str
    chunks: Chunks  # never empty
    description: str = ""
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # in lower case, without `#`
    properties: dict[str, Any] = {}  # frontmatter and inline fields, keys in lower case
    links: Links = ()
    name: str = ""
    type: str = ""
    kind: Kind = Kind.NOTE
    status: str = ""  # in lower case
    projects: tuple[str, ...] = ()  # its `project` property alone: see `VaultView.projects`
    repositories: tuple[str, ...] = ()  # those it calls its own, as `owner/name` or `name`
    tasks: tuple[Task, ...] = ()
    # Where `chunks` are entries: the same text cut by section, as a language model reads it.
    sections: tuple[Chunk, ...] = ()
    placement: Placement = Placement()
    is_outdated: bool = False  # another parser made it, so its file is to be read again
    dated: str = ""  # the ISO date in its name, properties or text
    ambiguous_date: str = ""  # as written, in a note that has no other
    committed: str = ""  # for a note without one, the day on which git first saw it
    superseded_by: str = ""  # the link to the note that took its place
    language: str = ""  # empty when there is too little text to tell
    problem: str = ""
    masked: "Note | None" = None  # its copy without credentials, if it holds any

    def updated(self, **changes: Any) -> "Note":
        """A copy with other values for fields that hold no text. The masked copy follows."""
        return replace(self, **changes, masked=self.masked and replace(self.masked, **changes))

    @property
    def stem(self) -> str:
        return stem(self.path)

    @property
    def project(self) -> str:
        return self.projects[0] if self.projects else ""

    @property
    def warning(self) -> str:
        """The problem that `notewatch status` reports for this note."""
        if self.problem or not self.ambiguous_date:
            return self.problem
        return (
            f"In its date {self.ambiguous_date}, the day and the month could be either way round. "
            "Write it as YYYY-MM-DD, or set the date format in Obsidian's Daily notes."
        )

    @property
    def has_entries(self) -> bool:
        return self.kind in (Kind.DAILY, Kind.MEETING)

    @property
    def is_retired(self) -> bool:
        return self.status in (SUPERSEDED, DEPRECATED, REJECTED)

    @property
    def date(self) -> str:
        """The ISO day on which it was written. See `is_date_known`."""
        if self.dated:
            return self.dated
        seconds = min(max(0, self.stamp.modified_ns / 1e9), 2**37)  # a file can claim any year
        modified = datetime.date.fromtimestamp(seconds).isoformat()
        # A note can be older than the repository, but not newer than its last change.
        return min(self.committed or modified, modified)

    @property
    def is_date_known(self) -> bool:
        """If this is false, `date` is a guess: the day on which the file last changed."""
        return bool(self.dated or (self.committed and self.date == self.committed))
