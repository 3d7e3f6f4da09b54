"""Records of filed images: whether each had a note, what we wrote in it, and its uploads."""

from threading import Lock
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from indexers.store.records import Records

_PREFIX = "image "


class ImageRecord(Struct, frozen=True, omit_defaults=True):
    written: int = 0  # the digest of the note as we wrote it; any other is the user's edit
    had_note: bool = False
    failed_model: str = ""  # the last that gave no usable description,
    failures: int = 0  # and how often
    uploads: dict[str, str] = {}  # by bucket, the object's key


class ImageRecords:
    """Keyed by the image's hash. The records hold no names and no text."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._lock = Lock()
        self._seen: dict[str, ImageRecord] = {}

    def get(self, image_hash: str) -> ImageRecord:
        with self._lock:
            if image_hash not in self._seen:
                self._seen[image_hash] = self._records.read(
                    _PREFIX + image_hash, ImageRecord, ImageRecord()
                )
            return self._seen[image_hash]

    def update(self, image_hash: str, **changes: Any) -> None:
        self.get(image_hash)
        with self._lock:
            if (entry := replace(self._seen[image_hash], **changes)) != self._seen[image_hash]:
                self._records.write(_PREFIX + image_hash, entry)
                self._seen[image_hash] = entry


def keep_image_records(present: Records, backup: Records) -> None:
    """For a restore: an upload that no record knows would stay when its note becomes private."""
    for name in present.names(_PREFIX):
        old, new = (records.read(name, ImageRecord, ImageRecord()) for records in (backup, present))
        merged = replace(
            new,
            written=new.written or old.written,
            had_note=new.had_note or old.had_note,
            uploads=old.uploads | new.uploads,
        )
        backup.write(name, merged)
