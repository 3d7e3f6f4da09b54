"""A progress bar with an estimate, for long work in a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

from indexers.base.errors import NotewatchError

if TYPE_CHECKING:
    from daemon.app import App

_POLL_SECONDS = 0.4
# Each phase's label, and the smallest backlog that gets a bar.
_PHASES = {
    "to_import": ("Importing", 1),
    "to_read": ("Reading notes", 100),
    "to_embed": ("Embedding notes", 20),
    "to_enrich": ("Asking the model", 1),
}


def app_progress(app: "App") -> AbstractContextManager[None]:
    from msgspec import to_builtins

    return progress_bar(lambda: to_builtins(app.gate.call("progress", {})))


@contextmanager
def progress_bar(read: Callable[[], dict[str, int]]) -> Iterator[None]:
    """Shows a bar whenever `read` reports a backlog."""
    done = Event()
    thread = Thread(target=_follow, args=(read, done), daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield
    finally:
        done.set()
        if thread.is_alive():
            thread.join()


def _follow(read: Callable[[], dict[str, int]], done: Event) -> None:
    with suppress(NotewatchError, OSError):  # the command itself reports a lost daemon
        while not done.wait(_POLL_SECONDS):
            counts = read()
            if phase := next((p for p, (_, least) in _PHASES.items() if counts[p] >= least), None):
                _show(phase, counts[phase], read, done)


def _show(phase: str, total: int, read: Callable[[], dict[str, int]], done: Event) -> None:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {n}/{total}, {remaining} left"
    with tqdm(desc=_PHASES[phase][0], total=total, bar_format=layout, leave=False) as bar:
        while not done.wait(_POLL_SECONDS) and (count := read()[phase]):
            bar.total = max(bar.total, count)
            bar.update(bar.total - count - bar.n)
