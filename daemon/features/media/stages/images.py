"""Filing the images in the drop folder, and those that Claude reads."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from daemon.api.hook_payload import HookPayload
from daemon.features.media.add_image import add_image
from daemon.features.media.drop_sweep import DropFolderSweeper
from daemon.features.media.image_filer import FiledImage, ImageFiler
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schedule import every
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.media.images.reader import MediaReader
from indexers.privacy.policy import Policy
from indexers.store.records import Records
from indexers.vault.image_files import is_image_path
from indexers.vault.paths import within

_MAX_QUEUED = 100

log = logging.getLogger(__name__)


class ImagesStage(Stage):
    name = "images"

    def __init__(
        self,
        runtime: Runtime,
        claude: VaultView,
        policy: Policy,
        pipeline: Pipeline,
        filer: ImageFiler,
        records: Records,
    ) -> None:
        super().__init__(runtime)
        self._claude, self._policy, self._pipeline, self.filer = claude, policy, pipeline, filer
        self._downloader = MediaReader()
        self._sweeper = DropFolderSweeper(
            runtime, policy, pipeline, filer, records, lambda: self.request(0.02, 0.2)
        )
        self._read_by_claude: deque[str] = deque(maxlen=_MAX_QUEUED)

    def add(self, source: str, view: VaultView) -> FiledImage:
        return add_image(view, self._pipeline, self.filer, self._downloader, source)

    def configure(self, settings: Settings) -> None:
        self.wake()

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        seconds = self.settings.images.sweep_seconds
        return {"drop folder": (every(seconds), self.request)}

    def on_hook(self, payload: HookPayload) -> None:
        settings, file = self.settings, payload.tool_input.get("file_path")
        if (
            settings.images.from_claude
            and (payload.hook_event_name, payload.tool_name) == ("PostToolUse", "Read")
            and isinstance(file, str)
            and is_image_path(file)
        ):
            self._read_by_claude.append(os.path.join(payload.cwd, file))
            self.request()

    def stop(self) -> None:
        super().stop()
        self._sweeper.watch.follow(None)
        self.filer.reader.close()
        self._downloader.close()

    def work(self) -> None:
        while self._read_by_claude:
            try:
                self._file_for_claude(self._read_by_claude.popleft())
            except NotewatchError:  # its message may name a private file
                log.info("An image that Claude read was not filed")
        if (due := self._sweeper.sweep()) is not None:
            self.request(max(0, due - time.monotonic()))

    def problems(self) -> dict[str, str]:
        return self._sweeper.problems

    def health(self) -> Health:
        health = self.report(self._sweeper.state, self._sweeper.backlog)
        health.mode = "on" if self._sweeper.is_on else "off"
        return health

    def _file_for_claude(self, file: str) -> None:
        with suppress(ValueError):
            path = os.path.relpath(os.path.realpath(file), self._runtime.root)
            if path not in self._policy.attachments.holders:  # else it is searchable
                self.add(file, self._claude)

    def compared(self, paths: Collection[str]) -> None:
        folder = self._sweeper.prefix
        is_near = folder and any(within(path, folder) or within(folder, path) for path in paths)
        if is_near:
            self.wake(0.02, 0.2)
