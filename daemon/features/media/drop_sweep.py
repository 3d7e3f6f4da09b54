"""One pass over the drop folder. Events, the schedule and a restart all lead here."""

import posixpath
import time
from collections.abc import Callable
from contextlib import suppress

from daemon.features.media.drop_folder import (
    DropFolder,
    OutsideFolderWatcher,
    is_being_written,
    stamp_of,
)
from daemon.features.media.image_copy import attachment_folder, has_content
from daemon.features.media.image_filer import DeclinedError, ImageFiler, IncomingImage
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from indexers.media.read_results import DROP_FOLDER, ReadResult, ReadResults
from indexers.privacy.policy import Policy
from indexers.store.records import Records
from indexers.vault.image_files import UnsupportedFileError, read_image
from indexers.vault.note import Stamp
from indexers.vault.paths import within

# Obsidian writes a pasted image at once, and the note that embeds it two seconds later.
_PASTE_SECONDS = 5
_WRITER_SECONDS = 300  # a file that is held open, unchanged, for this long is taken as whole
_RETRY_SECONDS = 300
_BATCH_SECONDS = 20  # then look again, so that a fresh drop overtakes a full folder


class DropFolderSweeper:
    def __init__(
        self,
        runtime: Runtime,
        policy: Policy,
        pipeline: Pipeline,
        filer: ImageFiler,
        records: Records,
        changed: Callable[[], None],
    ) -> None:
        self.state, self.prefix, self.backlog = "off", "", 0
        self.is_on = False
        self.problems: dict[str, str] = {}
        self.watch = OutsideFolderWatcher(changed)
        self._runtime, self._policy, self._pipeline, self._filer = runtime, policy, pipeline, filer
        self._results = ReadResults(records, DROP_FOLDER)
        self._seen: dict[str, tuple[Stamp, float]] = {}  # since when, by the monotonic clock
        self._unreadable: dict[str, tuple[ReadResult, float]] = {}  # and when to try again

    def sweep(self) -> float | None:
        """Returns when to look again, by the monotonic clock, if a file is still waiting."""
        drop = self._find_folder()
        if not drop or self._pipeline.halted:
            self.problems, self.backlog = {}, 0
            return None
        if not (exclusions := self._policy.exclusions):  # the daemon has just started
            return time.monotonic() + 0.1
        files, now = drop.images(exclusions), time.monotonic()
        self._unreadable = {p: tried for p, tried in self._unreadable.items() if tried[1] > now}
        new = {path: stamp for path, stamp in files.items() if not self._result(path, stamp)}
        self._seen = {
            path: seen if (seen := self._seen.get(path)) and seen[0] == stamp else (stamp, now)
            for path, stamp in new.items()
        }
        self.backlog = len(new)
        try:
            due = self._file_settled(drop) if new else None
        finally:
            self._report(files)
        return due

    def _report(self, files: dict[str, Stamp]) -> None:
        visibility, problems = self._policy.attachments, {}
        filed = set(visibility.image_notes.values())
        for path, stamp in files.items():
            if (result := self._result(path, stamp)) and result.problem:
                if filed.isdisjoint(visibility.holders.get(path, ())):
                    problems[path] = result.problem
                else:  # `image add` has since given it a note
                    self._results.put(path, ReadResult(stamp))
        self.problems = problems
        if files:  # an empty folder may be an unmounted drive
            self._results.keep_only(files)
            self._results.save()

    def _find_folder(self) -> DropFolder | None:
        drop = None
        name = self._runtime.settings.images.drop_folder
        if self._runtime.settings.role == "secondary":
            self.state = "off: left to the primary"
        elif name:
            drop = DropFolder(self._runtime.root, name)
            self.state = f"watching {name}"
        else:
            self.state = "off"
        self.prefix = drop.prefix if drop and drop.is_inside else ""
        self.watch.follow(drop.folder if drop and name.startswith(("/", "~")) else None)
        if drop and drop.is_inside and not drop.folder.exists():
            self.state, drop = f"off: there is no folder {name!r}", None
        self.is_on = drop is not None
        return drop

    def _result(self, path: str, stamp: Stamp) -> ReadResult | None:
        unreadable, _ = self._unreadable.get(path, (None, 0))
        is_same = unreadable and unreadable.stamp == stamp
        return unreadable if is_same else self._results.get(path, stamp)

    def _file_settled(self, drop: DropFolder) -> float | None:
        settings = self._runtime.settings.images
        wait = settings.settle_seconds
        root, exclusions = self._runtime.root, self._policy.exclusions
        if within(attachment_folder(root, exclusions, settings.notes_folder), drop.prefix):
            wait = max(wait, _PASTE_SECONDS)
        start = time.monotonic()
        closed = {
            path: since
            for path, (_, since) in self._seen.items()
            if start - since > _WRITER_SECONDS or not is_being_written(root / path)
        }
        settled = [path for path, since in closed.items() if start - since >= wait]
        if settled:
            self._pipeline.refresh([""])  # for the notes that link to them, or are theirs
        elif closed:
            with suppress(OSError, UnsupportedFileError):  # it may not be whole yet
                self._filer.prefetch_ocr(read_image(root / min(closed)))
        for path in sorted(settled, key=lambda path: (-self._seen[path][1], path)):
            if self._runtime.stopping.is_set() or self._pipeline.halted:
                return None
            if time.monotonic() - start > _BATCH_SECONDS:
                break
            self._file_image(path, self._seen.pop(path)[0], drop.is_inside)
            self.backlog -= 1
        return min(
            (closed.get(path, start) + wait for path in self._seen),  # closing raises no event
            default=None,
        )

    def _file_image(self, path: str, stamp: Stamp, is_inside: bool) -> None:
        problem = ""
        file = self._runtime.root / path

        def is_linked() -> bool:
            return path in self._policy.attachments.holders

        def is_unchanged() -> bool:
            return file.exists() and stamp_of(file.lstat()) == stamp

        try:
            try:
                data = read_image(file)
            except OSError as error:  # may be temporary
                result = ReadResult(stamp, f"Cannot be read: {error.strerror}.")
                self._unreadable[path] = (result, time.monotonic() + _RETRY_SECONDS)
                return
            if not is_unchanged():
                return
            name, modified = posixpath.basename(path), stamp.modified_ns / 1e9
            inside = path if is_inside else ""
            filed = self._filer.file(IncomingImage(data, name, modified, "", inside, is_linked()))
            if is_inside and not is_linked() and filed.image != path:
                if not (filed.image and has_content(self._runtime.root / filed.image, data)):
                    raise UnsupportedFileError(
                        "It has a note already, but that note's image is missing."
                    )
                if is_unchanged():
                    self._remove(path)
                return
        except DeclinedError as error:
            problem = str(error) if is_inside and not is_linked() else ""
        except UnsupportedFileError as error:
            is_private = path in self._policy.attachments.private
            problem = "" if is_private else str(error)
        self._results.put(path, ReadResult(stamp, problem))

    def _remove(self, path: str) -> None:
        try:
            (self._runtime.root / path).unlink(missing_ok=True)
        except OSError as error:
            raise UnsupportedFileError(
                f"It is filed, but cannot be removed: {error.strerror}."
            ) from None
        self._pipeline.refresh([path])
