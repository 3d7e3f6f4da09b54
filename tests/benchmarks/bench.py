"""What every benchmark gets: scratch copies of the vault, a clock, and a table to fill."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from daemon.settings.paths import VaultPaths, known_vaults
from tests.support.vault import BIN, Vault

MB = 2**20
_START_SECONDS = 300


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


def megabytes(process):
    """Resident, with its workers."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / MB


def forget_deleted_vaults():
    """A new copy would pass for one of them after a move, and take over its index."""
    for paths in map(VaultPaths, known_vaults()):
        if not Path(paths.vault).exists():
            for folder in {paths.config, paths.state}:
                shutil.rmtree(folder)


class BenchVault(Vault):
    def start(self, env=None):
        """It asks the socket directly, since `connect` would replace an earlier version."""
        command = [self.bin / "notewatch", "run", "--quiet", self.root]
        self.process = subprocess.Popen(command, env=os.environ | (env or {}))
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                self.call("progress")
                return self
            time.sleep(0.01)
        self.kill()
        raise AssertionError("the daemon did not start")


class Bench:
    """One install's measurements. Those of the install that is compared with are only kept."""

    def __init__(self, options, scratch, bin=BIN, compared_with=None):
        self.transient = scratch / "transient"
        shutil.rmtree(self.transient, ignore_errors=True)  # --keep does not keep it
        self.transient.mkdir(parents=True)
        self.options, self.scratch, self.bin = options, scratch, bin
        self.queries = [row for file in options.queries for row in read_queries(file)]
        self.texts = [row["query"] for row in self.queries]
        self.shared_root = scratch / "vault"
        self.is_other = bin is not BIN
        self.prefix = ""  # of each row's name
        self.other, self._rows = compared_with, {}

    def vault(self, root):
        vault = BenchVault(root)
        vault.bin = self.bin
        for setting in self.options.set:
            vault.set(*setting.split("=", 1))
        return vault

    def copy(self, root=None):
        """A fresh copy of the vault, never indexed."""
        forget_deleted_vaults()
        root = root or Path(tempfile.mkdtemp(dir=self.transient))
        shutil.copytree(self.options.vault, root, dirs_exist_ok=True)
        return self.vault(root)

    @contextmanager
    def running(self):
        """A daemon on a fully indexed copy, which benchmarks share: leave it as you found it."""
        vault = (self.vault if self.shared_root.exists() else self.copy)(self.shared_root)
        try:
            vault.start().sync()
            while any(
                p["backlog"] for p in vault.call("status")["components"] if p["name"] == "ocr"
            ):
                time.sleep(1)
            yield vault
        finally:
            vault.stop()

    def print_header(self):
        compared = ["The other install", "Its multiple"] if self.other else []
        names = ["Measured", *compared, "Target"]
        print(f"| Work | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
        self.row("P, a bare `python -c pass`", f"{bare_start() * 1000:.1f} ms")

    def row(self, name, value, target="", amount=None):
        """`amount` is the number to compare, of which less is better."""
        name = self.prefix + name
        self._rows[name] = value, amount
        cells = [name, value]
        if self.other:
            other_value, other_amount = self.other._rows.get(name, ("", None))
            cells += [
                other_value,
                f"{other_amount / amount:.2f}" if amount and other_amount else "",
            ]
        if not self.is_other:
            print(f"| {' | '.join(cells)} | {target} |", flush=True)

    def time_row(self, name, seconds, target=""):
        """A target that is a number is in P."""
        value = f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
        target = target if isinstance(target, str) else f"{target} P"
        self.row(name, f"{value}, {seconds / bare_start():.2f} P", target, seconds)

    def memory_row(self, name, size, target=""):
        self.row(name, f"{size:.0f} MB", target and f"{target} MB", size)
