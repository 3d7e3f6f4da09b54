"""Puts the entities from cached answers into the graph."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock

from daemon.features.cache.stage import CacheStage
from daemon.features.llm.health import LAST_BACKLOG
from daemon.features.llm.models import LanguageModels
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.entities.corrections import Corrections, holds_corrections
from indexers.entities.extractions import Extractions
from indexers.entities.prompt import Ontology
from indexers.graph.facts import Entity, Facts
from indexers.index.index import Change, Index
from indexers.models.llm.llm import Llm
from indexers.privacy.audience import Audience
from indexers.store.records import Records
from indexers.vault.note import Note
from indexers.vault.text import decode, read_bytes


class ExtractionStage(Stage):
    """Calls no model, so a deleted passage loses its facts at once. See `ModelCallsStage`."""

    name = "entities"

    def __init__(
        self,
        runtime: Runtime,
        index: Index,
        models: LanguageModels,
        caching: CacheStage,
        records: Records,
    ) -> None:
        super().__init__(runtime)
        self._index, self._models, self._caching, self._records = index, models, caching, records
        self.extractions: Extractions | None = None
        self.listeners: list[Callable[[], None]] = []  # told when notes may need a call
        self._wanted: object = None  # everything that `extractions` depends on
        self._built: object = None
        self._stale: set[str] = set()
        self._stale_lock = Lock()
        self._correction_notes: set[str] = set()
        self._bad_correction = ("", "")  # a corrections note, and what is wrong in it
        index.listeners.append(self._changed)
        index.policy.listeners.append(lambda: self.configure(self.settings))
        caching.after_clear.append(self.reload)
        self._caching.before_sweep.append(self.run_now)

    @property
    def llm(self) -> Llm | None:
        return self._models.llm

    def configure(self, settings: Settings) -> None:
        llm, policy = settings.llm, self._index.policy
        rules = [policy.visibility(a) for a in (Audience.CLAUDE, Audience.PROVIDER)]
        self._wanted = self.llm and (
            [route.name for route in self.llm.routes],
            (llm.entity_types, llm.relation_types, settings.cache),
            [(rule.restricted, rule.blocked) for rule in rules],
        )
        self.wake()

    def close(self) -> None:
        if self.extractions:
            with suppress(NotewatchError):
                self._records.write(LAST_BACKLOG, self.health().backlog)

    def catch_up(self) -> bool:
        """Does all work that needs no model call. Failures show in `status`."""
        self.run_now()
        self._caching.catch_up()
        return True

    def reload(self) -> None:
        """Reads every answer from the cache again."""
        self._built = object()
        self.run_now()

    def is_readable(self, note: Note) -> bool:
        return self._models.may_extract(note, self._runtime.root)

    def has_extracted(self, path: str, entity: Entity) -> bool:
        """Whether a model found the entity, rather than the note's properties stating it."""
        return entity in self._index.facts.get(path, Facts()).entities

    def work(self) -> None:
        index, wanted = self._index, self._wanted
        with self._stale_lock:
            stale, self._stale = self._stale, set()
        try:
            if is_new := wanted != self._built:
                self._replace_extractions()
                with index.lock:
                    stale = set(index.notes)
            if extractions := self.extractions:
                self._read_corrections(extractions, stale)
                try:
                    extractions.load(stale)
                finally:
                    extractions.describe()
                if is_new and extractions.attempts and extractions.pending:
                    extractions.attempts.keep_only(extractions.pending_attempt_keys())
                for listener in self.listeners:
                    listener()
            self._built = wanted
        except BaseException:
            with self._stale_lock:
                self._stale |= stale
            raise

    def health(self) -> Health:
        if not (extractions := self.extractions):
            return self.report("loading") if self.llm else self.report_off()
        failed = extractions.failures()
        count = len(self._index.graph.claims)
        health = self.report(f"{count:,} in the graph", len(extractions.pending) - len(failed))
        if failed and not health.problem:
            health.path = min(failed)
            others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
            health.problem = (
                f"Gave up on this note{others}: {failed[health.path]} "
                "Run `notewatch enrich --retry-failed`."
            )
        elif not health.problem:
            health.path, health.problem = self._bad_correction
        return health

    def _replace_extractions(self) -> None:
        index, settings = self._index, self.settings
        old, self.extractions = self.extractions, None
        if old:
            old.close()
        if not (llm := self.llm):
            for path in list(index.facts):
                index.set_facts(path, Facts())
            return

        ontology = Ontology(tuple(settings.llm.entity_types), tuple(settings.llm.relation_types))
        models = [route.name for route in llm.routes]
        cache = self._caching.cache
        self.extractions = Extractions(
            index, cache, self._records, ontology, models, self.is_readable
        )

    def _read_corrections(self, extractions: Extractions, stale: set[str]) -> None:
        notes, known = self._index.notes, self._correction_notes
        found = {path for path in stale if (note := notes.get(path)) and holds_corrections(note)}
        if not found and known.isdisjoint(stale):
            return
        paths, lines, self._bad_correction = (known - stale) | found, [], ("", "")
        for path in sorted(paths):
            try:
                own = decode(read_bytes(self._runtime.root / path)).split("\n")
            except OSError as error:
                problem = f"These corrections cannot be read: {error.strerror}."
                self._bad_correction = (path, problem)
                with self._stale_lock:
                    self._stale.add(path)  # the previous corrections apply until then
                return
            if unreadable_lines := Corrections(own).unreadable_lines:
                problem = f"Line {unreadable_lines[0]} is not of the form `merge: A -> B`."
                self._bad_correction = (path, problem)
            lines += own
        self._correction_notes = paths
        extractions.correct(Corrections(lines))

    def _changed(self, change: Change) -> None:
        if self.llm and (change.put or change.dropped):
            with self._stale_lock:
                self._stale.update(change.dropped, (note.path for note in change.put))
            self.wake(0.1, 1)
