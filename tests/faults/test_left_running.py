"""What happens to a daemon that is left running for months."""

import datetime
import gc
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from apscheduler.schedulers import base

from daemon.runtime import scheduler as scheduling
from daemon.runtime import settings_loader
from daemon.runtime.locks import daemon_exists
from daemon.runtime.watcher import Watcher
from indexers.store.records import Records
from tests.support.installation import Installation
from tests.support.vault import eventually

IMPATIENT = {"NOTEWATCH_ANSWER_SECONDS": "0.3"}


@pytest.fixture
def vault(vault):
    vault.write("Home.md", "Start here.")
    vault.write("Journal/Day.md", "quillfeather")
    vault.set("embedding.provider", "none")
    vault.set("claude.exclude", "Journal")
    return vault


def test_a_deleted_socket_or_state_folder_is_made_again_by_the_same_daemon(vault):
    (password := Path(vault.paths.config, "neo4j-password")).write_text("made-up")
    vault.start().sync()
    state, settings = Path(vault.paths.state), Path(vault.paths.settings_file).read_text()
    os.unlink(vault.paths.socket)
    assert vault.cli("status")["pid"] == vault.process.pid

    with closing(Records(state)) as records:
        records.write("kept", 7)
    vault.process.send_signal(signal.SIGSTOP)  # so that it cannot be quicker than a second daemon
    shutil.rmtree(state)
    second = vault.run("run")
    vault.process.send_signal(signal.SIGCONT)
    assert "already running" in second.stderr
    assert vault.cli("status")["pid"] == vault.process.pid
    eventually(password.exists)  # the socket may be back before the files are
    assert Path(vault.paths.settings_file).read_text() == settings
    assert password.read_text() == "made-up"
    assert vault.find("quillfeather") and not vault.find("quillfeather", for_claude=True)
    vault.stop()

    assert "made again" in Path(vault.paths.log_file).read_text()
    with vault.opened() as app:
        assert app.records.read("kept", int, 0) == 7 and len(list(app.store.load())) == 2


def test_a_daemon_whose_home_is_deleted_stops_and_leaves_it_deleted(vault, tmp_path):
    vault.start().sync()
    (tmp_path / "nw").rename(tmp_path / "trash")
    assert vault.process.wait(120) == 0 and not (tmp_path / "nw").exists()


def test_status_doctor_and_stop_work_on_a_frozen_daemon(vault):
    vault.start().sync()
    vault.process.send_signal(signal.SIGSTOP)
    try:
        status = vault.cli("status", env=IMPATIENT)
        assert (status["running"], status["answering"], status["notes"]) == (False, False, 2)
        assert "does not answer" in status["problems"][0]["message"]
        doctor = vault.run("doctor", env=IMPATIENT)
        assert doctor.returncode == 1 and "does not answer" in doctor.stdout
        assert "does not answer" in vault.run("search", "start", env=IMPATIENT).stderr
        os.unlink(vault.paths.socket)
        assert not vault.cli("status", env=IMPATIENT)["answering"]
        vault.run("stop", env=IMPATIENT)
        assert vault.process.wait(60) == -signal.SIGKILL and not daemon_exists(vault.paths)
    finally:
        vault.kill()


def test_an_upgrade_in_the_middle_of_a_start_does_not_end_the_daemon(vault, tmp_path):
    installed = Installation(tmp_path / "env").install()
    # The last module that a start imports is replaced at that very moment.
    (installed.site / "daemon/runtime/scheduler.py").write_text(
        "import pathlib\npathlib.Path(__file__).unlink()\nraise ImportError"
    )
    vault.process = subprocess.Popen([installed.bin / "notewatch", "run", "--quiet", vault.root])
    eventually(lambda: not (installed.site / "daemon/runtime/scheduler.py").exists())
    assert vault.call("status")["pid"] == vault.process.pid
    installed.install()
    eventually(lambda: "was upgraded" in vault.run("logs").stdout)
    assert vault.cli("status")["pid"] == vault.process.pid


