"""The note that a person means by a name."""

from collections.abc import Callable
from pathlib import Path

from indexers.base.errors import NotewatchError
from indexers.base.paths import vault_path
from indexers.graph.graph import Graph
from indexers.graph.identity import own_names
from indexers.graph.schema import ENTITY, PROJECT, TAG, normal_name
from indexers.vault.names import name_key
from indexers.vault.paths import fold, is_note_path
from indexers.vault.syntax.wikilinks import WIKILINK


def files_named(
    graph: Graph,
    name: str,
    root: Path | None = None,
    allows: Callable[[str], bool] = lambda _: True,
) -> list[str]:
    """Returns the best matches: by path, then by the end of a path, by name, and by alias."""
    name = name.strip()
    if link := WIKILINK.fullmatch(name):
        name = link[2].replace("\\|", "|").partition("|")[0].partition("#")[0].strip()
    if root and name.startswith("/") and (inside := vault_path(str(root), name)):
        name = f"/{inside}"
    path, normal = name.removeprefix("./").removeprefix("/"), normal_name(name)
    endings = graph.resolver.ending_with(path)
    named = graph.identities.named[normal]
    for found in (
        [p for p in endings if p in (path, f"{path}.md")],
        [p for p in endings if fold(p) in (fold(path), f"{fold(path)}.md")],
        [] if name.startswith("/") else endings,
        [p for p in named if normal in own_names(graph.notes[p])],
        filter(is_note_path, named),
        named,
    ):
        if visible := [p for p in found if p in graph and allows(p)]:
            return [path] if path in visible else sorted(visible)
    return []


def single_match(name: str, found: list[str]) -> str:
    if not found:
        raise NotewatchError(
            f"There is no indexed note {name[:200]!r}. `notewatch search` finds notes, "
            "and `notewatch status FILE` says why one is not indexed."
        )
    if len(found) > 1:
        paths = ", ".join(found[:5])
        raise NotewatchError(f"{name!r} could be several notes. Give its path: {paths}.")
    return found[0]


def other_nodes_named(graph: Graph, name: str) -> list[str]:
    """The entities, the project and the tag that have this name or alias."""
    keys = graph.identities.keys_called(normal_name(name))
    folded = fold(name.strip())
    return [
        key for key in (*keys, PROJECT + name_key(name), TAG + folded.lstrip("#")) if key in graph
    ]


def find_node(graph: Graph, name: str, root: Path | None = None) -> str:
    """Returns the key of the file, entity, project or tag of this name, in that order."""
    if name in graph:
        return name
    files, others = files_named(graph, name, root), other_nodes_named(graph, name)
    has_extension = any(fold(path).endswith(fold(name.strip("[] "))) for path in files)
    if files and (has_extension or not others or any(map(is_note_path, files))):
        return single_match(name, files)
    return single_match(name, [key for key in others if key.startswith(ENTITY)] or others[:1])
