import os
from pathlib import Path

import pytest

from daemon.runtime.state import read_records
from indexers.base.errors import NotewatchError
from indexers.vault.properties import read_header
from tests.support.skills import skill
from tests.support.vault import eventually


@pytest.fixture
def native(home):
    return home / ".claude" / "skills"


def settle(vault):
    vault.sync()
    return vault.app.skills.health().problem


def test_a_daemon_keeps_the_copy_current_across_a_restart(vault, native):
    vault.set("embedding.provider", "none")
    vault.write("Skills/a.md", skill("Release Day", "deploy", "Tag first. token=abc123xyz"))
    assert vault.cli("skills", "promote", "release day")["folders"] == [f"{native}/release-day"]
    copy = native / "release-day" / "SKILL.md"
    header = read_header(copy.read_text())
    description = "About Release Day. Use for: deploy."
    assert header.properties == {"name": "release-day", "description": description}
    assert header.body.strip() == "Tag first. token=[masked]"
    vault.start().sync()
    vault.write("Skills/a.md", skill("Release Day", "deploy", "Never on Fridays."))
    eventually(lambda: "Fridays" in copy.read_text())
    vault.write("Skills/a.md", skill("Release Day", "deploy", private=True))
    eventually(lambda: not copy.parent.exists())

    def promotions():
        with read_records(Path(vault.paths.state)) as records:
            return records.read("promoted skills", list, [])

    eventually(lambda: promotions() and "release" not in str(promotions()[0]["installed"]))
    assert "release" not in str(promotions()).lower()


def test_it_follows_a_move_a_new_name_and_a_typo_and_can_be_undone(plain, native):
    plain.write("Skills/a.md", skill("deploy"))
    plain.call("skills promote", name="deploy")
    (plain.root / "Skills/a.md").rename(plain.root / "Skills/b.md")
    settle(plain)
    plain.write("Skills/b.md", "---\nname: [\n---\nHalf typed")
    settle(plain)
    plain.write("Skills/b.md", skill("ship"))
    assert not settle(plain) and os.listdir(native) == ["ship"]
    plain.set("claude.exclude", '["Skills"]')
    assert not settle(plain) and os.listdir(native) == []
    plain.set("claude.exclude", "[]")
    assert not settle(plain) and plain.call("skills list")["skills"][0]["promoted"]
    plain.call("skills promote", name="ship", remove=True)
    assert not settle(plain) and os.listdir(native) == []


@pytest.mark.parametrize("kind", ["own", "link", "other vault"])
def test_a_native_skill_that_is_not_ours_is_never_touched(plain, native, tmp_path, kind):
    theirs = tmp_path / "dotfiles" if kind == "link" else native / "deploy"
    native.mkdir(parents=True)
    theirs.mkdir()
    if kind == "link":
        (native / "deploy").symlink_to(theirs)
    if kind == "other vault":
        (theirs / ".notewatch.json").write_text('{"vault": "other"}')
    (theirs / "SKILL.md").write_text("Mine")
    before = os.listdir(theirs)
    plain.write("Skills/a.md", skill("deploy"))
    with pytest.raises(NotewatchError, match="left alone"):
        plain.call("skills promote", name="deploy")
    plain.write("Skills/a.md", skill("ship"))
    plain.call("skills promote", name="ship")
    plain.write("Skills/a.md", skill("deploy"))
    assert "left alone" in settle(plain)
    plain.call("skills promote", name="deploy", remove=True)
    assert (theirs / "SKILL.md").read_text() == "Mine" and os.listdir(theirs) == before


def test_an_edit_to_the_copy_is_kept_and_reported(plain, native):
    plain.write("Skills/a.md", skill("deploy"))
    plain.call("skills promote", name="deploy")
    copy = native / "deploy" / "SKILL.md"
    copy.write_text("Edited here")
    plain.write("Skills/a.md", skill("deploy", instructions="Newer"))
    assert "was edited there" in settle(plain) and copy.read_text() == "Edited here"
    copy.unlink()
    assert not settle(plain) and "Newer" in copy.read_text()
    copy.write_text("Edited again")
    plain.call("skills promote", name="deploy", remove=True)
    assert os.listdir(copy.parent) == ["SKILL.md"]


def test_supporting_files_come_along_but_no_excluded_one(plain, native):
    plain.write("Skills/pdf/SKILL.md", "---\ndescription: PDFs\nallowed-tools: Read\n---\nRun it.")
    plain.write("Skills/pdf/scripts/fill.sh", "echo").chmod(0o755)
    plain.write("Skills/pdf/forms.md", "Forms")
    plain.write("Skills/pdf/mine.md", "---\nprivate: true\n---\nMine")
    for name in (".env", "ignored.txt", "node_modules/x.js"):
        plain.write(f"Skills/pdf/{name}", "x")
    plain.write(".notewatchignore", "ignored.txt")
    (plain.root / "Skills/pdf/link.txt").symlink_to(plain.write("Diary.txt", "Dear"))
    plain.sync()
    plain.call("skills promote", name="pdf")
    copy = native / "pdf"
    assert sorted(os.listdir(copy)) == [".notewatch.json", "SKILL.md", "forms.md", "scripts"]
    assert os.access(copy / "scripts/fill.sh", os.X_OK)
    assert "allowed-tools: Read" in (copy / "SKILL.md").read_text()
    (plain.root / "Skills/pdf/scripts/fill.sh").unlink()
    assert not settle(plain) and not (copy / "scripts").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_credentials_are_masked_in_every_supporting_text_file(plain, native, encoding):
    script = "# café\r\nDB_PASSWORD={}\r\nrun\r\n"
    unchanged = {"logo.png": b"\x89PNG\r\n\x1a\n\0\xff", "a.bat": "é\r\n".encode(encoding)}
    plain.write("Skills/pdf/SKILL.md", "---\ndescription: PDFs\n---\nRun it.")
    plain.write("Skills/pdf/deploy", script.format("$PASSWORD").encode(encoding))
    for name, data in unchanged.items():
        plain.write(f"Skills/pdf/{name}", data)
    plain.sync()
    plain.call("skills promote", name="pdf")
    plain.write("Skills/pdf/deploy", script.format("hunter2xyz9").encode(encoding))
    assert not settle(plain)
    assert (native / "pdf/deploy").read_bytes().decode(encoding) == script.format("[masked]")
    assert {name: (native / "pdf" / name).read_bytes() for name in unchanged} == unchanged


def test_a_vault_that_is_away_removes_no_copy(plain, native, tmp_path):
    plain.write("Skills/a.md", skill("deploy"))
    plain.call("skills promote", name="deploy")
    plain.root.rename(tmp_path / "away")
    plain.call("sync")
    assert (native / "deploy" / "SKILL.md").exists()


def test_a_draft_is_not_promoted(plain, native):
    plain.write("Skills/a.md", skill("deploy", draft=True))
    with pytest.raises(NotewatchError, match="It is a draft"):
        plain.call("skills promote", name="deploy")
    assert not native.exists()
