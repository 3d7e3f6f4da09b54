import os
import shutil

import pytest

from daemon.settings.file import load_settings
from daemon.setup.backup import restore_backup
from indexers.base.errors import NotewatchError
from tests.support.claude import Claude
from tests.support.claude_api import AnthropicMock

MEMORY = "---\nname: Use uv\ndescription: Never pip\nmetadata:\n  type: feedback\n---\nRun uv.\n"


def work(talk, subject="proration"):
    return talk.user(f"Fix the {subject}").edit("a.py").claude(f"The {subject} is fixed.")


def snapshot(folder):
    return {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in folder.rglob("*.*")}


def test_it_only_reads_and_adds_nothing_twice(open_vault, home, talk, imported, journal):
    one = work(talk())
    work(talk("two", start="2025-11-05T09:00"), "refunds")
    shutil.copy(one.file, (fork := talk("z-fork", start="2026-03-03T09:00")).file)
    work(fork, "rounding")
    shutil.copy(one.file, talk("z-idle-fork").file)
    (one.file.parent / "memory").mkdir()
    (one.file.parent / "memory/uv.md").write_text(MEMORY)
    (one.file.parent / "memory/MEMORY.md").write_text("# Index\n- [Use uv](uv.md) — never pip\n")
    sources, before = snapshot(home), snapshot(open_vault.root)

    planned = imported(dry_run=True)
    assert snapshot(open_vault.root) == before
    assert imported() == planned | {"dry_run": False}
    assert (planned["conversations"], planned["memories"]) == (3, 1)
    assert [path.rpartition("/")[2] for path in journal()] == [
        "2025-11-05 Fix the refunds.md",
        "2026-03-02 Fix the proration.md",
        "2026-03-03 Fix the rounding.md",
    ]
    memory = open_vault.app.index.notes["Memories/billing/uv.md"]
    assert (memory.kind, memory.type, memory.project) == ("memory", "feedback", "billing")
    again = imported()
    assert (again["conversations"], again["memories"], again["updated"]) == (0, 0, 0)
    assert snapshot(home) == sources


@pytest.mark.parametrize("act", ["move", "edit", "delete", "make private"])
def test_a_note_is_updated_in_place_unless_the_user_changed_it(
    open_vault, talk, imported, journal, act
):
    one = work(talk())
    imported()
    [(path, text)] = journal().items()
    (open_vault.root / path).unlink()
    changed = {
        "move": text,
        "edit": f"{text}My remark.\n",
        "make private": text.replace("---\n", "---\nprivate: true\n", 1),
    }.get(act)
    if changed:
        open_vault.write("Kept.md", changed)
    open_vault.sync()
    work(one, "rounding")
    assert imported()["updated"] == (act == "move") and not journal()
    if changed:
        assert ("rounding" in open_vault.read("Kept.md")) == (act == "move")
        assert act == "move" or open_vault.read("Kept.md") == changed


def test_broken_and_unknown_lines_are_skipped_and_counted(talk, imported, journal, monkeypatch):
    monkeypatch.setattr("daemon.runtime.transcript.MAX_LINE_BYTES", 1000)
    one = talk().raw(b"\xef\xbb\xbf").user("Fix half an emoji \ud83d here").raw(b"\r\n")
    one.raw(b'[1]\n\xff\xfe\n{"type": "user", "message": 7}\n' + b"[" * 900 + b"\n")
    one.line("from-the-future").user("x" * 5000).line("cost-state")
    work(one).raw(b'{"type": "assis')
    talk("empty").raw(b"")
    assert imported()["skipped_lines"] == 7
    [text] = journal().values()
    assert "half an emoji" in text and "proration is fixed" in text


def test_disabled_projects_are_skipped(open_vault, repo, tmp_path, talk, imported):
    gone = tmp_path / "code/old.client"
    open_vault.set("claude.disabled", f'["{repo}", "{gone}"]')
    work(talk(cwd=repo / "src"))
    work(talk("two", cwd=tmp_path).edit(repo / "a.py"))
    for cwd in (repo, gone):
        (memory := talk(cwd=cwd).file.parent / "memory").mkdir()
        (memory / "uv.md").write_text(MEMORY)
    assert imported()["disabled"] == 4 and not (open_vault.root / "Memories").exists()


def test_a_memory_finds_its_project_after_the_transcripts_are_gone(
    open_vault, tmp_path, talk, imported
):
    (tmp_path / "my.code/atlas-web/.git").mkdir(parents=True)
    open_vault.write("Projects/Atlas.md", "The map.")
    open_vault.sync()
    (memory := talk(cwd=tmp_path / "my.code/atlas-web").file.parent / "memory").mkdir()
    (memory / "MEMORY.md").write_text("# Notes\nTiles are cached. password: Unwanted9!x7\n")
    os.utime(memory / "MEMORY.md", (1_750_000_000, 1_750_000_000))
    (memory / "binary.md").write_bytes(b"\0\1\2")
    result = imported()
    assert result["memories"] == 1 and "binary.md was not imported" in result["warnings"][0]
    text = open_vault.read("Memories/Atlas/Atlas auto-memory.md")
    assert "Tiles are cached" in text and "created: 2025-06-1" in text and "Unwanted" not in text


def test_relocated_memories_and_loose_yaml_are_read(open_vault, home, imported):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"autoMemoryDirectory": "~/mem"}')
    (home / "mem").mkdir()
    (home / "mem/uv.md").write_text(MEMORY.replace("Never pip", "Rule: never pip"), "utf-16")
    assert imported()["memories"] == 1
    assert open_vault.app.index.notes["Memories/uv.md"].description == "Rule: never pip"


def test_a_missing_folder_is_named(imported):
    with pytest.raises(NotewatchError, match=r"no folder .*\.claude"):
        imported()


def test_init_offers_the_journal_with_claude_code_alone(vault, home):
    with AnthropicMock() as api:
        claude = Claude(home, api)
        options = ("--yes", "--no-start", "--no-git")
        for flag, is_on in (("--no-claude", False), ("--claude", True), ("--no-journal", False)):
            claude.notewatch(vault, "init", *options, flag)
            assert load_settings(vault.paths).claude.journal == is_on


def test_a_restore_brings_back_no_deleted_note(vault, home, talk, journal):
    work(talk())
    with vault.opened():
        vault.call("backup", path=str(home / "old.zip"))
        vault.call("import claude")
    [path] = journal()
    (vault.root / path).unlink()

    restore_backup(vault.paths, home / "old.zip")

    with vault.opened():
        vault.sync()
        vault.call("import claude")
    assert not journal()
