"""`import claude`: a thousand transcripts, the same again, and one of 200 MB."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

from tests.benchmarks.bench import MB, megabytes, timed
from tests.support.transcripts import TranscriptWriter

OUTPUT = "src/billing/invoice.py:12: total = sum(line.amount for line in lines)\n" * 100


def run(bench):
    many, huge = bench.scratch / "many", bench.scratch / "huge"
    choose = random.Random(1).choice
    for number in range(1000):
        repo = bench.scratch / f"code/project-{number % 10}"
        (repo / ".git").mkdir(parents=True, exist_ok=True)
        start = f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}T{number % 24:02}:{number % 59:02}"
        one = TranscriptWriter(many, repo, f"session-{number}", start)
        for _ in range(5):
            exchange(one, f"{choose(bench.texts)} ({number})")
    one = TranscriptWriter(huge, repo, "huge")
    while not one.lines or one.file.stat().st_size < 200 * MB:
        exchange(one, choose(bench.texts))
    vault = bench.copy()
    vault.start().sync()
    try:
        measure(bench, vault, "Importing one transcript", huge, 1)
        measure(bench, vault, "Importing 1,000 transcripts", many, 1000)
        measure(bench, vault, "Importing them again", many, 0)
    finally:
        vault.stop()
        shutil.rmtree(many)
        shutil.rmtree(huge)


def exchange(one, prompt):
    file = f"src/module_{one.lines % 97}.py"
    one.user(prompt).tool("Read", OUTPUT, file_path=str(one.cwd / file))
    one.bash(f"grep -rn total_{one.lines} src", OUTPUT).bash("pytest -q", OUTPUT, fails=True)
    one.edit(file).bash("pytest -q", OUTPUT)
    one.claude(f"I changed `{file}` for: {prompt}. The tests pass. The docs are not yet updated.")


def measure(bench, vault, name, home, expected):
    def load():
        assert (
            vault.cli("import", "claude", "--from", home / ".claude")["conversations"] == expected
        )

    daemon = psutil.Process(vault.process.pid)
    before = peak = megabytes(daemon)
    cpu = sum(daemon.cpu_times()[:2])
    with ThreadPoolExecutor() as pool:
        job = pool.submit(timed, load)
        while wait([job], 0.02).not_done:
            peak = max(peak, megabytes(daemon))
    cpu = sum(daemon.cpu_times()[:2]) - cpu
    size = sum(file.stat().st_size for file in home.rglob("*.jsonl")) / MB
    memory = f"the daemon's memory from {before:.0f} to at most {peak:.0f} MB"
    bench.row(f"{name} ({size:.0f} MB)", f"{job.result():.1f} s, {cpu:.1f} s of CPU; {memory}")
    vault.sync()
