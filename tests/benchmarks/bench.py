"""What every benchmark gets: scratch copies of the vault, a clock, and a table to fill."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.vault import Vault


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def median(action, inputs):
    return statistics.median(timed(action, item) for item in inputs)


def p95(seconds):
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def bare_start():
    """P, which makes times comparable. It drifts, so it is taken beside each measurement."""
    return median(lambda _: subprocess.run([sys.executable, "-c", "pass"]), range(21))


def read_queries(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines() if line.strip()]


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch
        self.queries = [row for file in options.queries for row in read_queries(file)]
        self.texts = [row["query"] for row in self.queries]
        self._copies = 0
        self._indexed = None
        self.row("P, a bare `python -c pass`", f"{bare_start() * 1000:.1f} ms")

    def copy(self):
        """A fresh copy of the vault, never indexed."""
        self._copies += 1
        root = self.scratch / f"vault{self._copies}"
        shutil.copytree(self.options.vault, root)
        vault = Vault(root)
        for setting in self.options.set:
            vault.set(*setting.split("=", 1))
        return vault

    @contextmanager
    def running(self):
        """A daemon on a fully indexed copy, which benchmarks share: leave it as you found it."""
        is_first = not self._indexed
        self._indexed = self._indexed or self.copy()
        try:
            seconds = timed(lambda: self._indexed.start().sync())
            while any(part["backlog"] for part in self._components() if part["name"] == "ocr"):
                time.sleep(1)
            if is_first:
                self.time_row("Indexing the shared copy", seconds)
            yield self._indexed
        finally:
            self._indexed.stop()

    def _components(self):
        return self._indexed.call("status")["components"]

    def row(self, name, value, target=""):
        print(f"| {name} | {value} | {target} |", flush=True)

    def time_row(self, name, seconds, target_p=None):
        value = f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
        self.row(
            name, f"{value}, {seconds / bare_start():.2f} P", f"{target_p} P" if target_p else ""
        )
