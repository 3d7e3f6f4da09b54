"""Making glibc's allocator give memory back. Left alone, it keeps twice what is in use."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "malloc_trim")
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_LARGE_JOB_SECONDS = 0.05  # of processor time


def limit_arenas() -> None:
    """tantivy starts a thread for each commit, and each would fill an arena of its own."""
    if _IS_GLIBC:
        _LIBC.mallopt(_ARENA_MAX, 2)
        _LIBC.mallopt(_MMAP_THRESHOLD, 4 << 20)  # above the model's largest scratch buffer
        _LIBC.mallopt(_TRIM_THRESHOLD, 32 << 20)


def release_memory() -> None:
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Gives back what a job has freed, if the job was large."""
    start = time.thread_time()
    yield
    if time.thread_time() - start > _LARGE_JOB_SECONDS:
        release_memory()
