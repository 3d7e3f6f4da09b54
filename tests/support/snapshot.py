"""What must be the same in any two indexes of one vault."""

import shutil

from msgspec.structs import replace


def snapshot(vault):
    """Of a vault that is open in this process."""
    vault.sync()
    index = vault.app.index
    with index.lock:
        live = index.search.layout.live_keys()
        generated = [*vault.root.glob("MEMORY.md"), *vault.root.glob("Memory index/*")]
        return {
            "notes": {path: replace(note, stamp=None) for path, note in index.notes.items()},
            "vectors": [vectors.export(live) for vectors in index.search.vectors],
            "edges": sorted(index.graph.edges()),
            "generated": {file.name: file.read_bytes() for file in generated},
        }


def fresh_snapshot(vault, empty, enrich=False):
    """Of a first index of a copy of `vault`, made in the vault `empty`."""
    ours = shutil.ignore_patterns("MEMORY.md", "Memory index")  # not .git, which dates notes
    shutil.copytree(vault.root, empty.root, dirs_exist_ok=True, ignore=ours)
    with empty.opened():
        if enrich:
            empty.sync()
            empty.call("enrich")
        return snapshot(empty)
