"""The commands that settle what a review finds."""

import datetime
import shlex

from daemon.features.notes.file_names import wikilink
from daemon.features.notes.supersede import SUCCESSOR
from indexers.vault.note import Note
from indexers.vault.properties import lookup, texts

_REVIEWED = "reviewed"


def reviewed_on(note: Note) -> str:
    """Returns the ISO day on which the user last found the note in order, or nothing."""
    return next(texts(lookup(note.properties, _REVIEWED)), "")[:10]


def keep_command() -> str:
    return f"notewatch edit NOTE --set {_REVIEWED}={datetime.date.today()}"


def forget_command(note: Note) -> str:
    return _command("forget", note)


def supersede_command(old: Note, new: Note) -> str:
    return _command("edit", old, "--set", f"{SUCCESSOR}={wikilink(new.path)}")


def link_command(old: Note, new: Note) -> str:
    line = f"Changed on {new.date}: see {wikilink(new.path)}."
    # A note that is dated by its file would seem newer than the change once it is edited.
    date = () if old.is_date_known else ("--set", f"created={old.date}")
    return _command("edit", old, "--append", line, *date)


def _command(name: str, note: Note, *options: str) -> str:
    if note.path.startswith("-"):  # it would be read as an option
        return shlex.join(["notewatch", name, *options, "--", note.path])
    return shlex.join(["notewatch", name, note.path, *options])
