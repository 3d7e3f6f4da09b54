import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TREES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts): ast.parse(file.read_text())
    for top in ("daemon", "indexers")
    for file in (ROOT / top).rglob("*.py")
}
# Each imports only those before it.
LAYERS = [
    *(f"indexers.{name}" for name in ("base", "vault", "privacy", "store", "models", "media")),
    *(f"indexers.{name}" for name in ("search", "graph", "index", "entities", "memory_index")),
    *(f"daemon.{name}" for name in ("settings", "runtime", "api", "terminal", "features")),
    *(f"daemon.{name}" for name in ("setup", "app", "hook", "mcp", "cli", "__main__")),
]
# These maintain the index and what is derived from it. All other features get a `VaultView`.
INDEX_OWNERS = (
    "daemon.app",
    "daemon.runtime.pipeline",
    "daemon.features.index",
    "daemon.features.cache.stage",
    "daemon.features.entities.extraction",
    "daemon.features.status.live",
)


def imports(module):
    """Anywhere in it: inside functions and under TYPE_CHECKING too."""
    names = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return {*names, *(f"{name}.__init__" for name in names)} & TREES.keys() - {module}


def importers(*modules):
    return {module for module in TREES if imports(module) & set(modules)}


def layer(module):
    return LAYERS.index(".".join(module.split(".")[:2]))


def loaded_by(module):
    code = (
        f"import sys; before = set(sys.modules); import {module}; print(*set(sys.modules) - before)"
    )
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    return {name.partition(".")[0] for name in names}


def test_a_layer_imports_only_those_below_it():
    pairs = [(module, other) for module in TREES for other in imports(module)]
    assert [(module, other) for module, other in pairs if layer(other) > layer(module)] == []


@pytest.mark.parametrize("depth", [3, 9], ids=["folders", "modules"])
def test_there_is_no_import_cycle(depth):
    def part(module):
        return ".".join(module.split(".")[: depth if ".features." in module else 9])

    graph = TopologicalSorter()
    for module in TREES:
        graph.add(part(module), *set(map(part, imports(module))) - {part(module)})
    graph.prepare()  # raises CycleError


def test_features_reach_notes_only_through_a_view():
    raw = importers("indexers.index.index", "indexers.index.reconcile", "indexers.index.store")
    assert [m for m in raw if m.startswith("daemon") and not m.startswith(INDEX_OWNERS)] == []


def test_only_the_gated_clients_can_reach_a_model_provider():
    clients = (f"indexers.models.llm.{name}" for name in ("openai_client", "program"))
    assert [m for m in importers(*clients) if not m.startswith("indexers.models.")] == []
    names = {m: {n.id for n in ast.walk(t) if isinstance(n, ast.Name)} for m, t in TREES.items()}
    callers = {module for module in TREES if "open_provider" in names[module]}
    assert callers == {"indexers.models.llm.llm", "indexers.models.llm.checks"}


def test_no_class_name_is_used_twice():
    classes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


@pytest.mark.parametrize("module", ["daemon.hook", "daemon.cli.main", "daemon.mcp.relay"])
def test_the_fast_paths_import_only_the_standard_library(module):
    assert loaded_by(module) - sys.stdlib_module_names == {"daemon", "indexers"}


def test_the_hook_does_without_the_slow_parts_of_the_standard_library():
    assert not {"json", "re", "typing", "pathlib"} & loaded_by("daemon.hook")


def test_the_store_is_read_before_the_slow_imports_and_a_start_imports_only_what_it_needs():
    assert not {"numpy", "tantivy", "yaml"} & loaded_by("daemon.cli.main, daemon.cli.opening")
    later = {"apscheduler", "yaml", "markdown_it", "onnxruntime", "ahocorasick_rs"}
    assert not later & loaded_by("daemon.cli.foreground")


def test_the_daemon_loads_heavy_libraries_only_on_first_use():
    heavy = {"lancedb", "pyarrow", "neo4j", "kglite", "openai", "PIL", "onnx", "redis"}
    heavy |= {"mcp", "mcp_types", "pydantic"}
    assert not heavy & loaded_by(
        "daemon.cli.foreground, daemon.runtime.scheduler; daemon.app.all_operations()"
    )
