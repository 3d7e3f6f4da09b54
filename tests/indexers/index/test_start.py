"""What a start takes from the store, and what it leaves undone."""

from pathlib import Path

from indexers.index import store
from indexers.search import views


def test_stored_terms_are_used_and_those_of_another_version_are_replaced(vault, monkeypatch):
    vault.set("embedding.provider", "none")
    vault.write("Tides.md", "# Tides\n\nThe `refreshHarbourCharts` job.\n\n## Läufe\n\nRunning.")
    made, note_terms = [], views.note_terms
    monkeypatch.setattr(views, "note_terms", lambda one: made.append(one.path) or note_terms(one))

    def start_and_search():
        made.clear()
        with vault.opened():
            vault.sync()
            found = vault.call("search", query="harbour runs laufe", mode="keyword")
        return found["results"], len(made)

    results, count = start_and_search()
    assert results and count == 1
    assert start_and_search() == (results, 0)
    monkeypatch.setattr(store, "_TERMS_MARK", b"another version:")
    assert start_and_search() == (results, 1)
    assert start_and_search() == (results, 0)


def test_the_model_that_is_loaded_early_yields_to_the_settings_and_to_damaged_records(vault):
    def mode():
        return vault.cli("search", "ebb and flow")["mode"]

    vault.write("Tides.md", "Twice a day.")
    assert [mode(), mode()] == ["hybrid", "hybrid"]
    vault.set("embedding.provider", "none")
    assert mode() == "keyword"
    vault.set("embedding.provider", "local")
    assert mode() == "hybrid"
    Path(vault.paths.state, "records.sqlite").write_bytes(b"damaged" * 1000)
    assert mode() == "hybrid"


def test_a_search_with_no_daemon_updates_the_memory_index_only_after_a_change(vault):
    vault.set("embedding.provider", "none")
    vault.write("Tides.md", "Twice a day.")
    vault.write("Diary.md", "Of the day.")
    vault.cli("search", "day")
    assert "Diary" in vault.read("MEMORY.md")
    vault.write("Diary.md", "---\nprivate: true\n---\nOf the day.")
    assert [result["path"] for result in vault.cli("search", "day")["results"]] == ["Tides.md"]
    assert "Diary" not in vault.read("MEMORY.md")
    (vault.root / "MEMORY.md").unlink()
    vault.cli("search", "day")
    assert not (vault.root / "MEMORY.md").exists()
