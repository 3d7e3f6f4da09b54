"""Faults to inflict on a running daemon, between a user's edits."""

import math
import os
import shutil
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

import psutil

from daemon.api.client import Client
from daemon.setup.control import connect
from indexers.base.errors import NotewatchError
from tests.support.editor import SHIFT
from tests.support.installation import FIRST_RELEASE, has_first_release
from tests.support.openai_mock import Refusal
from tests.support.openai_reader import notes_in, read
from tests.support.small_disk import filled
from tests.support.vault import BIN, eventually

LIFE = "CHAOS_LIFE"  # the API key, so that even a late request tells which daemon made it
MOMENT = 1  # seconds from an answer to its being stored, on a machine that is hard pressed


@dataclass(eq=False)
class Call:
    life: int  # how many daemons had been killed
    passages: set
    answered: float = math.inf


class Chaos:
    """`answer` plays the model. `disk` is the small disk's folder, or None."""

    def __init__(self, vault, editor, neo4j, disk, installation):
        self.vault, self.editor, self.neo4j, self.disk = vault, editor, neo4j, disk
        self.installation = installation
        self.random = editor.random
        self.counts = Counter()
        self.bugs = []
        self.model_is_up = True
        self.paid = []
        self.ends = []  # for each killed daemon, the time from which it could store nothing
        self._full_since = None

    def answer(self, request):
        if not self.model_is_up:
            self.counts["calls refused"] += 1
            return Refusal(503)
        kind = next(iter(request.schema["properties"]))
        life = int(request.headers["authorization"].split()[1])
        call = Call(life, {(kind, body) for _, body in notes_in(request.text)})
        self.paid.append(call)
        time.sleep(0.05)  # so that some kills find a call in flight
        reply = read(request)
        call.answered = time.monotonic()
        return reply

    def paid_twice(self):
        """The calls about a passage that was asked about again, and how early each was answered.

        That is in seconds before its daemon's end, so negative if it had no answer by then.
        """
        earlier, repeated = {}, {}
        for call in self.paid:
            for passage in call.passages:
                if first := earlier.get(passage):
                    end = self.ends[first.life] if first.life < call.life else math.inf
                    repeated[first] = max(end - first.answered, repeated.get(first, -math.inf))
                earlier[passage] = call
        return repeated

    def was_in_flight(self, call, early):
        """One call is made at a time, so it must also be its daemon's last."""
        last = [other for other in self.paid if other.life == call.life][-1]
        return early < MOMENT and call is last

    def round(self, number):
        """Edits, perhaps another fault, and a kill. The faults take turns, so a few rounds do."""
        self.vault.start()
        self.edit()
        faults = [self.check_out, self.fill_disk, self.vanish, self.stop_model]
        faults += [self.move_folders, self.delete_state, self.upgrade, self.kill_early]
        faults[number % len(faults)]()
        if number % 25 in (2, 6):
            self.switch_neo4j()
        self.edit()
        # Much of a daemon's life is idle. These make it write while it is killed.
        busy = Thread(target=self.ask, args=[self.random.choice(_WRITING)])
        busy.start()
        time.sleep(self.random.uniform(0, 1.2))
        self.kill()
        busy.join()

    def edit(self):
        for _ in range(self.random.randint(1, 12)):
            self.editor.edit()
            time.sleep(self.random.uniform(0, 0.02))

    def ask(self, *methods):
        """A refusal is in order under these faults. A bug is not."""
        for method in methods:
            try:
                with Client(self.vault.paths, timeout=120) as client:
                    client.call(method)
            except TimeoutError:
                self.bugs.append(f"{method} hung")
            except (NotewatchError, OSError) as error:
                if "Internal error" in str(error):
                    self.bugs.append(f"{method}: {error}")

    def kill(self):
        assert self.vault.process.poll() is None, "the daemon ended by itself"
        self.ends.append(self._full_since or time.monotonic())
        self.vault.kill()
        self.counts["kills"] += 1
        os.environ[LIFE] = str(self.counts["kills"])

    def kill_early(self):
        self.kill()
        command = [BIN / "notewatch", "run", "--quiet", self.vault.root]
        for _ in range(3):
            self.vault.process = subprocess.Popen(command)
            self.edit()
            time.sleep(self.random.uniform(0, 2))
            self.kill()
            self.counts["kills while starting"] += 1
        self.vault.start()

    def check_out(self):
        self.resume_model()
        self.editor.check_out()

    def fill_disk(self):
        if self.disk:
            self.counts["full disks"] += 1
            self._full_since = time.monotonic()
            with filled(self.disk):
                if self.random.random() < 0.3:
                    self.kill()
                    self.vault.start()
                self.ask("enrich" if self.model_is_up else "status", self.random.choice(_WRITING))
                self.vault.find("tide")
            self._full_since = None
            self.ask("cache status")  # an answer that found no room is stored by now

    def vanish(self):
        """Gone altogether, or an empty mount point."""
        self.counts["vanishings"] += 1
        root = self.vault.root
        kept = self.vault.call("list", folder="Bulk")["total"]  # edits leave these alone
        away = root.rename(root.with_name("away"))
        if self.random.random() < 0.5:
            root.mkdir()
        self.ask("sync", "commit")
        if self.vault.call("list", folder="Bulk")["total"] < kept - SHIFT:  # a checkout's
            self.bugs.append("the index went with the vault")
        if written := [file.name for file in root.glob("*")]:
            self.bugs.append(f"{written} written while the vault was away")
        self.remove_stale_locks(away)
        shutil.rmtree(root, ignore_errors=True)
        away.rename(root)

    def remove_stale_locks(self, root):
        """A git that loses its folder leaves them, and `status` then tells the user to do this."""

        def is_git_done():
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process(self.vault.process.pid).children()
                return all(child.name() != "git" for child in children)

        eventually(is_git_done)
        for lock in list(root.glob(".git/**/*.lock")):
            lock.unlink()
            self.counts["stale locks"] += 1

    def move_folders(self):
        """No `sync` is asked for, so the edits that follow are found by file events alone."""
        self.counts["bursts of folder moves"] += 1
        paths = self.editor.shuffle_folders()
        for _ in range(2):  # the first may be found by the scan that follows a repair
            word = self.editor.mark(paths)
            eventually(lambda: set(self.vault.find(word)) == set(paths))  # noqa: B023

    def delete_state(self):
        paths = self.vault.paths
        self.counts["deleted sockets and state folders"] += 1
        os.unlink(paths.socket)
        connect(paths).close()
        self.bugs += self.logged_errors()
        shutil.rmtree(paths.state, ignore_errors=True)
        self.edit()
        eventually(lambda: "state folder was deleted" in self.log())
        if self.vault.cli("status")["pid"] != self.vault.process.pid:
            self.bugs.append("a second daemon took over")

    def upgrade(self):
        """The same code, installed anew under a running daemon."""
        self.kill()
        self.run_installed()
        self.ask("sync")
        starts = self.log().count("Watching")
        self.installation.install()
        self.edit()
        eventually(lambda: self.log().count("Watching") > starts)
        self.counts["upgrades"] += 1

    def upgrade_from_first_release(self):
        """It cannot open today's state, so it comes first, and once."""
        self.installation.install(FIRST_RELEASE if has_first_release() else None)
        self.run_installed()
        self.edit()
        self.ask("sync", "commit")
        self.edit()
        self.installation.install()
        self.installation.cli(self.vault, "sync")  # it replaces the daemon
        self.vault.process.wait(120)
        self.vault.process = None
        self.installation.cli(self.vault, "stop")
        self.counts["upgrades from the first release"] += 1

    def run_installed(self):
        command = [self.installation.bin / "notewatch", "run", "--quiet", self.vault.root]
        self.vault.process = subprocess.Popen(command)

        def is_listening():
            with suppress(OSError), Client(self.vault.paths):
                return True

        eventually(is_listening, 120)

    def log(self):
        with suppress(FileNotFoundError):
            return Path(self.vault.paths.log_file).read_text()
        return ""

    def logged_errors(self):
        return [line for line in self.log().splitlines() if " ERROR " in line]

    def stop_model(self):
        self.model_is_up = False
        self.counts["model outages"] += 1

    def resume_model(self):
        if not self.model_is_up:
            self.model_is_up = True
            self.ask("enrich")  # as `status` advises, to end the pause

    def switch_neo4j(self):
        if self.neo4j.process:
            self.neo4j.kill()
            self.counts["Neo4j outages"] += 1
        else:
            self.neo4j.start()


_WRITING = ["reindex", "sync", "commit", "optimize", "enrich", "graph mirror"]
