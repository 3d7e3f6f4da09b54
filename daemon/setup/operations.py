"""Making a backup, which only the holder of the index can do."""

from pathlib import Path

from msgspec import Struct

from daemon.api.registry import Params, operation
from daemon.features.index.store_stage import StoreStage
from daemon.runtime.runtime import Runtime
from daemon.setup.backup import write_backup
from indexers.base.errors import NotewatchError


class BackupParams(Params, kw_only=True):
    path: str  # absolute


class Backup(Struct):
    path: str
    files: int
    bytes: int


@operation("backup")
def backup(params: BackupParams, runtime: Runtime, saving: StoreStage) -> Backup:
    target = Path(params.path)
    if not target.is_absolute():
        raise NotewatchError("A backup needs an absolute path.")
    saving.compact()  # if that fails, the last save is still consistent
    with saving.paused():
        files = write_backup(runtime.paths, target)
    return Backup(str(target), files, target.stat().st_size)
