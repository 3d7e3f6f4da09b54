"""The daemon's side of the worker, which starts when needed and exits when idle."""

import errno
from pathlib import Path
from threading import Event, Timer

from indexers.base.errors import NotewatchError
from indexers.base.on_demand import OnDemand
from indexers.base.worker import Worker, WorkerError
from indexers.media.images.messages import MediaReply, MediaRequest, OcrResult, PdfPage
from indexers.vault.image_files import UnsupportedFileError

OCR_NAME = "rapidocr"
IDLE_SECONDS = 15.0
FILE_SECONDS = 300.0
DOWNLOAD_SECONDS = 30.0


class MediaReader:
    """Thread-safe, one request at a time. A bad file raises UnsupportedFileError."""

    def __init__(self, ocr_threads: int = 0, niceness: int = 0) -> None:
        self._arguments = (str(ocr_threads), str(niceness))
        self._worker = OnDemand(self._start, Worker.close, IDLE_SECONDS)
        self._process: Worker | None = None  # also while it starts, so that `close` can kill it
        self._closed = False

    def ocr(self, data: bytes) -> OcrResult:
        return self._request(MediaRequest("ocr", data)).ocr_result or OcrResult()

    def preview(self, data: bytes) -> bytes:
        return self._request(MediaRequest("preview", data)).data

    def download(self, url: str) -> bytes:
        return self._request(MediaRequest("download", address=url), DOWNLOAD_SECONDS).data

    def pages(self, file: Path) -> list[PdfPage]:
        return self._request(MediaRequest("pages", address=str(file))).pages

    def scan(self, file: Path, page: int) -> str:
        result = self._request(MediaRequest("scan", address=str(file), page=page)).ocr_result
        return result.text if result else ""

    def release(self) -> None:
        """Ends the worker until the next request."""
        self._worker.release()

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()  # it only reads, so nothing is lost
        self.release()

    def _request(self, request: MediaRequest, seconds: float = FILE_SECONDS) -> MediaReply:
        reply = self._call_with_retry(request, seconds)
        if reply.unsupported:
            raise UnsupportedFileError(reply.unsupported)
        if reply.unreadable:
            raise OSError(errno.EIO, reply.unreadable)
        return reply

    def _call_with_retry(self, request: MediaRequest, seconds: float) -> MediaReply:
        """One crash may be the system's fault, so only a second is blamed on the file."""
        for _ in range(2):
            with self._worker.use() as process:
                late = Event()
                deadline = Timer(seconds, _kill_overdue, (process, late))
                deadline.daemon = True
                deadline.start()
                try:
                    return process.call(request, MediaReply)
                except WorkerError:
                    self.release()
                finally:
                    deadline.cancel()
            self._check_open()
            if late.is_set():
                raise UnsupportedFileError(f"It took more than {seconds:.0f} seconds to read.")
        raise UnsupportedFileError(
            "Its reader crashed on it twice. Save it again with another program."
        )

    def _start(self) -> Worker:
        self._check_open()
        process = self._process = Worker("indexers.media.images.worker", *self._arguments)
        try:
            # Apart from any file, so that a broken install is not blamed on one.
            process.call(MediaRequest("start"), MediaReply)
        except WorkerError as error:
            process.close()
            self._check_open()
            raise NotewatchError(
                f"Images and PDFs cannot be read ({error}). Reinstall notewatch."
            ) from None
        return process

    def _check_open(self) -> None:
        if self._closed:
            raise NotewatchError("The daemon is stopping.")


def _kill_overdue(process: Worker, late: Event) -> None:
    late.set()
    process.kill()
