"""Search, hooks, saves and memory in a vault ten times the size, with no text twice.

The first tenth is the vault itself, so that its queries still apply. In each other part the
notes have new names, their links follow them, and some words are exchanged for others. Embedding
them would take many minutes, so their vectors are those of the first part with noise added. That
leaves the work of a search the same, but says nothing of its quality.
"""

import random
import re
from pathlib import Path

import numpy as np

from indexers.store.lance.messages import VectorRows, Write
from indexers.store.lance.reader import INDEX_FOLDER, start_worker
from tests.benchmarks import latency
from tests.benchmarks.bench import timed

_LINK_OR_WORD = re.compile(r"\[\[([^\]|#\n]+)|(?<= )[a-z]{5,}(?=[ .,])")


def run(bench):
    root = bench.scratch / "tenfold"
    vault = bench.vault(root)
    if not any(root.iterdir()):
        make_tenfold(bench.options.vault, root)
        _index_with_derived_vectors(bench, vault)
    try:
        bench.time_row("Tenfold: restart, to the socket", timed(vault.start))
        vault.sync()
        latency.settle(vault)
        bench.prefix = "Tenfold: "
        latency.socket(bench, vault, targets=(1, 3, 600))
        bench.texts = [f"{text} ?" for text in bench.texts]  # the daemon remembers a query's vector
        for measure in (latency.hooks, latency.saves, latency.stats_after_edits):
            measure(bench, vault)
    finally:
        bench.prefix, bench.texts = "", [row["query"] for row in bench.queries]
        vault.stop()


def _index_with_derived_vectors(bench, vault):
    with bench.running() as small:
        pass
    with small.opened() as app:
        small.sync()
        (vectors,) = app.index.search.vectors
        model, real = vectors.model.fingerprint, vectors.export()
    vault.set("embedding.provider", "none")
    with vault.opened() as app:
        bench.time_row("Tenfold: first index, without vectors", timed(vault.sync))
        keys = sorted(set(app.index.search.layout.live_keys().tolist()))
    vault.set("embedding.provider", "local")
    chance, matrix = (
        np.random.default_rng(0),
        np.array([np.frombuffer(v, np.int8) for v in real.values()]),
    )
    with start_worker(Path(vault.paths.state, INDEX_FOLDER), 0) as worker:
        for start in range(0, len(keys), 10_000):
            part = keys[start : start + 10_000]
            rows = chance.choice(matrix, len(part))
            noisy = (rows * 0.8 + chance.integers(-20, 21, rows.shape)).astype(np.int8)
            made = [real.get(key) or row.tobytes() for key, row in zip(part, noisy, strict=True)]
            worker.call(Write(vectors=VectorRows(model, part, made)), type(None))


def make_tenfold(vault, target):
    notes = {file.relative_to(vault): file.read_text() for file in sorted(vault.rglob("*.md"))}
    words = sorted({word for text in notes.values() for word in re.findall(r" ([a-z]{5,}) ", text)})
    chance = random.Random(10)
    for part in range(10):

        def vary(match, part=part):
            if match[1]:
                return f"[[{match[1].rpartition('/')[2]} {part}"
            return chance.choice(words) if chance.random() < 0.3 else match[0]

        for path, text in notes.items():
            file = (
                target / f"Part {part}" / path.with_stem(f"{path.stem} {part}")
                if part
                else target / path
            )
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(_LINK_OR_WORD.sub(vary, text) if part else text)
