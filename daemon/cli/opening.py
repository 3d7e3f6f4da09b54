"""Opening a vault quickly, in an order that keeps two cores busy.

A worker reads the store while the app is imported. Then tantivy builds the keyword index, and the
model loads, while the notes are decoded.
"""

import gc
import logging
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from daemon.runtime.locks import Lock
from daemon.runtime.logs import start_logging
from daemon.runtime.state import check_state
from daemon.settings.paths import VaultPaths
from indexers.store.lance.reader import INDEX_FOLDER, TableReader

if TYPE_CHECKING:
    from daemon.app import App

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)

log = logging.getLogger(__name__)


def open_for_daemon(paths: VaultPaths, quiet: bool) -> tuple["App", Lock]:
    """Returns the app and the writer's lock, which it waits for."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))
    start_logging(paths, to_stderr=not quiet)
    sys.setswitchinterval(0.001)  # a query waits this long for a busy thread to yield
    writer = Lock(paths, "writer")
    if not writer.take(timeout=1):
        log.info("Waiting for a command that is using the index")
        writer.take(timeout=float("inf"))
    return open_app(paths, writer, is_daemon=True), writer


def open_app(paths: VaultPaths, writer: Lock, is_daemon: bool) -> "App":
    check_state(Path(paths.state))
    folder = Path(paths.state, INDEX_FOLDER)
    reader = TableReader(folder, writer.descriptor) if folder.exists() else None
    gc.disable()  # loading makes millions of objects that stay, and no garbage
    from daemon.app import App

    app = App(paths, writer, is_daemon, reader)
    gc.freeze()
    gc.enable()
    return app
