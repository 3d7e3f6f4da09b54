"""Restoring a backup releases nothing, whether the backup or the present state holds it back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from daemon.setup.backup import restore_backup
from tests.support.pictures import canvas

PRIVATE = "---\nprivate: true\n---\n"


@pytest.fixture
def vault(vault):
    vault.set("embedding.provider", "none")
    vault.set("memory_index.enabled", False)  # its line of rules would hide a lost protection
    vault.write("Diary/Monday.md", "A zebra came to lunch.")
    vault.write("Plan.md", "The plan.")
    return vault


@pytest.fixture
def backup(home):
    return home / "old.zip"


def seen(vault, backup=None):
    """What Claude finds once the index has caught up. It can also make a backup."""
    with vault.opened():
        vault.sync()
        if backup:
            vault.call("backup", path=str(backup))
        return set(vault.find("zebra", for_claude=True))


def rename(vault, old, new):
    (vault.root / old).rename(vault.root / new)


def restrict(vault):
    vault.set("claude.exclude", "Diary")


def exclude(vault):
    vault.write(".notewatchignore", "Diary/")


@pytest.mark.parametrize("add_rule", [restrict, exclude])
@pytest.mark.parametrize("is_noticed", [True, False])
def test_a_folder_that_got_a_rule_and_a_new_name_since(vault, backup, add_rule, is_noticed):
    assert seen(vault, backup)
    add_rule(vault)
    vault.write("Diary/Monday.md", "A zebra came to dinner.")
    assert not seen(vault)
    rename(vault, "Diary", "Journal")
    vault.write("Journal/Tuesday.md", "The zebra stayed.")
    assert not (is_noticed and seen(vault))

    assert restore_backup(vault.paths, backup).warnings == (
        ["Kept Diary in claude.exclude, which the backup does not have."]
        if add_rule is restrict
        else []
    )

    assert not seen(vault)
    rename(vault, "Journal", "Log")
    assert not seen(vault)
    vault.cli("privacy", "release", "Log")
    assert seen(vault) == {"Log/Monday.md", "Log/Tuesday.md"}


def test_the_rule_still_ends_what_memory_md_lists_since(vault, backup):
    vault.set("memory_index.enabled", True)
    seen(vault, backup)
    restrict(vault)
    seen(vault)
    rename(vault, "Diary", "Journal")
    seen(vault)
    restore_backup(vault.paths, backup)
    assert not seen(vault)
    vault.set("claude.exclude", "[]")
    assert seen(vault)


def test_an_attachment_that_a_private_note_embedded_since(vault, backup):
    vault.write("Scan.canvas", canvas("A zebra."))
    assert "Scan.canvas" in seen(vault, backup)
    note = vault.write("Secret.md", f"{PRIVATE}![[Scan.canvas]]")
    seen(vault)
    note.unlink()
    assert "Scan.canvas" not in seen(vault)
    restore_backup(vault.paths, backup)
    assert "Scan.canvas" not in seen(vault)


def test_a_note_that_became_private_and_lost_its_header_since(vault, backup):
    seen(vault, backup)
    vault.write("Diary/Monday.md", f"{PRIVATE}A zebra.")
    seen(vault)
    vault.write("Diary/Monday.md", "Pasted text.\n\nprivate: true\n\nA zebra.")
    assert not seen(vault)
    restore_backup(vault.paths, backup)
    assert not seen(vault)


@pytest.mark.parametrize("name", ["Journal", "Log"])
def test_the_backup_brings_back_what_a_lost_state_forgot(vault, backup, name):
    restrict(vault)
    seen(vault)
    rename(vault, "Diary", "Journal")
    assert not seen(vault, backup)
    shutil.rmtree(vault.paths.state)
    rename(vault, "Journal", name)
    vault.set("claude.exclude", "Diary")
    vault.set("llm.exclude", name)  # so the new state has a protection too, but a weaker one
    assert seen(vault)
    restore_backup(vault.paths, backup)
    assert not seen(vault)


def test_a_note_that_was_moved_out_since_stays_released(vault, backup):
    vault.write("Diary/Tuesday.md", "The zebra stayed.")
    restrict(vault)
    seen(vault, backup)
    rename(vault, "Diary/Monday.md", "Monday.md")
    assert seen(vault) == {"Monday.md"}
    restore_backup(vault.paths, backup)
    assert seen(vault) == {"Monday.md"}


def spoil_file(state):
    (state / "records.sqlite").write_bytes(b"not a database" * 100)


def spoil_record(state):
    with closing(sqlite3.connect(state / "records.sqlite")) as sql, sql:
        sql.execute("UPDATE records SET value = '{' WHERE name = 'protections'")


def make_newer(state):
    (state / "format").write_text("99")


@pytest.mark.parametrize("spoil", [spoil_file, spoil_record, make_newer])
def test_a_state_that_cannot_be_read_is_replaced_with_a_warning(vault, backup, spoil):
    restrict(vault)
    seen(vault, backup)
    spoil(Path(vault.paths.state))
    (warning,) = restore_backup(vault.paths, backup).warnings
    assert "notewatch privacy" in warning and not seen(vault)