def test_the_daemon_restarts_into_upgraded_code_but_not_into_broken_code(
    vault, tmp_path, monkeypatch
):
    installed = Installation(tmp_path / "env").install()
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        systemd.settimeout(120)
        command = [installed.bin / "notewatch", "run", "--quiet", vault.root]
        vault.process = subprocess.Popen(command, env=os.environ | {"NOTIFY_SOCKET": "notify"})
        assert systemd.recv(99) == b"READY=1"

        installed.install()
        (installed.site / "daemon/app.py").write_text("import not_installed")
        eventually(lambda: "not_installed" in str(vault.problems()))

        installed.install()
        with open(installed.site / "daemon/features/status/operations.py", "a") as source:
            source.write("\n@operation('news')\ndef news() -> dict: return {'new': True}\n")
        while (notice := systemd.recv(99)) != b"READY=1":
            assert notice != b"STOPPING=1"
    assert vault.call("news") == {"new": True} and vault.problems() == {}
    assert vault.call("status")["pid"] == vault.process.pid


def test_folders_that_are_made_and_moved_at_once_are_still_watched(vault):
    folders = [vault.write(f"A{n}/deep/{n}.md", "before").parent.parent for n in range(12)]
    vault.start().sync()
    for number, folder in enumerate(folders):
        (vault.root / f"N{number}").mkdir()
        folder.rename(vault.root / f"N{number}" / folder.name)
    for word in ("first", "second"):  # the first may be found by the scan that follows a repair
        for number in range(12):
            vault.write(f"N{number}/A{number}/deep/{number}.md", word)
        eventually(lambda: len(vault.find(word, k=20)) == 12, 60)  # noqa: B023


@pytest.mark.parametrize("step", [-3600, 40 * 365 * 86_400], ids=["back", "forward"])
def test_intervals_go_on_when_the_clock_steps(step, monkeypatch, tmp_path):
    runs, offset = [], [0]

    class Stepped(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.datetime.now(tz) + datetime.timedelta(seconds=offset[0])

    clock = SimpleNamespace(time=lambda: time.time() + offset[0], monotonic=time.monotonic)
    monkeypatch.setattr(base, "datetime", Stepped)
    monkeypatch.setattr(scheduling, "time", clock)
    monkeypatch.setattr(scheduling, "SETTINGS_SECONDS", 0.05)
    pipeline = SimpleNamespace(tidy_if_idle=lambda _: None)
    with scheduling.Scheduler(lambda: runs.append(1), pipeline, None, Watcher("", print)) as jobs:
        eventually(lambda: runs)
        offset[0] = step
        time.sleep(0.2)
        runs.clear()
        jobs.check_clock()
        eventually(lambda: len(runs) > 2)


def test_status_tells_idle_from_off(open_vault):
    modes = {part["name"]: part["mode"] for part in open_vault.call("status")["components"]}
    assert (modes["notes"], modes["reranker"], modes["neo4j"]) == ("on", "idle", "off")


def test_settings_are_reread_only_after_a_change_or_a_new_vault(vault, make_vault, monkeypatch):
    monkeypatch.setattr(settings_loader, "_REREAD_SECONDS", float("inf"))
    with vault.opened() as app:
        for change in (
            lambda: vault.set("claude.exclude", "Diary"),
            make_vault("b").paths.register,
        ):
            eventually(lambda: not app.loader.needs_check())
            change()
            assert app.loader.needs_check() and app.loader.needs_check()


def test_answering_drops_no_reference_to_none(open_vault):
    """A library that does so ends Python 3.11 after some thousands of searches."""
    open_vault.write("Backups.md", "The database is dumped to tape every night.")
    open_vault.set("embedding.provider", "local")
    open_vault.sync()

    def references_after(searches):
        for _ in range(searches):
            assert open_vault.call("search", query="database dumps")["mode"] == "hybrid"
            open_vault.call("hook explain", prompt="when is the database dumped?")
        gc.collect()
        return sys.getrefcount(None)

    before = references_after(20)
    assert references_after(300) > before - 150
