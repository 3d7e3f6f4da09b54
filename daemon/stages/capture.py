"""Distilling conversations into notes."""

from typing import TYPE_CHECKING

from daemon.stages.stage import Health, Stage

if TYPE_CHECKING:
    from daemon.workspace import Workspace


class CaptureStage(Stage):
    name = "capture"

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._workspace = workspace

    def health(self) -> Health:
        return self.report("off")
