"""Writes to one note at the same time, and writes that its permissions forbid."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from indexers.base.errors import NotewatchError


@pytest.fixture
def notes(vault):
    vault.set("embedding.provider", "none")
    vault.write("Ferry.md", "At nine.\n")
    with vault.opened():
        yield vault


def successes(vault, *calls):
    def attempt(call):
        try:
            return bool(vault.call(call[0], **call[1]))
        except NotewatchError:
            return False

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(attempt, calls))


def test_an_edit_beside_forget_never_brings_the_note_back(notes):
    for number in range(10):
        name = f"Tide {number}.md"
        notes.write(name, "At noon.\n")
        edit, forget = ("edit", {"note": name, "append": "Later."}), ("forget", {"note": name})
        edited, forgotten = successes(notes, edit, forget)
        assert forgotten and not (notes.root / name).exists()
        assert ("Later." in notes.read(f".trash/{name}")) == edited


def test_of_four_successors_one_wins(notes):
    calls = [("remember", {"text": f"At {hour}.", "supersedes": "Ferry"}) for hour in range(4)]
    assert sum(successes(notes, *calls)) == 1
    assert len(set(notes.root.rglob("*.md")) - {notes.root / "MEMORY.md"}) == 2


def test_read_only_files_stay_as_they_are(notes):
    notes.sync()
    files = [notes.root / "Ferry.md", notes.root / "MEMORY.md"]
    before = [file.read_bytes() for file in files]
    for file in files:
        file.chmod(0o444)
    for method, params in (
        ("edit", {"note": "Ferry", "append": "More."}),
        ("forget", {"note": "Ferry"}),
        ("remember", {"text": "At ten.", "supersedes": "Ferry"}),
    ):
        with pytest.raises(NotewatchError, match="read-only"):
            notes.call(method, **params)
    notes.write("Tides.md", "At noon.\n")
    notes.call("sync")

    assert "read-only" in notes.problems()["MEMORY.md"]
    assert [file.read_bytes() for file in files] == before
