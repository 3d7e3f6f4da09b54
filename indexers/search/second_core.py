"""The thread that does a part of each search on another core."""

from concurrent.futures import ThreadPoolExecutor

# One is enough, since searches take turns at the index's lock. Its jobs must not take that lock.
on_second_core = ThreadPoolExecutor(1, "searcher").submit
