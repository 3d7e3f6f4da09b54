"""What extraction costs, and what it does to search. A loopback mock plays the model.

Calls and input tokens follow from the vault's text. Output tokens depend on the model, so they
are not shown. The mock runs in this process, and waits as a model would.
"""

import itertools
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from daemon.api.client import Client
from tests.benchmarks.bench import megabytes, p95, timed
from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import extractions, read
from tests.support.redis_server import RedisServer

# A call's answer is about 2,000 tokens, so this is quicker than any real model.
THINKING_SECONDS = 2
SEARCHES = 500


@contextmanager
def daemon(bench, api, redis, embedding):
    vault = bench.copy()
    api.serve(vault, background=False, daily_calls=10**6, daily_tokens=10**10)
    vault.set("cache.url", redis.url)
    vault.set("embedding.provider", embedding)
    try:
        vault.start().sync()
        yield vault
    finally:
        vault.stop()


def search_times(vault, queries):
    times = []
    with Client(vault.paths) as client:
        for query in queries:
            times.append(timed(client.call, "search", {"query": query}))
            time.sleep(0.02)
    return times


def run(bench):
    mock = OpenAiMock(lambda request: time.sleep(THINKING_SECONDS) or read(request))
    with mock as api, RedisServer(bench.scratch) as redis:
        with daemon(bench, api, redis, "local") as vault:
            first_run(bench, api, vault)
            vault.stop()
            vault.start().call("reindex")
            again = vault.call("enrich")["calls"]
            bench.row("Model calls on a second run, after a restart and `reindex`", again, 0)
        before = len(api.requests)
        with daemon(bench, api, redis, "none") as vault:
            entities = vault.call("enrich")["entities"]
            calls = f"{len(api.requests) - before}, for {entities:,} entities"
            bench.row("Model calls by a second home that shares Redis", calls, 0)


def first_run(bench, api, vault):
    hundreds = vault.call("status")["notes"] / 100
    queries = list(itertools.islice(itertools.cycle(bench.texts), SEARCHES))
    search_times(vault, bench.texts)  # to warm it
    idle = search_times(vault, queries[::2])
    with ThreadPoolExecutor(1) as pool:
        enriching = pool.submit(vault.call, "enrich")
        busy = search_times(vault, itertools.takewhile(lambda _: not enriching.done(), queries))
        api.answer = read  # the rest need not take a quarter of an hour
        result = enriching.result()
    idle += search_times(vault, queries[1::2])
    assert not result["stopped"] and not result["failed"]
    bench.row("Extraction calls per 100 notes", f"{len(extractions(api)) / hundreds:.1f}", 15)
    bench.row("With descriptions", f"{result['calls'] / hundreds:.1f}", 15)
    tokens = f"{result['input_tokens'] / hundreds:,.0f}"
    bench.row("Input tokens per 100 notes, at four characters each", tokens)
    for name, measure in (("median", statistics.median), ("p95", p95)):
        before, during = measure(idle), measure(busy)
        value = f"{during * 1000:.2f} ms, {during / before:.2f} times its idle time"
        bench.row(f"Search during extraction, {name}", value, "unchanged")
    memory = megabytes(psutil.Process(vault.process.pid))
    bench.memory_row(f"Resident memory with {result['entities']:,} entities", memory)
