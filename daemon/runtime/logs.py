"""The daemon's log: rotated, and free of the text of notes, queries and prompts."""

import logging
import os
import threading
import traceback
from logging.handlers import RotatingFileHandler
from typing import Any

from daemon.settings.paths import VaultPaths

MAX_LOG_BYTES = 1_000_000
OLD_LOGS = 3


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """An exception's message may quote a note, so only its type and place are kept."""
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def start_logging(paths: VaultPaths, to_stderr: bool) -> None:
    file = RotatingFileHandler(
        paths.log_file, "a", MAX_LOG_BYTES, OLD_LOGS, "utf-8", errors="replace"
    )
    logging.raiseExceptions = False  # a full disk
    # Libraries name files that may be excluded ones, so only our own loggers are written.
    logging.getLogger().addHandler(logging.NullHandler())
    log = logging.getLogger("daemon")
    log.setLevel(logging.INFO)
    for handler in (file, logging.StreamHandler()) if to_stderr else (file,):
        handler.setFormatter(
            _Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        )
        log.addHandler(handler)
    threading.excepthook = lambda crash: log.error("A thread ended", exc_info=crash.exc_value)


def reopen_log() -> None:
    """If the file was deleted, the next line starts a new one."""
    for handler in logging.getLogger("daemon").handlers:
        if isinstance(handler, RotatingFileHandler) and not os.path.exists(handler.baseFilename):
            handler.close()
