import random
from copy import deepcopy

import pytest

from indexers.index.index import Index
from indexers.index.reconcile import Reconciler
from indexers.privacy.protections import Protections
from tests.support.pictures import canvas

NAMES = ["a.md", "b.md", "one.canvas", "two.canvas", "x.pdf", "y.png", "z.docx"]
FOLDERS = ["Open", "Open/Deep", "Other", "Ignored"]


def reconciled(reconciler, paths):
    reconciler.read_now(reconciler.compare(paths))
    return reconciler


def view(index, indexer):
    texts = {path: (note.chunks, note.links) for path, note in index.notes.items()}
    return (
        texts,
        index.attachments,
        set(index.graph.edges()),
        indexer.wanted,
        indexer.visibility.private,
    )


def change_something(root, chance):
    """Returns the paths that a watcher would report."""
    path = f"{chance.choice(FOLDERS)}/{chance.choice(NAMES)}"
    file, targets = root / path, chance.sample(NAMES[2:], 2)
    first, second = chance.sample(["Open", "Other", "Ignored"], 2)
    if chance.random() < 0.1 and (root / first).exists():
        (root / first).rename(root / "swap")
        if (root / second).exists():
            (root / second).rename(root / first)
        (root / "swap").rename(root / second)
        return {first, second}
    file.parent.mkdir(parents=True, exist_ok=True)
    if chance.random() < 0.25:
        file.unlink(missing_ok=True)
    elif path.endswith(".canvas"):
        file.write_text(canvas(f"card {chance.random()}", files=targets))
    else:
        header = chance.choice(["", "---\nprivate: true\n---\n"])
        file.write_text(f"{header}![[{targets[0]}]] [[{targets[1]}]]")
    return {path}


@pytest.mark.parametrize("seed", range(6))
def test_after_any_changes_the_attachments_stand_as_in_a_fresh_build(tmp_path, seed):
    (root := tmp_path / "vault").mkdir()
    (root / ".notewatchignore").write_text("Ignored/")
    chance, index = random.Random(seed), Index([])
    live = reconciled(Reconciler(root, index), {""})
    for _ in range(50):
        reconciled(live, change_something(root, chance))
        # What is remembered is the one thing that a fresh build does not find in the vault.
        remembered = Protections(root, deepcopy(live.protections.stored()))
        fresh = reconciled(Reconciler(root, fresh_index := Index([]), remembered), {""})
        assert view(index, live.attachments) == view(fresh_index, fresh.attachments)


def test_an_images_note_can_be_held_back_while_it_waits_to_be_read(tmp_path):
    (tmp_path / ".notewatchignore").write_text("Diary.md")
    (tmp_path / "a.png").write_bytes(b"pixels")
    (tmp_path / "a.md").write_text(f"---\nhash: {'a' * 64}\n---\n![[a.png]]")
    reconciler = reconciled(Reconciler(tmp_path, index := Index([])), {""})
    assert "a.md" in index.notes
    (tmp_path / "Diary.md").write_text("![[a.png]]")
    reconciled(reconciler, {"a.md", "Diary.md"})
    assert not index.notes and not reconciler.backlog
