"""Reading notes from disk: a few in this process, a whole vault on several cores."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from queue import SimpleQueue

from msgspec import Struct
from msgspec.structs import replace

from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.base.worker import CORES, Worker, serve
from indexers.privacy.masked_notes import with_masked_copy
from indexers.vault.broken_headers import BROKEN_HEADER
from indexers.vault.note import Note, Placement, Stamp
from indexers.vault.parse import NotANote, parse_note
from indexers.vault.properties import count_private_lines, read_header
from indexers.vault.references import References, references_in
from indexers.vault.text import decode, read_bytes

_BATCH = 400
_FILES_PER_REQUEST = 25


class ReadJob(Struct, array_like=True):
    path: str
    stamp: Stamp
    known_digest: int | None
    private_lines: int = 0  # if it was private, how many of its lines said so
    placement: Placement = Placement()


class ReadOutcome(Struct):
    """The result of reading one file. With only the stamp set, its content is unchanged."""

    path: str
    stamp: Stamp
    note: Note | None = None
    left_out: NotANote | None = None
    refused: str = ""  # it cannot be indexed as it is, or is private with a broken header
    unreadable: str = ""  # it could not be read this time
    gone: bool = False
    references: References | None = None  # of a private note, whose attachments are private too
    private_lines: int = 0
    follows_image: bool = False  # it is a private image's own note


def read_note(root: Path, job: ReadJob) -> ReadOutcome:
    outcome = ReadOutcome(job.path, _distrust_if_recent(job.stamp))
    try:
        data = read_bytes(root / job.path)
        if digest(data) != job.known_digest:
            parsed = parse_note(job.path, outcome.stamp, data, job.placement)
            if job.private_lines or parsed is NotANote.PRIVATE:
                parsed = _keep_private(outcome, job, data, parsed)
            if isinstance(parsed, Note):
                outcome.note = with_masked_copy(parsed, data)
            else:
                outcome.left_out = parsed
    except (FileNotFoundError, NotADirectoryError):
        outcome.gone = True
    except OSError as error:
        outcome.unreadable = f"Cannot be read: {error.strerror}."
    except NotewatchError as error:
        outcome.refused = str(error)
    except Exception as error:  # one bad file never stops the rest
        outcome.refused = f"Cannot be parsed ({type(error).__name__}). Please report this."
    return outcome


def _keep_private(
    outcome: ReadOutcome, job: ReadJob, data: bytes, parsed: Note | NotANote
) -> Note | NotANote:
    """A private note stays private until a line that says so is removed."""
    text = decode(data)
    lines, is_marked = count_private_lines(text), parsed is NotANote.PRIVATE
    if not is_marked and lines < job.private_lines and text.strip():
        return parsed
    outcome.references, outcome.private_lines = references_in(data), lines or job.private_lines or 1
    problem = BROKEN_HEADER if lines else ""
    if is_marked:
        problem = read_header(text).problem
    if problem:
        outcome.refused = f"{problem} It stays private."
    return NotANote.PRIVATE


def _distrust_if_recent(stamp: Stamp) -> Stamp:
    """Invalidates a stamp from this clock tick, since a second write would not change it."""
    tick_ns = 20_000_000 if stamp.changed_ns % 10**9 else 2 * 10**9
    return (
        replace(stamp, changed_ns=0) if abs(time.time_ns() - stamp.changed_ns) < tick_ns else stamp
    )


class ReaderPool:
    """Reads one batch ahead, so that its workers go on while the last batch is indexed."""

    def __init__(self, root: Path) -> None:
        self._workers = [Worker(__spec__.name, str(root)) for _ in range(CORES)]
        self._idle = SimpleQueue[Worker]()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(CORES, "reader")
        self._ahead: tuple[list[ReadJob], Iterator[list[ReadOutcome]]] = ([], iter(()))

    def read_some(self, backlog: Mapping[str, ReadJob]) -> list[ReadOutcome]:
        """Returns the next batch, without the files that were edited since they were queued."""
        jobs, parts = self._ahead
        taken = {job.path for job in jobs}
        more = list(islice((job for job in backlog.values() if job.path not in taken), _BATCH))
        shares = [more[i : i + _FILES_PER_REQUEST] for i in range(0, len(more), _FILES_PER_REQUEST)]
        self._ahead = (more, self._threads.map(self._read, shares))
        pairs = zip(jobs, chain.from_iterable(parts), strict=True)
        return [outcome for job, outcome in pairs if backlog.get(job.path) == job]

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _read(self, share: list[ReadJob]) -> list[ReadOutcome]:
        worker = self._idle.get()
        try:
            return worker.call(share, list[ReadOutcome])
        finally:
            self._idle.put(worker)


if __name__ == "__main__":
    import gc
    import sys

    gc.freeze()
    gc.set_threshold(50_000)  # parsing makes many objects, and next to no cycles
    serve(list[ReadJob], lambda jobs: [read_note(Path(sys.argv[1]), job) for job in jobs])
