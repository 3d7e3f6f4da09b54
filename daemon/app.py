"""The one place where the parts are made and wired together."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from daemon.api.gate import Gate, Parts
from daemon.api.hook_payload import HookListeners, HookObservers
from daemon.api.registry import all_operations
from daemon.features.activity.calls import record_call
from daemon.features.activity.log import ActivityLog
from daemon.features.cache.stage import CacheStage
from daemon.features.entities.extraction import ExtractionStage
from daemon.features.entities.model_calls import ModelCallsStage
from daemon.features.git.autocommit import AutocommitStage
from daemon.features.git.note_dates import NoteDatesStage
from daemon.features.git.snapshot import Committer
from daemon.features.graph.mirror import MirrorStage
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.index.loading import load_index
from daemon.features.index.model_choice import ModelLoader, model_cache_dir
from daemon.features.index.store_stage import StoreStage
from daemon.features.index.sync import Syncer
from daemon.features.journal.capture import CaptureStage
from daemon.features.journal.importer import ClaudeImporter
from daemon.features.journal.note_sync import NoteSync
from daemon.features.journal.stage import JournalStage
from daemon.features.llm.models import LanguageModels
from daemon.features.media.image_filer import ImageFiler
from daemon.features.media.stages.attachments import AttachmentsStage
from daemon.features.media.stages.descriptions import DescriptionsStage
from daemon.features.media.stages.images import ImagesStage
from daemon.features.media.stages.ocr import OcrStage
from daemon.features.media.stages.uploads import UploadsStage
from daemon.features.memory_index.stage import MemoryIndexStage
from daemon.features.notes.editor import NoteEditor
from daemon.features.privacy.stage import PrivacyStage
from daemon.features.recall.conversations import Conversations
from daemon.features.recall.recaller import Recaller
from daemon.features.review.page import ReviewPage
from daemon.features.search.reranking import RerankingStage
from daemon.features.skills.autopilot import AutopilotStage
from daemon.features.skills.stage import SkillsStage
from daemon.features.status.live import StatusReporter
from daemon.runtime.locks import Lock
from daemon.runtime.pipeline import Pipeline, RefreshError
from daemon.runtime.runtime import Runtime
from daemon.runtime.settings_loader import SettingsLoader
from daemon.runtime.stage import Stage
from daemon.runtime.stages import Stages
from daemon.runtime.state import open_records
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.settings.schema import Settings
from indexers.index.protected_scan import open_protections
from indexers.index.reconcile import Reconciler
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.privacy.outbound import OutboundGate
from indexers.store.lance.reader import TableReader


class App:
    """An open vault. Only the front doors use this; each part is given just what it needs."""

    def __init__(
        self,
        paths: VaultPaths,
        writer: Lock,
        is_daemon: bool,
        reader: TableReader | None = None,
    ) -> None:
        self.runtime = runtime = Runtime(paths, is_daemon, load_settings(paths))
        self.records = records = open_records(runtime.state)

        self.store, index, preloaded = load_index(paths, runtime.settings, writer, reader)
        self.index = index
        protections = open_protections(runtime.root, records)
        self.reconciler = reconciler = Reconciler(runtime.root, index, protections)
        self.pipeline = pipeline = Pipeline(index, reconciler)
        policy, attachments = index.policy, reconciler.attachments
        self.loader = SettingsLoader(runtime, policy)
        self.views = {audience: VaultView(index, audience) for audience in Audience}
        user, claude = self.views[Audience.USER], self.views[Audience.CLAUDE]
        self.outbound = outbound = OutboundGate(policy, self._reread)

        self.saving = StoreStage(runtime, index, self.store, reconciler, records)
        self.privacy = PrivacyStage(runtime, policy, protections, pipeline)
        self.caching = caching = CacheStage(runtime, index, pipeline)
        self.models = models = LanguageModels(caching.cache, records, outbound)
        model_loader = ModelLoader(records, caching.cache, outbound, preloaded)
        self.embedding = EmbeddingStage(runtime, index, pipeline, self.saving, model_loader)
        self.editors = {
            view.audience: NoteEditor(view, runtime, pipeline, self.embedding)
            for view in (user, claude)
        }
        editor = self.editors[Audience.USER]
        self.conversations = Conversations(records)
        self.recaller = Recaller(claude, runtime, self.conversations)

        self.reranking = RerankingStage(runtime, model_cache_dir())
        self.memory_index = MemoryIndexStage(runtime, claude, pipeline, reconciler.generated_pages)
        self.mirror = MirrorStage(runtime, lambda: index.graph, pipeline)
        committer = Committer(runtime, user, claude, pipeline, self.memory_index)
        self.autocommit = AutocommitStage(runtime, user, pipeline, committer)
        self.note_dates = NoteDatesStage(runtime, index.commit_dates, records)
        self.extraction = ExtractionStage(runtime, index, models, caching, records)
        self.model_calls = ModelCallsStage(runtime, user, pipeline, models, self.extraction)
        self.capture = CaptureStage(runtime, user, editor, models, records)
        note_sync = NoteSync(editor, records)
        self.journal = JournalStage(runtime, user, note_sync, self.capture, records)
        self.importer = ClaudeImporter(runtime, user, note_sync, self.capture)
        self.filer = filer = ImageFiler(
            runtime, user, policy, attachments, editor, pipeline, records
        )
        self.images = ImagesStage(runtime, claude, policy, pipeline, filer, records)
        self.descriptions = DescriptionsStage(runtime, user, attachments, editor, filer, models)
        self.attachments = AttachmentsStage(
            runtime, user, attachments, pipeline, self.saving, caching, records
        )
        self.ocr = OcrStage(
            runtime, user, pipeline, self.attachments, caching, self.embedding, filer
        )
        self.uploads = UploadsStage(runtime, user, attachments, filer)
        self.skills = SkillsStage(
            runtime, claude, pipeline, self.embedding, self.conversations, records
        )
        self.autopilot = AutopilotStage(runtime, claude, editor, self.skills, models, records)
        self.activity = ActivityLog(runtime, user, pipeline, records)
        self.review = ReviewPage(runtime, claude, editor, pipeline)
        # In the order in which they are made above, which is the order of their dependencies.
        self.stages = Stages(
            [part for part in vars(self).values() if isinstance(part, Stage)],
            reporters=[pipeline.health, self.loader.health],
        )
        followers = (
            self.note_dates,
            self.extraction,
            self.skills,
            self.attachments,
            self.memory_index,
            self.review,
        )
        self.syncer = Syncer(runtime, pipeline, followers, self.embedding, self.saving)
        self.status = StatusReporter(
            runtime, index, reconciler, pipeline, self.embedding, self.stages
        )
        self.hook_observers = HookObservers([self.journal.on_hook])
        self.hook_listeners = HookListeners(
            stage.on_hook for stage in (self.images, self.skills, self.autopilot)
        )

        index.graph_listeners.append(self.mirror.graph_changed)
        reconciler.observers += [
            part.compared for part in (self.images, self.memory_index, self.note_dates)
        ]
        self.loader.listeners += [self._configure, models.configure]
        self.loader.listeners += [stage.configure for stage in self.stages.all]
        self.gate = Gate(
            {audience: self._parts(audience) for audience in self.editors}, self.loader
        )
        self.gate.listeners.append(partial(record_call, self.activity))

    def __enter__(self) -> "App":
        self.loader.start()
        self.loader.listeners.append(lambda _: self.pipeline.hint(""))
        self.pipeline.start()
        self.stages.start()
        # What was excluded or deleted while nothing ran is dropped before anything is answered.
        with suppress(RefreshError):  # `status` shows it
            self.pipeline.refresh(())
        return self

    def __exit__(self, *_: object) -> None:
        self.runtime.stopping.set()
        self.pipeline.stop()
        self.models.close()
        self.stages.stop()
        self.conversations.save()
        self.saving.compact()
        self.records.close()

    def _parts(self, audience: Audience) -> Parts:
        """What an operation can ask for. The index itself is not among them: only its view is."""
        parts = (
            *(self.views[audience], self.editors[audience]),
            *(self.runtime, self.loader, self.pipeline, self.stages, *self.stages.all),
            *(self.models, self.filer, self.syncer, self.status),
            *(self.recaller, self.hook_observers, self.hook_listeners, self.importer),
        )
        return {type(part): part for part in parts}

    def _configure(self, settings: Settings) -> None:
        self.reconciler.follow_symlinks = settings.watch.follow_symlinks

    def _reread(self, paths: Collection[str]) -> None:
        self.loader.check_if_changed()
        if paths:
            self.pipeline.refresh_or_raise(paths)


if __name__ == "__main__":  # how a daemon checks that newly installed code loads
    all_operations()
