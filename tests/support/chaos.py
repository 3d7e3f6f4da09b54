"""Faults to inflict on a running daemon, between a user's edits."""

import shutil
import subprocess
import time
from collections import Counter
from threading import Thread

from daemon.client import Client
from indexers.errors import NotewatchError
from tests.support.editor import SHIFT
from tests.support.openai_mock import Refusal
from tests.support.openai_reader import notes_in, read
from tests.support.small_disk import filled
from tests.support.vault import BIN


class Chaos:
    """`answer` plays the model. `disk` is the small disk's folder, or None."""

    def __init__(self, vault, editor, neo4j, disk):
        self.vault, self.editor, self.neo4j, self.disk = vault, editor, neo4j, disk
        self.random = editor.random
        self.counts = Counter()
        self.bugs = []
        self.model_is_up = True
        self.paid = []  # for each answered call, the daemon's process and the passages

    def answer(self, request):
        if not self.model_is_up:
            self.counts["calls refused"] += 1
            return Refusal(503)
        kind = next(iter(request.schema["properties"]))
        passages = {(kind, body) for _, body in notes_in(request.text)}
        self.paid.append((self.counts["kills"], passages))
        time.sleep(0.05)  # so that some kills find a call in flight
        return read(request)

    def paid_twice(self):
        """The passages that were asked about again, by the reason.

        A deleted note's answers are erased, and kept only in memory in case it returns.
        """
        last_call = {life: number for number, (life, _) in enumerate(self.paid)}
        in_flight, earlier = set(last_call.values()), {}
        found = {"in flight": [], "deleted and restored": [], "no reason": []}
        for number, (life, passages) in enumerate(self.paid):
            for passage in passages:
                if (first := earlier.get(passage)) is not None:
                    reason = "no reason"
                    if self.paid[first][0] < life and self.editor.comes_and_goes(passage[1]):
                        reason = "deleted and restored"
                    elif self.paid[first][0] < life and first in in_flight:
                        reason = "in flight"
                    found[reason].append((first, number, passage))
                earlier[passage] = number
        return found

    def round(self, number):
        """Edits, perhaps another fault, and a kill. The faults take turns, so a few rounds do."""
        self.vault.start()
        self.edit()
        faults = [self.check_out, self.fill_disk, self.vanish, self.stop_model, self.kill_early]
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
                with Client(self.vault.place, timeout=120) as client:
                    client.call(method)
            except TimeoutError:
                self.bugs.append(f"{method} hung")
            except (NotewatchError, OSError) as error:
                if "Internal error" in str(error):
                    self.bugs.append(f"{method}: {error}")

    def kill(self):
        assert self.vault.process.poll() is None, "the daemon ended by itself"
        self.vault.kill()
        time.sleep(0.02)  # a request that is on its way belongs to this daemon
        self.counts["kills"] += 1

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
            with filled(self.disk):
                if self.random.random() < 0.3:
                    self.kill()
                    self.vault.start()
                self.ask("enrich" if self.model_is_up else "status", self.random.choice(_WRITING))
                self.vault.find("tide")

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
        shutil.rmtree(root, ignore_errors=True)
        away.rename(root)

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
