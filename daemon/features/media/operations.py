"""Adding, listing and linking to images."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.llm.models import LanguageModels
from daemon.features.media.bucket import open_bucket
from daemon.features.media.image_filer import ImageFiler
from daemon.features.media.stages.descriptions import DescriptionsStage
from daemon.features.media.stages.images import ImagesStage
from daemon.features.media.stages.uploads import UploadsStage
from daemon.features.notes.editor import NoteEditor
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.vault.note import Note
from indexers.vault.paths import fold


class ImageEntry(Struct, kw_only=True):
    path: str  # the note's
    image: str
    title: str
    description: str
    source: str
    taken: str
    hash: str
    model: str


class AddedImage(ImageEntry, kw_only=True):
    created: bool  # false if these bytes had a note already
    warnings: list[str]


class ImageList(Struct):
    images: list[ImageEntry]
    total: int


class ImageUrl(Struct):
    url: str
    path: str
    expires_in: int  # seconds


class AddImageParams(Params, kw_only=True):
    source: Annotated[
        str,
        Meta(max_length=8000, description="The image's path: absolute, or relative to the vault."),
    ]
    model: Annotated[str, Meta(max_length=200, description="A vision model for this image.")] = ""


class ListImagesParams(Params, kw_only=True):
    limit: Annotated[int, Meta(ge=1, description="How many to list.")] | None = None


class UrlParams(Params, kw_only=True):
    image: Annotated[str, Meta(description="An image's note, its file or its hash.")]


@operation("image add", USER_AND_CLAUDE)
def add(
    params: AddImageParams,
    view: VaultView,
    editor: NoteEditor,
    models: LanguageModels,
    images: ImagesStage,
    descriptions: DescriptionsStage,
    uploads: UploadsStage,
) -> AddedImage:
    if params.model and view.audience is Audience.CLAUDE:
        raise NotewatchError("Only the user chooses the model.")
    if params.model and not models.llm:
        raise NotewatchError("--model needs a provider. Set llm.provider first.")
    filed, warnings = images.add(params.source, view), []
    try:
        if models.llm:
            descriptions.describe(filed.hash, params.model)
    except NotewatchError as error:
        warnings.append(f"It has no new description. {error}")
    if not uploads.is_daemon and not uploads.run_now():
        warnings.append(f"It is not uploaded yet. {uploads.problem}")
    warnings += editor.await_vectors(filed.path)
    if not (note := view.note(filed.path)):
        raise NotewatchError(warnings[-1])
    entry = _entry(images.filer, filed.hash, note)
    return AddedImage(**asdict(entry), created=filed.created, warnings=warnings)


@operation("image list", USER_AND_CLAUDE)
def list_images(params: ListImagesParams, view: VaultView, filer: ImageFiler) -> ImageList:
    entries = _entries(view, filer)
    entries.sort(key=lambda entry: (entry.taken, entry.path), reverse=True)
    return ImageList(entries[: params.limit], len(entries))


@operation("image url")
def url(params: UrlParams, view: VaultView, filer: ImageFiler, uploads: UploadsStage) -> ImageUrl:
    storage = uploads.settings.storage
    if not (bucket := open_bucket(storage)):
        raise NotewatchError("There is no object storage. Set storage.endpoint first.")
    name = fold(params.image.strip().removeprefix(f"{view.root}/").strip("![]"))
    entries = _entries(view, filer)
    found = [e for e in entries if name in (fold(e.path), fold(e.image), e.hash)] or [
        entry for entry in entries if name in _names(entry)
    ]
    if len(found) != 1:
        several = f"Several images fit: {', '.join(entry.path for entry in found[:5])}."
        raise NotewatchError(several if found else "No such image. See `notewatch image list`.")
    note = view.find(found[0].path)
    key = uploads.upload(bucket, storage, found[0].hash, note)
    return ImageUrl(bucket.link(key, storage.link_seconds), note.path, storage.link_seconds)


def _names(entry: ImageEntry) -> set[str]:
    note, image = (path.rpartition("/")[2] for path in (entry.path, entry.image))
    return set(map(fold, (entry.path[:-3], note, note[:-3], image, entry.title, entry.source)))


def _entries(view: VaultView, filer: ImageFiler) -> list[ImageEntry]:
    return [_entry(filer, image_hash, note) for image_hash, note in filer.notes(view).items()]


def _entry(filer: ImageFiler, image_hash: str, note: Note) -> ImageEntry:
    def text(key: str) -> str:
        return str(note.properties.get(key) or "")

    return ImageEntry(
        path=note.path,
        image=filer.image_of(note),
        title=note.title,
        description=note.description,
        source=text("source"),
        taken=text("taken"),
        hash=image_hash,
        model=text("model"),
    )
