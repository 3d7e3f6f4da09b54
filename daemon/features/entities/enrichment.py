"""`enrich`: processes all pending notes now, or estimates what that would cost."""

from collections.abc import Collection
from contextlib import suppress
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from daemon.features.entities.extraction import ExtractionStage
from daemon.features.entities.model_calls import ModelCallsStage
from daemon.features.llm.models import LanguageModels
from daemon.features.media.stages.descriptions import DescriptionsStage
from daemon.features.notes.lookup import NoteLookup
from daemon.runtime.pipeline import Pipeline
from indexers.base.errors import NotewatchError
from indexers.entities.audit import Audit, audit
from indexers.entities.batches import in_parallel, pack
from indexers.entities.extractions import Extractions
from indexers.entities.glossary import GlossaryEntry
from indexers.models.llm.llm import CHARS_PER_TOKEN, Llm
from indexers.models.llm.provider import BadAnswerError, UnavailableError
from indexers.privacy.outbound import HeldBackError


class Estimate(Struct):
    dry_run: bool
    model: str
    notes: int
    calls: int
    input_tokens: int
    description_calls: int  # for the entities known so far
    calls_left_today: int
    given_up: int


class FailedNote(Struct):
    path: str
    message: str


class EnrichResult(Struct):
    notes: int = 0  # finished in this run
    remaining: int = 0
    descriptions: int = 0  # of entities
    images: int = 0  # that gained a description
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    entities: int = 0  # in the graph now
    failed: list[FailedNote] = []
    stopped: str = ""  # why it did not finish
    audit: Audit | None = None


def prepare_extraction(
    pipeline: Pipeline, models: LanguageModels, extraction: ExtractionStage
) -> tuple[Llm, Extractions]:
    """Indexes what is on disk now. Raises if no language model is set."""
    if not extraction.llm:
        advice = "No language model is set. Run `notewatch init`, or set llm.provider."
        raise NotewatchError(models.unset or advice)
    pipeline.refresh_or_raise({""})
    extraction.catch_up()
    if extraction.problem or not (extraction.llm and extraction.extractions):
        raise NotewatchError(extraction.problem or "The settings changed meanwhile. Try again.")
    return extraction.llm, extraction.extractions


def named_notes(
    lookup: NoteLookup, extraction: ExtractionStage, names: Collection[str]
) -> list[str]:
    notes = [lookup.find(name) for name in names]
    for note in notes:
        if not extraction.is_readable(note):
            raise NotewatchError(f"{note.path} is kept from the model by llm.exclude or `extract`.")
    return list(dict.fromkeys(note.path for note in notes))


class Enrichment:
    def __init__(
        self,
        stage: ModelCallsStage,
        extraction: ExtractionStage,
        descriptions: DescriptionsStage,
        llm: Llm,
        extractions: Extractions,
        paths: list[str],
        retry_failed: bool,
        describe: bool,
    ) -> None:
        self._stage, self._extraction, self._descriptions = stage, extraction, descriptions
        self._llm, self._extractions, self._named = llm, extractions, paths or None
        self._retry_failed, self._describe = retry_failed, describe
        self._chars = stage.settings.llm.batch_chars

    def estimate(self) -> Estimate:
        extractions, budget = self._extractions, self._llm.budget
        paths = self._stage.newest_first(extractions, self._named)
        given_up = [failed.path for failed in self._failures()]
        if self._retry_failed:
            paths, given_up = paths + given_up, []
        batches = pack(extractions, paths, self._chars, ignore_attempts=self._retry_failed)
        sizes = [len(q.instructions + q.text) for q in map(extractions.ontology.question, batches)]
        return Estimate(
            dry_run=True,
            model=self._llm.routes[0].name,
            notes=len(paths),
            calls=len(sizes),
            input_tokens=sum(sizes) // CHARS_PER_TOKEN,
            description_calls=len(self._description_batches()),
            calls_left_today=max(0, budget.calls - budget.today().calls),
            given_up=len(given_up),
        )

    def run(self) -> EnrichResult:
        """Call it within `ModelCallsStage.manual_run`."""
        llm, extractions, stage, result = self._llm, self._extractions, self._stage, EnrichResult()
        before = replace(llm.spent)
        llm.resume()
        if self._retry_failed:
            extractions.attempts.forget(extractions.pending_attempt_keys(self._named))
        # Later edits are left to the background work, or this run might never end.
        paths = set(stage.newest_first(extractions, self._named))
        stage.remaining = lambda: len(extractions.pending.copy().keys() & paths)
        try:
            while self._should_continue() and (left := stage.newest_first(extractions, paths)):
                calls = llm.spent.calls
                stage.ask_about(llm, extractions, left, self._should_continue, keep_reserve=False)
                if calls == llm.spent.calls and left == stage.newest_first(extractions, paths):
                    break
            self._write_descriptions(result)
            if self._describe and not self._named and self._should_continue():
                result.images = self._descriptions.describe_all(self._should_continue)
        except (UnavailableError, BadAnswerError) as error:
            result.stopped = str(error)
        result.notes = len(paths - extractions.pending.copy().keys())
        result.remaining = len(stage.newest_first(extractions, paths))
        if result.remaining and not result.stopped:
            result.stopped = "It was interrupted. Run it again to go on."
        result.calls = llm.spent.calls - before.calls
        result.input_tokens = llm.spent.input_tokens - before.input_tokens
        result.output_tokens = llm.spent.output_tokens - before.output_tokens
        result.failed = self._failures()
        result.entities = len(extractions.index.graph.claims)
        if not (self._named or result.stopped):
            result.audit = audit(extractions.index.graph, extractions.ontology.types)
        return result

    def _should_continue(self) -> bool:
        is_current = self._stage.is_current(self._llm, self._extractions)
        return is_current and not self._stage.cancelled.is_set()

    def _failures(self) -> list[FailedNote]:
        failures = sorted(self._extractions.failures().items())
        return [
            FailedNote(p, cause) for p, cause in failures if not self._named or p in self._named
        ]

    def _description_batches(self) -> list[list[GlossaryEntry]]:
        self._extractions.describe()
        with self._extractions.lock:
            batches = self._extractions.glossary.batches(self._chars, self._named)
        return batches if self._describe else []

    def _write_descriptions(self, result: EnrichResult) -> None:
        batches, glossary = self._description_batches(), self._extractions.glossary
        written: list[int] = []
        self._stage.remaining = lambda: len(batches) - len(written)

        def write(batch: list[GlossaryEntry]) -> None:
            self._stage.reread({path for entry in batch for path in entry.paths})
            self._extraction.run_now()
            pending = [entry for entry in batch if glossary.missing.get(entry.entity) == entry]
            with suppress(HeldBackError):
                written.append(glossary.write(self._llm, pending) if pending else 0)

        try:
            in_parallel(
                takewhile(lambda _: self._should_continue(), batches), write, self._llm.parallel
            )
        finally:
            result.descriptions = sum(written)
            self._extractions.describe()
