"""memsearch and qmd beside notewatch, each with its own home and its own copy of the vault."""

import os
import statistics
import subprocess

from indexers.models.defaults import ENGLISH
from tests.benchmarks.bench import median, timed
from tests.benchmarks.indexing import first_index
from tests.benchmarks.latency import socket_seconds

# Its library, already loaded, is its fastest way to search. Prints the median in seconds.
_MEMSEARCH_WARM = f"""
import asyncio, statistics, sys, time
from memsearch import MemSearch

async def main():
    memory, seconds = MemSearch(embedding_provider="onnx", embedding_model="{ENGLISH}"), []
    for query in sys.argv[1:]:
        start = time.perf_counter()
        assert await memory.search(query, top_k=10)
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds))

asyncio.run(main())
"""


def run(bench):
    texts = [text.lstrip("-") for text in bench.texts[:25]]
    vault = bench.copy()
    by_words, complete = first_index(vault)
    socket = statistics.median(socket_seconds(vault, bench.texts[25:] or texts))
    command = median(lambda text: vault.run("search", text).check_returncode(), texts)
    sync = median(lambda _: vault.run("sync").check_returncode(), range(9))
    vault.stop()

    def compare(name, ours, theirs, target):
        times = f"{ours * 1000:,.1f} ms against {theirs * 1000:,.0f} ms"
        bench.row(name, f"{theirs / ours:.1f} times faster: {times}", target)

    if program := bench.options.qmd:
        qmd = _peer(bench, "qmd", program)
        theirs = timed(qmd, "collection", "add", bench.copy().root, "--name", "notes")
        compare("First index until keywords answer, beside qmd", by_words, theirs, "1.5 times")
        theirs = median(lambda text: qmd("search", text), texts)
        compare("The search command, beside qmd", command, theirs, "3 times")
        theirs = median(lambda _: qmd("update"), range(3))
        compare("`sync` with nothing changed, beside qmd", sync, theirs, "8 times")
    if program := bench.options.memsearch:
        memsearch = _peer(bench, "memsearch", program)
        memsearch("config", "set", "embedding.provider", "onnx")
        memsearch("config", "set", "embedding.model", ENGLISH)
        theirs = timed(memsearch, "index", bench.copy().root)
        compare("First index, complete, beside memsearch", complete, theirs, "5 to 15 times")
        python = _peer(bench, "memsearch", os.path.join(os.path.dirname(program), "python"))
        theirs = float(python("-c", _MEMSEARCH_WARM, *texts))
        compare("Warm search, beside memsearch", socket, theirs, "5 times")


def _peer(bench, name, program):
    home = bench.transient / name
    home.mkdir(exist_ok=True)
    quiet = dict.fromkeys(
        ("DO_NOT_TRACK", "HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"), "1"
    )
    environment = os.environ | quiet | {"HOME": str(home)}
    return lambda *words: subprocess.check_output(
        [program, *words], env=environment, cwd=home, stderr=subprocess.DEVNULL
    )
