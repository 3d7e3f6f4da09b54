from tests.support.vault import eventually


def test_a_saved_note_comes_back_from_the_socket_and_the_cli(vault):
    vault.write("Old.md", "Sourdough needs a lively starter.")
    vault.start()
    vault.write("Ops/Backups.md", "# Nightly\n\nThe database is dumped to tape at midnight.")

    assert eventually(lambda: vault.find("tape")) == ["Ops/Backups.md"]
    vault.sync()
    (result, *_) = vault.cli("search", "when do we save a copy of our data")["results"]
    assert (result["path"], result["heading"], result["line"]) == ("Ops/Backups.md", "Nightly", 1)
    assert "[Backups](Ops/Backups.md) — The database is dumped" in vault.read("MEMORY.md")
