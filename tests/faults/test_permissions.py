"""File permissions. Under root, the daemon runs without the capabilities that bypass them."""

import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from daemon.setup.control import connect
from tests.support.git import committed, git
from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import read
from tests.support.programs import require
from tests.support.vault import BIN, eventually

UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []


def command(vault, *words):
    require(not UNPRIVILEGED or shutil.which("setpriv"), "setpriv")
    return [*UNPRIVILEGED, BIN / "notewatch", *words, "--vault", vault.root]


@pytest.fixture
def vault(vault):
    vault.set("embedding.provider", "none")
    vault.write("Locked/a.md", "Arthur uses Zabbix.")
    vault.write("b.md", "A beacon.")
    git(vault.root, "init", "-q")
    vault.process = subprocess.Popen(command(vault, "run", "--quiet"), umask=0)
    eventually(lambda: connect(vault.paths), 120)
    vault.sync()
    assert vault.call("commit")["committed"]
    yield vault
    subprocess.run(["chmod", "-R", "u+rwX", vault.root, vault.paths.state], capture_output=True)


@pytest.mark.parametrize(
    ("path", "mode"),
    [("Locked", 0), ("Locked", 0o400), ("Locked", 0o100), ("Locked/a.md", 0), ("", 0)],
)
def test_what_cannot_be_read_is_kept_named_and_not_committed_as_deleted(vault, path, mode):
    vault.write("Locked/c.md", "A cormorant.")
    vault.sync()
    (vault.root / path).chmod(mode)
    vault.call("sync")
    assert vault.find("zabbix") == ["Locked/a.md"]
    assert "Permission denied" in str(vault.problems())
    subprocess.run(command(vault, "commit"), capture_output=True)

    (vault.root / path).chmod(0o700)
    assert "Locked/a.md" in committed(vault.root)
    vault.write("Locked/a.md", "An albatross.")
    eventually(lambda: vault.find("albatross"))  # by an event: the folder is watched again
    vault.sync()
    vault.call("commit")
    eventually(lambda: not vault.problems(), 120)  # a stage that failed waits before it tries again


def test_one_unreadable_note_does_not_stop_the_others_commits(vault):
    vault.write("Sealed.md", "A seal.").chmod(0)
    vault.write("New.md", "A newt.")
    assert vault.call("commit")["committed"] and "New.md" in committed(vault.root)


def test_a_read_only_vault_is_searched_and_its_writes_are_refused_clearly(vault):
    vault.root.chmod(0o500)
    vault.write("Locked/new.md", "A lighthouse.")
    assert "MEMORY.md" in str(vault.call("sync")["waiting_on"])
    assert vault.find("lighthouse") == ["Locked/new.md"]
    done = subprocess.run(command(vault, "remember", "Tides"), capture_output=True, text=True)
    assert done.returncode and "Permission denied" in done.stderr and "Traceback" not in done.stderr


def test_a_state_folder_that_cannot_be_written_gets_a_message(vault):
    vault.stop()
    subprocess.run(["chmod", "-R", "a-w", vault.paths.state], check=True)
    for words in (["run"], ["search", "beacon"]):
        done = subprocess.run(command(vault, *words), capture_output=True, text=True, timeout=120)
        assert done.returncode and "Permission denied" in done.stderr
        assert "Traceback" not in done.stderr


def test_whatever_the_umask_no_one_else_can_reach_the_state(vault, tmp_path):
    with OpenAiMock(read) as api:
        api.serve(vault)
        vault.call("enrich")
    vault.call("backup", path=str(tmp_path / "backup"))
    guarded = [vault.paths.state, vault.paths.config, vault.paths.socket, tmp_path / "backup"]
    assert Path(vault.paths.state, "answers.sqlite").exists()
    assert [stat.S_IMODE(os.stat(path).st_mode) & 0o077 for path in guarded] == [0] * 4
