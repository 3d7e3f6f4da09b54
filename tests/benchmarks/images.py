"""Finding screenshots by OCR alone, and the time from a drop to a hit.

make bench ARGS="path/to/help-en tests/benchmarks/queries/images-help-en.jsonl --only images"

The vault's images are taken out and dropped under numbers, so that their names give nothing away.
They compete with all its notes, many of which explain the very thing that they show.
"""

import hashlib
import statistics
import time
from pathlib import Path

import psutil

from indexers.base.worker import CORES
from indexers.media.images.reader import MediaReader
from indexers.vault.image_files import is_image_path
from tests.benchmarks.bench import megabytes, read_queries, timed
from tests.support.pictures import picture
from tests.support.vault import eventually

QUERIES = Path(__file__).with_name("queries") / "images-help-en.jsonl"
TIMED = 9
SETTLE_SECONDS = 1


def run(bench):
    vault, pictures = bench.copy(), {}
    for file in sorted(vault.root.rglob("*")):
        if is_image_path(file.name):
            pictures[str(file.relative_to(vault.root))] = file.read_bytes()
            file.unlink()
    queries = [row for row in read_queries(QUERIES) if row["relevant"][0] in pictures]
    if not queries:
        return bench.row("Images", "not run: it needs `help-en`")
    (drop := vault.root / "Image drop").mkdir()
    try:
        vault.start().sync()
        contents = list(dict.fromkeys(pictures.values()))
        sample = contents[:: len(contents) // TIMED][:TIMED]
        _time_drops(bench, vault, drop, sample)
        rest = [data for data in contents if data not in sample]
        for number, data in enumerate(rest, TIMED):
            (drop / f"IMG_{number}.png").write_bytes(data)
        peak = 0
        while any(drop.iterdir()) and not vault.problems():
            peak = max(peak, _worker_memory(vault))
            time.sleep(0.2)
        vault.sync()
        _score(bench, vault, pictures, queries)
        bench.memory_row("The OCR worker's peak memory", peak)
        bench.time_row(
            "Until the idle worker exits", timed(eventually, lambda: not _worker_memory(vault), 60)
        )
    finally:
        vault.stop()


def _time_drops(bench, vault, drop, sample):
    """Each drop follows OCR alone on the same picture, in a worker with its models loaded."""
    reader, ratios, own, waits = MediaReader(CORES), [], [], []
    for number, data in enumerate(sample):
        reader.ocr(picture(""))  # which loads the models
        own.append(timed(reader.ocr, data))
        wanted = {"hash": hashlib.sha256(data).hexdigest()}
        start = time.perf_counter()
        (drop / f"IMG_{number}.png").write_bytes(data)
        eventually(lambda wanted=wanted: vault.find("image", properties=wanted), 120)
        waits.append(time.perf_counter() - start)
        ratios.append((waits[-1] - SETTLE_SECONDS) / own[-1])
    reader.close()
    bench.time_row("OCR alone, median", statistics.median(own[1:]))
    bench.time_row("From a drop to a hit, median", statistics.median(waits[1:]))
    bench.row(
        "The same less the settling wait, over OCR's time",
        f"{statistics.median(ratios[1:]):.2f}",
        "1.3",
    )
    bench.row("The first drop, which starts the worker", f"{waits[0]:.2f} s; OCR {own[0]:.2f} s")


def _score(bench, vault, pictures, queries):
    notes = {entry["hash"]: entry["path"] for entry in vault.call("image list")["images"]}
    for name, filters in (("among all notes", {}), ("with `--type image`", {"type": "image"})):
        found = 0
        for row in queries:
            right = {notes[hashlib.sha256(pictures[p]).hexdigest()] for p in row["relevant"]}
            found += bool(right & set(vault.find(row["query"], "hybrid", k=5, **filters)))
        share = f"{found / len(queries):.0%} ({found} of {len(queries)})"
        bench.row(f"The right image in the top five, {name}", share, "90%")


def _worker_memory(vault):
    try:
        children = psutil.Process(vault.process.pid).children()
        return sum(megabytes(c) for c in children if "indexers.media.images.worker" in c.cmdline())
    except psutil.Error:  # it has just exited
        return 0
