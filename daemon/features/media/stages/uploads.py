"""Copying the originals of filed images to object storage. An outage only delays it."""

import hashlib
import posixpath
from threading import Lock
from typing import TYPE_CHECKING

from daemon.features.media.bucket import open_bucket
from daemon.features.media.image_filer import ImageFiler
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schema import Settings
from daemon.settings.storage import StorageSettings
from indexers.index.attachments import AttachmentIndexer
from indexers.index.view import VaultView
from indexers.vault.image_files import UnsupportedFileError, read_image
from indexers.vault.note import Note

if TYPE_CHECKING:
    from indexers.store.object_storage import Bucket


class UploadsStage(Stage):
    name = "uploads"

    def __init__(
        self, runtime: Runtime, view: VaultView, indexer: AttachmentIndexer, filer: ImageFiler
    ) -> None:
        super().__init__(runtime)
        self._view, self._indexer, self._filer = view, indexer, filer
        self._uploading = Lock()
        self._missing: set[str] = set()  # their image is missing or replaced
        self._indexer.listeners.append(self._changed)

    def configure(self, settings: Settings) -> None:
        self.problem = ""
        self._changed()

    def work(self) -> None:
        storage = self.settings.storage
        if not self._is_on() or not (bucket := open_bucket(storage)):
            return
        for image_hash in self._indexer.visibility.private_images:
            with self._uploading:
                uploads = dict(self._filer.records.get(image_hash).uploads)
                if key := uploads.pop(_bucket_id(storage), None):
                    bucket.remove(key)
                    self._filer.records.update(image_hash, uploads=uploads)
        self._missing = set()
        for image_hash, path in self._pending(storage).items():
            note = self._view.note(path)
            if note and not self._runtime.stopping.is_set():
                try:
                    self.upload(bucket, storage, image_hash, note)
                except UnsupportedFileError:
                    self._missing.add(image_hash)

    def upload(
        self, bucket: "Bucket", storage: StorageSettings, image_hash: str, note: Note
    ) -> str:
        """Uploads the image once. Returns its key, which does not reveal its name."""
        with self._uploading:
            uploads = self._filer.records.get(image_hash).uploads
            if key := uploads.get(_bucket_id(storage)):
                return key
            image = self._filer.image_of(note)
            try:
                data = read_image(self._runtime.root / image)
            except (OSError, UnsupportedFileError):
                raise UnsupportedFileError(f"The image of {note.path} is missing.") from None
            if hashlib.sha256(data).hexdigest() != image_hash:
                raise UnsupportedFileError(f"The image of {note.path} is no longer the original.")
            key = f"images/{image_hash}{posixpath.splitext(image)[1].lower()}"
            bucket.upload(key, data)
            self._filer.records.update(image_hash, uploads=uploads | {_bucket_id(storage): key})
            return key

    def health(self) -> Health:
        storage = self.settings.storage
        if not self._is_on():
            return self.report_off()
        return self.report(_bucket_id(storage), len(self._pending(storage).keys() - self._missing))

    def _pending(self, storage: StorageSettings) -> dict[str, str]:
        return {
            image_hash: path
            for image_hash, path in self._indexer.visibility.image_notes.items()
            if _bucket_id(storage) not in self._filer.records.get(image_hash).uploads
        }

    def _is_on(self) -> bool:
        settings = self.settings
        return bool(settings.storage.endpoint) and settings.role == "primary"

    def _changed(self) -> None:
        if self._is_on():
            self.wake(0.2, 2)


def _bucket_id(storage: StorageSettings) -> str:
    return f"{storage.endpoint.rstrip('/')}/{storage.bucket}"
