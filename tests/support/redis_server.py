"""A real Redis server on a free loopback port, which can be stopped and started again."""

import shutil
import subprocess
from contextlib import suppress

import redis

from tests.support.loopback import free_port
from tests.support.programs import require
from tests.support.vault import eventually

PASSWORD = "made-up-password"


class RedisServer:
    def __init__(self, folder):
        self._program = require(shutil.which("redis-server"), "redis-server")
        self._folder = folder
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", self.port, "--requirepass", PASSWORD]
        command = [self._program, *options, "--dir", self._folder, "--save", "3600 1"]
        self._process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def stop(self):
        """It saves its keys as it stops."""
        self._process.terminate()
        self._process.wait()

    def holds(self, marker):
        return any(marker.encode() in self.client.get(key) for key in self.client.scan_iter())

    def _answers(self):
        assert self._process.poll() is None
        with suppress(redis.ConnectionError):
            return self.client.ping()
