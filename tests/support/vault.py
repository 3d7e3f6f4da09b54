"""A vault on disk, and the ways in which a user reaches it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from msgspec import to_builtins

from daemon.api.client import Client
from daemon.app import App
from daemon.runtime.locks import Lock
from daemon.settings.edit import set_setting
from daemon.settings.paths import VaultPaths
from daemon.setup.control import connect

BIN = Path(sys.executable).parent


def eventually(condition, seconds=90):
    """Wait for a true result, and return it. The limit is generous: no test measures speed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Vault:
    bin = BIN

    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.paths = VaultPaths(str(root))
        self.process = None
        self.app = None

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_text()

    def set(self, key, value):
        set_setting(self.paths, key, str(value))
        if self.app or self.process:
            self.call("reload")

    def run(self, *words, input=None, env=None, cwd=None):
        """The installed command, as a finished process."""
        command = [self.bin / "notewatch", *map(str, words), "--vault", self.root]
        environment = os.environ | (env or {})
        return subprocess.run(
            command, input=input or "", capture_output=True, text=True, env=environment, cwd=cwd
        )

    def cli(self, *words, **options):
        done = self.run(*words, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def hook(self, event, session="one", **fields):
        """What the installed hook prints, parsed."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": "/", **fields}
        done = subprocess.run(
            [self.bin / "notewatch-hook", "--vault", self.root],
            input=json.dumps(payload).encode(),
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def start(self, env=None):
        """Run a real daemon."""
        command = [self.bin / "notewatch", "run", "--quiet", self.root]
        self.process = subprocess.Popen(command, env=os.environ | (env or {}))
        eventually(lambda: self.process.poll() is not None or connect(self.paths), 120)
        assert self.process.poll() is None
        return self

    def stop(self):
        if process := self.process:
            self.process = None
            process.terminate()
            assert process.wait(120) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    @contextmanager
    def opened(self):
        """Opens the app in this process, with no watcher: quicker, and open to inspection."""
        self.paths.register()
        with Lock(self.paths, "writer") as writer:
            assert writer.take(timeout=60)
            with App(self.paths, writer, is_daemon=False) as self.app:
                try:
                    yield self.app
                finally:
                    self.app = None

    def call(self, method, /, **params):
        if self.app:
            return to_builtins(self.app.gate.call(method, params))
        with Client(self.paths) as client:
            return client.call(method, params)

    def sync(self):
        assert self.call("sync") == {"complete": True, "waiting_on": []}

    def find(self, query, mode="keyword", **params):
        results = self.call("search", query=query, mode=mode, **params)["results"]
        return [result["path"] for result in results]

    def problems(self):
        return {entry["path"]: entry["message"] for entry in self.call("status")["problems"]}

    def state_holds(self, marker):
        """Returns the files of the state folder that contain `marker`."""
        found = []
        for folder, _, names in os.walk(self.paths.state):
            for file in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):  # a save may be going on
                    if file.is_file() and marker.encode() in file.read_bytes():
                        found.append(file)
        return found
