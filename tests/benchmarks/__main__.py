import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from tests import benchmarks
from tests.benchmarks.bench import Bench

modules = {
    found.name: importlib.import_module(f"tests.benchmarks.{found.name}")
    for found in pkgutil.iter_modules(benchmarks.__path__)
    if not found.name.startswith("_")
}
runnable = {name: module.run for name, module in modules.items() if hasattr(module, "run")}

parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Prints a Markdown table.")
parser.add_argument(
    "vault", nargs="?", type=Path, default="docs/example-vault", help="it is copied"
)
parser.add_argument(
    "queries",
    nargs="*",
    default=["tests/benchmarks/queries/example.jsonl"],
    help="JSON lines with `query` and `relevant`",
)
parser.add_argument("--only", nargs="+", choices=runnable, help="default: the main ones")
parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="settings")
parser.add_argument("--offtopic", nargs="+", default=[], help="prompts that no note answers")
parser.add_argument("--qmd", help="the path of the qmd program, to run it beside notewatch")
parser.add_argument("--memsearch", help="likewise")
options = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="bench") as scratch:
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ |= {"HOME": scratch, "NOTEWATCH_HOME": f"{scratch}/home"}
    for name in ("PYTHONDONTWRITEBYTECODE", "NOTEWATCH_VAULT"):
        os.environ.pop(name, None)
    print("| Work | Measured | Target |\n|---|--:|--:|")
    bench = Bench(options, Path(scratch))
    main = ["indexing", "latency", "mcp", "operations", "quality"]
    for name in options.only or main + ["peers"] * bool(options.qmd or options.memsearch):
        runnable[name](bench)
