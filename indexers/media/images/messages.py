"""What passes between the daemon and the worker that reads images and PDFs."""

from typing import Literal

from msgspec import Struct


class MediaRequest(Struct):
    action: Literal["start", "ocr", "preview", "download", "pages", "scan"]
    data: bytes = b""
    address: str = ""  # a file or a URL
    page: int = 0  # from zero


class OcrResult(Struct):
    format: str = ""  # a key of `image_files.ENDINGS`
    taken: str = ""
    text: str = ""
    headline: str = ""


class PdfPage(Struct, array_like=True):
    text: str
    is_scan: bool


class MediaReply(Struct):
    unsupported: str = ""  # what is wrong with the file
    unreadable: str = ""  # why it could not be opened this time
    ocr_result: OcrResult | None = None
    data: bytes = b""
    pages: list[PdfPage] = []
