"""Packing unanswered passages into calls, and making those calls."""

from collections.abc import Callable, Iterable, Iterator
from threading import Lock, Thread
from typing import TypeVar

from indexers.entities.attempts import MAX_ATTEMPTS
from indexers.entities.evidence import supported_facts
from indexers.entities.extractions import Extractions
from indexers.entities.passages import Passage
from indexers.entities.prompt import Extraction
from indexers.models.llm.llm import Llm
from indexers.models.llm.provider import BadAnswerError
from indexers.privacy.outbound import HeldBackError

T = TypeVar("T")

_OVERHEAD = 40  # characters around a passage; also what bounds a batch of very short notes
# After each failure a passage goes into a smaller batch, and finally alone. So a passage that the
# model cannot handle costs the others in its batch a retry, but not their facts.
_SHARES = (1, 1 / 4, 0)


def pack(
    extractions: Extractions, paths: Iterable[str], chars: int, ignore_attempts: bool = False
) -> Iterator[list[Passage]]:
    """Yields batches in the order of the notes. Text that several notes share is sent once."""
    batches: list[list[Passage]] = [[] for _ in _SHARES]
    sizes, seen = [0] * len(_SHARES), set()
    for path in paths:
        for passage in extractions.unanswered(path):
            attempt_key = extractions.attempt_key(passage.key)
            tries = 0 if ignore_attempts else extractions.attempts.count(attempt_key)
            if tries >= MAX_ATTEMPTS or passage.key in seen:
                continue
            seen.add(passage.key)
            size = len(passage.text.encode(errors="replace")) + len(passage.title) + _OVERHEAD
            if batches[tries] and sizes[tries] + size > chars * _SHARES[tries]:
                yield batches[tries]
                batches[tries], sizes[tries] = [], 0
            batches[tries].append(passage)
            sizes[tries] += size
    yield from filter(None, batches)


def extract(extractions: Extractions, llm: Llm, batch: list[Passage], reserve: float = 0) -> None:
    """Makes at most one call. A bad answer counts against its passages; other failures raise."""
    paths = {passage.path for passage in batch}
    # Since it was packed, notes may have changed, or another machine may have paid.
    extractions.load(paths, count=False)
    if not (batch := [p for p in batch if p.key in extractions.pending.get(p.path, ())]):
        return
    question = extractions.ontology.question(batch)
    try:
        found, route = llm.call(question, Extraction, {p.path for p in batch}, reserve=reserve)
    except BadAnswerError as error:
        extractions.attempts.add(
            [extractions.attempt_key(passage.key) for passage in batch], str(error)
        )
    except HeldBackError:
        pass
    else:
        extractions.store(
            route.name, [(p, supported_facts(found, p, extractions.ontology)) for p in batch]
        )
    extractions.load(paths, ask_shared=False, count=False)


def in_parallel(items: Iterable[T], work: Callable[[T], None], threads: int) -> None:
    """Takes the next item whenever a thread is free, and stops taking at the first failure."""
    source, lock = iter(items), Lock()
    errors: list[Exception] = []

    def run() -> None:
        try:
            while True:
                with lock:
                    if errors or (item := next(source, None)) is None:
                        return
                work(item)
        except Exception as error:
            errors.append(error)

    # Not a pool's threads, which would hold up the program's exit for a call in flight.
    running = [Thread(target=run, name="llm", daemon=True) for _ in range(threads)]
    for thread in running:
        thread.start()
    for thread in running:
        thread.join()
    if errors:
        raise errors[0]
