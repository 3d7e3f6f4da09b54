"""Tool calls through `notewatch mcp`, from writing the request to parsing the reply."""

import statistics
import time

import psutil

from tests.benchmarks.bench import median, megabytes, p95, timed
from tests.support.mcp import McpClient


def run(bench):
    with bench.running() as vault:
        start = time.perf_counter()
        with McpClient(vault) as client:
            client.request("tools/list")
            bench.time_row("MCP: from launch to the list of tools", time.perf_counter() - start)
            _reading(bench, client)
            memory = megabytes(psutil.Process(client.process.pid))
            bench.memory_row("MCP: the server's resident memory", memory, 20)
            _writing(bench, client)
        vault.sync()


def _reading(bench, client):
    def search(text):
        return client.call("search", query=text)

    seconds = [timed(search, text) for text in bench.texts]  # once: the daemon remembers queries
    bench.time_row("An MCP search call", statistics.median(seconds), 1)
    bench.time_row("An MCP search call, p95", p95(seconds))
    paths = [hit["path"] for text in bench.texts[:5] for hit in search(text)["results"]]
    bench.time_row("MCP `read`", median(lambda path: client.call("read", note=path), paths))
    bench.time_row("MCP `list`", median(lambda _: client.call("list"), range(20)))


def _writing(bench, client):
    paths = []

    def remember(text):
        paths.append(client.call("remember", text=text)["path"])

    def edit(path):
        client.call("edit", note=path, append="Confirmed.")

    bench.time_row("MCP `remember`, until found by meaning", median(remember, bench.texts[:20]))
    bench.time_row("MCP `edit`, until found by meaning", median(edit, paths))
    bench.time_row("MCP `forget`", median(lambda path: client.call("forget", note=path), paths))
