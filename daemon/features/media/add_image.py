"""`image add`: files an image that is given by path or URL."""

import os
import posixpath
import re
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

from daemon.features.media.image_filer import FiledImage, ImageFiler, IncomingImage
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.media.images.reader import MediaReader
from indexers.privacy.audience import Audience
from indexers.privacy.policy import Rule
from indexers.vault.image_files import UnsupportedFileError, is_image_path, read_image


def add_image(
    view: VaultView, pipeline: Pipeline, filer: ImageFiler, downloader: MediaReader, source: str
) -> FiledImage:
    """Never changes the original. An image that is in the vault already is not copied."""
    for_claude = view.audience is Audience.CLAUDE
    is_url = re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*://", source)
    if is_url and for_claude:
        raise NotewatchError("A URL is fetched only at the user's own `notewatch image add`.")
    if "\0" in source or not source.strip():
        raise NotewatchError("Give the path of an image.")
    pipeline.refresh_or_raise([""])
    try:
        incoming = _download(downloader, source) if is_url else _read(view, source)
        filed = filer.file(incoming, recreate=not for_claude)
    except UnsupportedFileError as error:
        raise NotewatchError(f"Nothing was added. {error}") from None
    if not view.allows(filed.path):
        raise NotewatchError("Its note is kept from Claude by claude.exclude.")
    return filed


def _download(downloader: MediaReader, url: str) -> IncomingImage:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise UnsupportedFileError("That is not a valid URL.") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise UnsupportedFileError("Only http and https addresses without a password are fetched.")
    data = downloader.download(url)
    name = unquote(posixpath.basename(parts.path)).replace("/", " ") or "image"
    # The query is left out of the note, since it often holds a token.
    return IncomingImage(data, name, time.time(), f"{parts.scheme}://{parts.netloc}{parts.path}")


def _read(view: VaultView, source: str) -> IncomingImage:
    file = Path(os.path.realpath(view.root / os.path.expanduser(source)))
    path = str(file.relative_to(view.root)) if file.is_relative_to(view.root) else ""
    if path and view.rule_for(path) in (Rule.EXCLUDED, Rule.RESTRICTED):
        raise UnsupportedFileError("It is in an excluded part of the vault.")
    try:
        data, modified = read_image(file), file.stat().st_mtime
    except OSError as error:
        raise UnsupportedFileError(f"{source} cannot be read: {error.strerror}.") from None
    stays = bool(path) and is_image_path(path)
    return IncomingImage(data, file.name, modified, path=path, stays=stays)
