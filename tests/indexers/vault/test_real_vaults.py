"""Files as other tools and people leave them in a vault."""

import os

import pytest

from daemon.features.notes.text_edits import append, replace_section
from indexers.vault.conflict_copies import is_conflict_copy
from indexers.vault.exclusions import Exclusions
from indexers.vault.paths import fold
from indexers.vault.scan import Scanner

SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
BOARD = "---\nkanban-plugin: board\n---\n\n## Doing\n\n- [ ] Sand\n\n"


@pytest.mark.parametrize("end", [SETTINGS, f"***\n\n## Archive\n\n- [x] Old\n\n{SETTINGS}\n"])
def test_a_boards_settings_and_archive_belong_to_no_lane(end):
    replaced = replace_section(BOARD + end, "Doing", "- [ ] Oil")
    assert replaced == BOARD.replace("Sand", "Oil") + end
    assert append(BOARD + end, "- [ ] Oil", "Doing") == f"{BOARD[:-1]}- [ ] Oil\n\n{end}"
    assert append(BOARD + end, "- [ ] Oil").rstrip().endswith(f"- [ ] Oil\n\n{SETTINGS}")


@pytest.mark.parametrize(
    ("remark", "is_copy"),
    [
        ("(Bo's conflicted copy 2026-02-03)", True),
        ("(Bos in Konflikt stehende Kopie 2026-02-03) (1)", True),
        ("(Copia en conflicto de Bo 2026-02-03)", True),
        ("(Copie en conflit de Bo 2026-02-03)", True),
        ("(Cópia em conflito de Bo 2026-02-03)", True),
        ("(Конфликтующая копия с компьютера Bo 2026-02-03)", True),
        ("(Bo の競合コピー 2026-02-03)", True),
        ("（Bo 的冲突副本 2026-02-03）", True),
        ("(SFConflict bo 2026-02-03-10-00-00)", True),
        ("[conflicted]", True),
        ("(Copia conflictiva de Bo 2026-02-03)", True),
        ("(Bo in Konflikt stehende Kopie)", True),
        ("(case clash from 2026-02-03 101500)", True),
        ("(conflict)", False),
        ("(Konflikt im Team 2026-02-03)", False),
        ("(copy 2026-02-03)", False),
    ],
)
def test_conflict_copies(remark, is_copy):
    assert is_conflict_copy(fold(f"Plan {remark}.md")) == is_copy


def test_a_closing_comment_of_one_line_belongs_to_no_section():
    text = '## Done\n\nOld\n\n%% tracker:settings {"a": 1} %%\n'
    assert replace_section(text, "Done", "New") == text.replace("Old", "New")


def test_backups_and_conflict_copies_of_any_file_are_not_listed(vault):
    kept = ["pages/Oar.md", "bak/Oar.md", "Work/logseq/Oar.md", "Oar.canvas"]
    copy = "Oar (Copie en conflit de Bo 2026-02-03).canvas"
    for path in (*kept, copy, "logseq/bak/pages/Oar/1.md", "Work/logseq/version-files/base/Oar.md"):
        vault.write(path, "")
    listing = Scanner(vault.root, Exclusions(vault.root), False).scan([""])
    assert ({*listing.notes, *listing.attachments}, list(listing.problems)) == (set(kept), [copy])


def test_a_folder_whose_name_is_not_utf8_breaks_nothing(open_vault):
    vault, folder = open_vault, os.fsdecode(b"caf\xe9")
    try:
        vault.write(f"{folder}/Menu.md", "Soup of the day. ![[a.png]]")
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    vault.write("Lunch.md", "Soup at noon.")
    vault.sync()
    vault.app.pipeline.refresh([f"{folder}/Menu.md"])  # as a commit does
    vault.sync()
    assert vault.find("soup") == ["Lunch.md"]
    assert [note["path"] for note in vault.call("list")["notes"]] == ["Lunch.md"]
    assert "Lunch" in vault.read("MEMORY.md")
    assert list(vault.problems().values()) == ["Its name is not valid UTF-8. Rename it."]
