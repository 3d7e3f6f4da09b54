"""Has a vision model describe the filed images whose notes the user has not edited."""

import hashlib
import time
from collections.abc import Callable
from threading import Lock

from daemon.features.llm.models import LanguageModels
from daemon.features.media.image_filer import ImageFiler
from daemon.features.media.image_note import ocr_text, with_description
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.versions import version
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.index.attachments import AttachmentIndexer
from indexers.index.view import VaultView
from indexers.media.images import vision
from indexers.media.images.reader import OCR_NAME, MediaReader
from indexers.models.llm.provider import BadAnswerError, Image, UnavailableError
from indexers.privacy.outbound import HeldBackError
from indexers.vault.image_files import UnsupportedFileError, read_image
from indexers.vault.note import Note
from indexers.vault.text import read_bytes

_MAX_ATTEMPTS = 2  # for each image and model: a bad answer is paid for


class NotDescribedError(NotewatchError):
    """This one image cannot be described. Others may."""


class DescriptionsStage(Stage):
    name = "descriptions"

    def __init__(
        self,
        runtime: Runtime,
        view: VaultView,
        attachments: AttachmentIndexer,
        editor: NoteEditor,
        filer: ImageFiler,
        models: LanguageModels,
    ) -> None:
        super().__init__(runtime)
        self._view, self._attachments, self._editor = view, attachments, editor
        self._filer, self._models = filer, models
        self._reader = MediaReader()
        self._describing = Lock()
        self._causes: dict[str, str] = {}
        self._pause = ""
        attachments.listeners.append(self._changed)

    def configure(self, settings: Settings) -> None:
        self._pause = ""
        self._changed()

    def stop(self) -> None:
        super().stop()
        self._reader.close()

    def work(self) -> None:
        self._pause = ""
        try:
            self.describe_all(self._is_on)
        except UnavailableError as error:
            self._pause = str(error)
            self.request(min(max(error.retry_at - time.time(), 1), 600))

    def describe_all(self, should_continue: Callable[[], bool] = lambda: True) -> int:
        """Returns how many notes gained a description. Raises UnavailableError."""
        done = 0
        for image_hash in [*self._pending()] * _MAX_ATTEMPTS:
            if self._runtime.stopping.is_set() or not should_continue():
                break
            try:
                done += self.describe(image_hash)
            except NotDescribedError as error:
                self._causes[image_hash] = str(error)
        return done

    def describe(self, image_hash: str, model: str = "") -> bool:
        """Returns whether the note changed. With `model`, an earlier description is replaced."""
        with self._describing:
            note = self._note(image_hash)
            if not note or not (model or self._is_pending(image_hash, note)):
                return False
            if why := self._skip_reason(image_hash, note):
                raise NotDescribedError(why)
            try:
                return self._describe(image_hash, note, model)
            except NotDescribedError:
                if not model:
                    failures = self._failures(image_hash) + 1
                    self._filer.records.update(
                        image_hash, failed_model=self._model(), failures=failures
                    )
                raise

    def problems(self) -> dict[str, str]:
        return {
            note.path: f"No description. {self._causes.get(image_hash, 'The model failed on it.')}"
            for image_hash, note in self._undescribed().items()
            if self._failures(image_hash) >= _MAX_ATTEMPTS
        }

    def health(self) -> Health:
        if not self._models.llm or not self._attachments.visibility.image_notes:
            return self.report_off()
        health = self.report(self._model(), len(self._pending()))
        health.problem = health.problem or (self._pause if health.backlog else "")
        return health

    def _describe(self, image_hash: str, note: Note, model: str) -> bool:
        root, image = self._runtime.root, self._filer.image_of(note)
        if not (llm := self._models.llm):
            return False
        try:
            before = read_bytes(root / note.path)
            data = read_image(root / image)
            if digest(before) != note.digest:  # edited just now, perhaps to make it private
                return False
            if hashlib.sha256(data).hexdigest() != image_hash:
                raise UnsupportedFileError("Its image has been replaced.")
            preview = Image("image/jpeg", self._reader.preview(data))
            question = vision.question(ocr_text(before.decode()))
            sources = [note.path, image]
            answer = llm.ask(
                vision.KIND,
                vision.INSTRUCTIONS,
                question,
                vision.Description,
                sources,
                [preview],
                model,
            )
        except (UnsupportedFileError, BadAnswerError, HeldBackError, OSError) as error:
            raise NotDescribedError(str(error)) from None
        if not vision.is_usable(answer):
            raise NotDescribedError("The model said nothing about the image.")
        fallback = llm.active_fallback()
        name = (fallback.model or fallback.name) if fallback else (model or self._model())
        after = with_description(before.decode(), answer, name)
        try:
            self._editor.change(note, lambda _: after, expected_version=version(digest(before)))
        except (NotewatchError, OSError) as error:
            raise NotDescribedError(str(error)) from None
        self._filer.records.update(image_hash, written=digest(after.encode()))
        return True

    def _skip_reason(self, image_hash: str, note: Note) -> str:
        if self._filer.records.get(image_hash).written != note.digest:
            return "The note has been edited, so it is left as it is."
        if not (image := self._filer.image_of(note)):
            return "Its image is missing."
        if not all(map(self._models.gate.allows, (note.path, image))):
            return "It is excluded, or in llm.exclude, so no model sees it."
        return ""

    def _pending(self) -> list[str]:
        return [h for h, note in self._undescribed().items() if self._is_pending(h, note)]

    def _is_pending(self, image_hash: str, note: Note) -> bool:
        is_undescribed = note.properties.get("model") == OCR_NAME
        return (
            is_undescribed
            and self._failures(image_hash) < _MAX_ATTEMPTS
            and not self._skip_reason(image_hash, note)
        )

    def _undescribed(self) -> dict[str, Note]:
        """Returns the notes without a description, newest first."""
        if not self._models.llm:
            return {}
        notes = {h: self._note(h) for h in self._attachments.visibility.image_notes}
        bare = [(h, n) for h, n in notes.items() if n and n.properties.get("model") == OCR_NAME]
        return dict(sorted(bare, key=lambda pair: -pair[1].stamp.modified_ns))

    def _note(self, image_hash: str) -> Note | None:
        path = self._attachments.visibility.image_notes.get(image_hash, "")
        return self._view.note(path)

    def _failures(self, image_hash: str) -> int:
        entry = self._filer.records.get(image_hash)
        return entry.failures if entry.failed_model == self._model() else 0

    def _model(self) -> str:
        llm = self._models.llm
        return (llm.routes[0].model or llm.routes[0].name) if llm else ""

    def _is_on(self) -> bool:
        is_ours = self.is_daemon and self.settings.role == "primary"
        return is_ours and self.settings.llm.background and bool(self._models.llm)

    def _changed(self) -> None:
        if self._is_on():
            self.request(0.2, 2)
