"""Restoring a backup keeps track of what notewatch has put outside the vault since."""

import shutil

import pytest

from daemon.setup.backup import restore_backup
from tests.support.minio import Minio
from tests.support.pictures import picture
from tests.support.skills import skill
from tests.support.vault import eventually


@pytest.fixture
def backup(vault, home):
    vault.set("embedding.provider", "none")
    return home / "old.zip"


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_a_promoted_skill_is_still_removed_when_it_becomes_private(
    vault, home, backup, is_state_lost
):
    native = home / ".claude" / "skills"
    with vault.opened():
        for name in ("early", "late"):
            vault.write(f"Skills/{name}.md", skill(name))
        vault.sync()
        vault.call("skills promote", name="early")
        vault.call("backup", path=str(backup))
    if is_state_lost:
        shutil.rmtree(vault.paths.state)
    with vault.opened():
        vault.sync()
        vault.call("skills promote", name="late")

    restore_backup(vault.paths, backup)

    with vault.opened():
        vault.sync()
        assert sorted(copy.name for copy in native.iterdir()) == ["early", "late"]
        for name in ("early", "late"):
            vault.write(f"Skills/{name}.md", skill(name, private=True))
        vault.sync()
    assert not list(native.iterdir())


def test_an_upload_is_still_removed_when_its_note_becomes_private(vault, backup, tmp_path):
    (image := tmp_path / "north.png").write_bytes(picture("Revenue north"))
    with Minio(tmp_path / "minio") as server:
        server.serve(vault)
        vault.start().sync()
        vault.call("backup", path=str(backup))
        vault.call("image add", source=str(image))
        eventually(server.keys)
        vault.stop()
        note = vault.read("Images/north.md")
        vault.write("Images/north.md", note.replace("---\n", "---\nprivate: true\n", 1))

        restore_backup(vault.paths, backup)

        vault.start().sync()
        eventually(lambda: not server.keys(), 20)
