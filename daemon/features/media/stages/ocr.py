"""Runs OCR on scanned pages, then on embedded images, while the daemon is otherwise idle."""

import hashlib
from collections.abc import Callable
from functools import partial

from daemon.features.cache.stage import CacheStage
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.media.image_filer import ImageFiler
from daemon.features.media.stages.attachments import AttachmentsStage
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from indexers.index.view import VaultView
from indexers.media.attachment_note import page_chunks, text_chunks
from indexers.media.images.reader import OCR_NAME, MediaReader
from indexers.media.pages import is_pdf_path
from indexers.store.cache.cache import cache_key
from indexers.vault.image_files import UnsupportedFileError, read_image
from indexers.vault.note import Stamp

_KIND = "ocr"
_PAGES_AT_ONCE = 10  # a long scan becomes searchable in steps
_IMAGES_AT_ONCE = 10  # then a new scan goes first
_SAVE_EVERY = 50
_WAIT_SECONDS = 1


class OcrStage(Stage):
    name = "ocr"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        pipeline: Pipeline,
        attachments: AttachmentsStage,
        caching: CacheStage,
        embedding: EmbeddingStage,
        filer: ImageFiler,
    ) -> None:
        super().__init__(runtime)
        self._view, self._pipeline, self._attachments = view, pipeline, attachments
        self._cache, self._embedding, self._filer = caching.cache, embedding, filer
        attachments.listeners.append(self.wake)
        self._reader = MediaReader(ocr_threads=1, niceness=5)
        self._backlog = 0

    def stop(self) -> None:
        super().stop()
        self._reader.close()

    def work(self) -> None:
        attachments, pending = self._attachments, self._pending()
        try:
            for done, (path, stamp) in enumerate(pending):
                self._backlog = len(pending) - done
                read = self._read_scans if is_pdf_path(path) else self._read_image
                try:
                    read(path, stamp)
                except UnsupportedFileError as error:
                    note = self._view.note(path)  # the pages read so far
                    chunks = note.chunks if note and note.stamp == stamp else ()
                    attachments.publish(path, stamp, chunks, str(error))
                except OSError as error:
                    attachments.unreadable[path] = f"Cannot be read: {error.strerror}."
                if not done % _SAVE_EVERY:
                    attachments.results.save()
                if not is_pdf_path(path) and not done % _IMAGES_AT_ONCE and self._has_new_scans():
                    self.request()
                    return
        finally:
            self._backlog = 0
            attachments.results.save()

    def health(self) -> Health:
        if not self._attachments.indexer.wanted:
            return self.report_idle("nothing to read")
        backlog = self._backlog or len(self._pending())
        return self.report("reading" if backlog else "current", backlog)

    def _pending(self, only_scans: bool = False) -> list[tuple[str, Stamp]]:
        """Returns the files that need OCR: scans first, then images, newest first."""
        attachments, pending = self._attachments, []
        for path, stamp in attachments.indexer.wanted.items():
            if (is_pdf_path(path) or not only_scans) and path not in attachments.unreadable:
                result = attachments.result(path, stamp)
                # An unread PDF waits until the attachments stage has looked for scans in it.
                needs_ocr = result.needs_ocr if result else not is_pdf_path(path)
                if needs_ocr:
                    pending.append((path, stamp))
        return sorted(pending, key=lambda file: (not is_pdf_path(file[0]), -file[1].modified_ns))

    def _has_new_scans(self) -> bool:
        return bool(self._pending(only_scans=True))

    def _read_image(self, path: str, stamp: Stamp) -> None:
        if self._wait_until_idle(path, stamp):
            data = read_image(self._runtime.root / path)
            text = self._cached(path, data, lambda: self._reader.ocr(data).text)
            self._attachments.publish(path, stamp, text_chunks(text))

    def _read_scans(self, path: str, stamp: Stamp) -> None:
        if not self._wait_until_idle(path, stamp):
            return
        file = self._runtime.root / path
        pages = self._reader.pages(file)
        with open(file, "rb") as opened:
            content = hashlib.file_digest(opened, "sha256").digest()
        texts = [page.text for page in pages]
        scans = [number for number, page in enumerate(pages) if page.is_scan]
        for done, number in enumerate(scans, 1):
            if not self._wait_until_idle(path, stamp):
                return
            found = self._cached(
                path, b"%b %d" % (content, number), partial(self._reader.scan, file, number)
            )
            texts[number] = max(found, texts[number], key=len)
            if not done % _PAGES_AT_ONCE and done < len(scans):
                self._attachments.publish(path, stamp, page_chunks(texts), needs_ocr=True)
        self._attachments.publish(path, stamp, page_chunks(texts))

    def _cached(self, path: str, content: bytes, read: Callable[[], str]) -> str:
        cache, key = self._cache, cache_key(OCR_NAME, content)
        may_keep = not cache.is_held_back(path)  # the cache may be on a server
        if may_keep and (known := cache.get(_KIND, key, [path])) is not None:
            return known.decode()
        self._filer.reader.release()  # two sets of models are too much memory
        text = read()
        # The file may have become private during OCR.
        if may_keep and path in self._attachments.indexer.wanted:
            cache.put(_KIND, key, text.encode(), [path])
        return text

    def _wait_until_idle(self, path: str, stamp: Stamp) -> bool:
        """Returns whether the file is unchanged and still needs OCR."""
        embedding = self._embedding
        while not self._runtime.stopping.is_set() and (
            self._pipeline.backlog
            or self._filer.lock.locked()
            or (embedding.enabled and not embedding.problem and len(embedding.pending()) > 10)
        ):
            self._reader.release()  # its memory is needed for that
            self._runtime.stopping.wait(_WAIT_SECONDS)
        is_wanted = self._attachments.indexer.wanted.get(path) == stamp
        return is_wanted and not self._runtime.stopping.is_set()
