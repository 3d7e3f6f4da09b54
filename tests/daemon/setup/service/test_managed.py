import json
import os
import socket
import threading
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from daemon.cli.foreground import probe
from daemon.runtime import liveness
from daemon.runtime.locks import daemon_exists
from daemon.runtime.self_check import RepairCheck
from daemon.runtime.systemd_notify import Notifier
from indexers.base.platform import IS_LINUX
from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.service_manager import put_on_path
from tests.support.vault import eventually

linux = pytest.mark.skipif(not IS_LINUX, reason="systemd is not this machine's manager")


@pytest.fixture
def calls(tmp_path, monkeypatch):
    return put_on_path(tmp_path / "manager", monkeypatch)


def priorities(pid):
    for thread in psutil.Process(pid).threads():
        with suppress(ProcessLookupError):  # a connection's thread ends with it
            yield os.getpriority(os.PRIO_PROCESS, thread.id)


@linux
def test_install_takes_over_and_start_and_stop_go_through_the_manager(make_vault, calls):
    vault = make_vault("My 100% $vault")
    vault.set("embedding.provider", "none")
    vault.cli("start")
    by_hand = vault.call("status")["pid"]

    installed = vault.cli("service", "install")
    pid = vault.call("status")["pid"]
    assert pid != by_hand and ["systemctl", "--user", "enable", installed["name"]] in calls()
    eventually(lambda: max(priorities(pid)) >= 10)
    assert psutil.Process(pid).nice() == psutil.Process().nice()
    assert not vault.cli("service", "install")["changed"]
    assert vault.call("status")["pid"] == pid

    before = len(calls())
    assert vault.cli("stop")["stopped"] and vault.cli("start")["started"]
    assert [call[2] for call in calls()[before:] if call[2] != "show"] == ["stop", "start"]

    assert vault.cli("service", "uninstall")["changed"]
    assert not daemon_exists(vault.paths) and not Path(installed["file"]).exists()
    assert not vault.cli("service", "uninstall")["changed"]


def test_launchd_is_waited_for_when_it_unloads_slowly(vault, calls, monkeypatch):
    vault.set("embedding.provider", "none")
    for _ in range(2):
        vault.cli("service", "install", "--platform", "launchd")
    assert [call[1] for call in calls() if "boot" in call[1]] == ["bootstrap"]

    first = vault.call("status")["pid"]
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/changed")
    assert vault.cli("service", "install", "--platform", "launchd")["changed"]
    assert vault.call("status")["pid"] != first
    installed = vault.cli("service", "uninstall", "--platform", "launchd")
    assert not daemon_exists(vault.paths) and not Path(installed["file"]).exists()


class SlowProxy(QuietHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Proxy-Authorization"])
        self.server.release.wait(120)

    do_HEAD = do_GET


def test_the_first_download_takes_the_shells_proxy_and_doctor_waits_for_it(
    vault, calls, monkeypatch, tmp_path
):
    vault.write("A.md", "The ferry leaves at nine.")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    with LoopbackServer(SlowProxy) as proxy:
        proxy.logins, proxy.release = [], threading.Event()
        shell = {
            "http_proxy": proxy.url.replace("//", "//ana:made-up@"),
            "all_proxy": proxy.url.replace("http", "socks5"),  # proxy apps export both
            "HF_ENDPOINT": proxy.url,
            "HF_HOME": str(tmp_path / "empty"),
        }
        try:
            installed = vault.cli("service", "install", env=shell)
            eventually(lambda: proxy.logins or vault.problems())
            assert proxy.logins[:1] == [f"Basic {b64encode(b'ana:made-up').decode()}"]
            checks = json.loads(vault.run("doctor", "--json").stdout)["checks"]
        finally:
            proxy.release.set()
    assert [c["name"] for c in checks if c["status"] in ("failed", "waiting")] == ["embedding"]
    assert "being downloaded" in str(checks) and vault.find("ferry") == ["A.md"]
    assert "made-up" not in Path(installed["file"]).read_text()


def test_without_a_manager_install_says_so_and_start_still_works(vault, calls, tmp_path):
    (tmp_path / "manager/unreachable").touch()
    vault.set("embedding.provider", "none")
    done = vault.run("service", "install")

    assert done.returncode == 1 and "not enabled" in done.stderr
    assert vault.cli("start")["started"] and vault.cli("stop")["stopped"]


@linux
@pytest.mark.parametrize("abstract", [False, True])
def test_the_daemon_speaks_the_notify_protocol(vault, tmp_path, monkeypatch, abstract):
    vault.set("embedding.provider", "none")
    monkeypatch.chdir(tmp_path)
    name = f"notewatch-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0{name}" if abstract else name)
        listener.settimeout(60)
        vault.start({"NOTIFY_SOCKET": f"@{name}" if abstract else name, "WATCHDOG_USEC": "800000"})

        assert listener.recv(999) == b"READY=1"
        assert listener.recv(999) == b"WATCHDOG=1\nSTATUS=0 notes, 0 pending"
        vault.process.terminate()
        eventually(lambda: listener.recv(999) == b"STOPPING=1")
        assert vault.process.wait(120) == 0


def test_a_stuck_pipeline_starves_the_watchdog_is_named_and_ends_in_a_restart(
    open_vault, monkeypatch
):
    app, stuck, released = open_vault.app, threading.Event(), threading.Event()
    open_vault.sync()
    app.index.listeners.append(lambda _: (stuck.set(), released.wait()))
    open_vault.write("A.md", "x")
    app.pipeline.hint("A.md")
    assert stuck.wait(60)
    monkeypatch.setattr(liveness, "PROBE_SECONDS", 0.01)
    checks, restarts, stopping = [], [], threading.Event()

    def counted_probe():
        try:
            return probe(app)
        finally:
            checks.append(1)

    watch = liveness.Liveness(counted_probe, lambda: restarts.append(1), Notifier())
    watch.start(stopping)
    try:
        assert not stopping.wait(0.5) and not checks
        check = RepairCheck("progress", watch.check)
        for _ in range(int(liveness.RESTART_SECONDS / liveness.TICK_SECONDS) - 1):
            check.perform()
        assert "stuck" in check.problem and not restarts
        check.perform()
        assert restarts
    finally:
        released.set()
    eventually(lambda: checks)
    stopping.set()
