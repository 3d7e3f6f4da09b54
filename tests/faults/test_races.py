"""Changes that land at the worst moment, and clients that misbehave."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from daemon.runtime.locks import _fallback_file, daemon_exists, daemon_phase
from daemon.setup.control import stop_daemon
from indexers.vault import exclusions, ignore_files
from indexers.vault.scan import Scanner
from tests.support.git import git
from tests.support.vault import eventually


@pytest.fixture
def vault(vault):
    vault.set("embedding.provider", "none")
    vault.write("a.md", "An otter.")
    return vault


@pytest.mark.parametrize(
    ("path", "rules"),
    [(".notewatchignore", "Diary/"), (".obsidian/app.json", '{"userIgnoreFilters": ["Diary/"]}')],
)
def test_rules_that_are_being_saved_still_hold(vault, monkeypatch, path, rules):
    real = ignore_files.read_bytes

    def read_in_mid_save(file):
        monkeypatch.setattr(ignore_files, "read_bytes", real)
        vault.write(path, "")
        data = real(file)
        vault.write(path, rules)
        return data

    vault.write(".notewatchignore", "# none")
    vault.write(path, rules)
    monkeypatch.setattr(
        ignore_files,
        "read_bytes",
        lambda file: (read_in_mid_save if file == vault.root / path else real)(file),
    )
    assert exclusions.Exclusions(vault.root).reason_with_parents("Diary/a.md")


def test_a_note_made_during_a_scan_stays(open_vault, monkeypatch):
    open_vault.sync()
    real = Scanner.scan

    def scan(self, paths):
        listing = real(self, paths)
        if not (open_vault.root / "b.md").exists():
            open_vault.write("b.md", "A beaver.")
            open_vault.app.pipeline.hint("b.md")  # as the watcher does
        return listing

    monkeypatch.setattr(Scanner, "scan", scan)
    open_vault.sync()
    eventually(lambda: open_vault.find("beaver") == ["b.md"])


def test_a_vault_that_goes_during_a_scan_keeps_its_index(open_vault, monkeypatch):
    open_vault.sync()
    real = Scanner.scan

    def scan(self, paths):
        open_vault.root.rename(open_vault.root.with_name("away"))
        return real(self, paths)

    monkeypatch.setattr(Scanner, "scan", scan)
    assert not open_vault.call("sync")["complete"]
    assert open_vault.find("otter") == ["a.md"]


def test_nothing_is_written_to_a_mount_point_that_no_scan_has_seen_yet(open_vault):
    open_vault.sync()
    open_vault.root.rename(open_vault.root.with_name("away"))
    open_vault.root.mkdir()
    open_vault.app.memory_index.catch_up()
    assert list(open_vault.root.iterdir()) == []


def test_its_own_writes_and_commits_come_to_rest(vault):
    git(vault.root, "init", "-q")
    vault.set("git.schedule", "1s")
    vault.set("git.quiet_seconds", 0.1)
    vault.start().sync()
    eventually(lambda: not git(vault.root, "--no-optional-locks", "status", "--porcelain"))

    def traces():
        return git(vault.root, "rev-parse", "HEAD"), (vault.root / "MEMORY.md").stat().st_mtime_ns

    before = traces()
    time.sleep(3)
    assert traces() == before


def test_a_stranger_with_a_dead_daemons_pid_is_not_signalled(vault):
    pid = str(vault.start().process.pid).encode()
    vault.kill()
    eventually(lambda: not daemon_exists(vault.paths))  # a child holds the lock until its exec
    lock = Path(_fallback_file(vault.paths))
    assert pid in lock.read_bytes()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        lock.write_bytes(lock.read_bytes().replace(pid, str(stranger.pid).encode(), 1))
        assert daemon_phase(vault.paths) == ("", None)
        stop_daemon(vault.paths)
        assert vault.start().cli("status")["pid"] == vault.process.pid  # on the stale socket
        stranger.communicate(b"\n")
    assert stranger.returncode == 0


def test_clients_that_dribble_flood_or_never_read_harm_no_one(vault):
    vault.start().sync()
    sent = [b'{"id": 1, "meth', b"x" * 20_000_000, b'{"id": 1, "method": "status"}\n' * 50_000]
    clients = [socket.socket(socket.AF_UNIX) for _ in sent]
    for client, data in zip(clients, sent, strict=True):
        client.connect(vault.paths.socket)
        client.settimeout(2)
        with suppress(TimeoutError):  # the daemon stops reading from one that does not read
            client.sendall(data)
    vault.write("b.md", "A beaver.")
    eventually(lambda: vault.find("beaver") == ["b.md"])
    vault.stop()
    for client in clients:
        client.close()
