"""The daemon's life cycle, from an open vault to a clean stop or a restart."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from daemon.api.client import Client
from daemon.api.registry import all_operations
from daemon.api.server import Server
from daemon.app import App
from daemon.cli.opening import STOP_SIGNALS
from daemon.mcp.server import McpServer
from daemon.runtime.allocator import release_memory
from daemon.runtime.installed_code import InstalledCode
from daemon.runtime.liveness import Liveness
from daemon.runtime.locks import SERVING, STARTING, STOPPING, DaemonLock, Lock
from daemon.runtime.pipeline import RefreshError
from daemon.runtime.priority import lower_background_threads
from daemon.runtime.process import daemon_command
from daemon.runtime.self_check import RepairCheck, SelfCheck
from daemon.runtime.stage import Health
from daemon.runtime.state_repair import StateLostError, StateRepair
from daemon.runtime.systemd_notify import Notifier
from daemon.runtime.watcher import Watcher
from daemon.settings.paths import VaultPaths
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.privacy.audience import Audience
from indexers.privacy.masking import mask_secrets
from indexers.vault.scan import MEMORY_FILE

log = logging.getLogger(__name__)

# Pauses that let the first answer go ahead of other work.
_FIRST_ANSWER_SECONDS = 0.2  # from opening the socket to the remaining imports
_WARM_UP_SECONDS = 0.3  # from loading the model to the warm-up


class Daemon:
    def __init__(
        self, paths: VaultPaths, lock: DaemonLock, code: InstalledCode, quiet: bool
    ) -> None:
        self._paths, self._lock, self._code, self._quiet = paths, lock, code, quiet
        self._notifier = Notifier()
        self._is_upgrading = False

    @contextmanager
    def running(self, app: App, writer: Lock) -> Iterator[None]:
        """Serves the vault, and then releases `writer`. The caller waits for `runtime.stopping`."""
        self._app = app
        with writer, ExitStack() as stack:
            for number in STOP_SIGNALS:
                signal.signal(number, self._stop)
            databases = (app.records, app.caching.cache.database)
            self._state = StateRepair(self._paths, self._lock, writer, databases)
            stack.callback(log.info, "Stopped")
            self._start(stack, app)
            stack.callback(self._begin_stop)
            yield
        if self._is_upgrading:
            self._code.await_installer()
        if self._is_upgrading:  # a signal may have come meanwhile
            self._restart()

    def _start(self, stack: ExitStack, app: App) -> None:
        paths, stopping = self._paths, app.runtime.stopping
        app.runtime.is_outdated = self._code.is_outdated
        watcher = Watcher(paths.vault, partial(_hint, app))
        app.stages.reporters += [watcher.health, self._code_health]
        app.loader.listeners.append(partial(_start_watching, watcher))
        stack.enter_context(app)
        stack.callback(watcher.stop)
        server = Server(paths.socket, McpServer(paths.vault, app.gate).call)
        stack.enter_context(closing(server))
        liveness = Liveness(partial(probe, app), self._restart, self._notifier)
        checks = [
            RepairCheck("state", self._check_state),
            RepairCheck("socket", server.check),
            RepairCheck("code", self._check_code),
            RepairCheck("progress", liveness.check),
        ]
        app.stages.reporters.append(stack.enter_context(SelfCheck(checks, stopping)).health)
        log.info("Watching %s (process %d)", paths.vault, os.getpid())
        threading.Thread(target=_warm_up, args=[app], name="warm-up", daemon=True).start()
        lower_background_threads()
        self._lock.announce(SERVING)
        self._notifier.send("READY=1")
        if stopping.wait(_FIRST_ANSWER_SECONDS):
            return
        liveness.start(stopping)
        try:
            all_operations()
            from daemon.runtime.scheduler import Scheduler
        except Exception:  # files that are half replaced can fail in any way
            if self._code.has_changed():
                return  # the check of the code restarts the daemon once the installer has finished
            raise
        scheduler = Scheduler(self._reload, app.pipeline, app.stages, watcher)
        app.loader.add_listener(scheduler.configure)
        stack.enter_context(scheduler)
        checks += [
            RepairCheck("watches", scheduler.check_watches),
            RepairCheck("clock", scheduler.check_clock),
        ]

    def _stop(self, *_: object) -> None:
        self._is_upgrading = False
        self._app.runtime.stopping.set()

    def _begin_stop(self) -> None:
        self._lock.announce(STARTING if self._is_upgrading else STOPPING)
        if not self._is_upgrading:
            self._notifier.send("STOPPING=1")
        with suppress(NotewatchError, OSError):
            self._check_state()  # or the last save could go to a folder that is not ours

    def _reload(self) -> None:
        if not self._app.loader.needs_check():
            return
        with suppress(NotewatchError, OSError):  # the self-check reports it
            self._check_state()  # settings that went with the state folder are put back first
        self._app.loader.check()

    def _check_state(self) -> None:
        saving = self._app.saving
        try:
            if not saving.read_only and self._state.run():
                saving.request()
        except StateLostError as error:
            log.warning("%s The daemon stops.", error)
            saving.read_only = True
            self._stop()

    def _check_code(self) -> None:
        if self._code.is_ready_to_replace() and not self._app.runtime.stopping.is_set():
            log.info("notewatch was upgraded, so the daemon restarts")
            self._is_upgrading = True
            self._app.runtime.stopping.set()

    def _code_health(self) -> Health:
        if self._code.problem:
            return Health("code", "outdated", problem=self._code.problem)
        if self._code.is_outdated():
            return Health("code", "about to restart")
        return Health("code", "the installed version is running")

    def _restart(self) -> None:
        """The process keeps its id, so a service manager or a terminal sees no change."""
        self._lock.hand_over()
        self._notifier.hand_over()
        command = daemon_command(self._paths, self._quiet)
        os.execv(command[0], command)


def probe(app: App) -> str:
    """Returns only if the pipeline takes a step, the index is free and the socket answers."""
    with suppress(RefreshError):  # a failure is an answer too, and `status` shows it
        app.pipeline.refresh(())
    if not any(thread.name == "APScheduler" for thread in threading.enumerate()):
        raise NotewatchError("The scheduler has ended.")
    with Client(app.runtime.paths) as client:
        counts = client.call("progress")
    return f"{counts['notes']:,} notes, {counts['to_read'] + counts['to_embed']:,} pending"


def _warm_up(app: App) -> None:
    """Builds what hooks need and searches do not, so that the first hook need not wait."""
    with suppress(RefreshError):  # keywords come first, and a graph is cheaper built in one go
        app.pipeline.await_backlog()
    app.embedding.await_model()
    if not app.runtime.stopping.wait(_WARM_UP_SECONDS):
        mask_secrets("Its rules are compiled on first use.")
        app.index.prepare_graph()
        claude = app.views[Audience.CLAUDE]
        claude.projects().find(app.runtime.root.name)
        if model := claude.model:
            _ = model.calibration.generic_prompts
        release_memory()


def _start_watching(watcher: Watcher, settings: Settings) -> None:
    """Runs before the first scan, so that no change falls between the two."""
    if not settings.watch.poll:
        watcher.check()


def _hint(app: App, path: str) -> None:
    if path == MEMORY_FILE:
        app.memory_index.touch()
    else:
        app.pipeline.hint(path)
