"""The `enrich` operations."""

from typing import Annotated, Literal

from msgspec import Meta

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.cache.stage import CacheStage
from daemon.features.entities.enrichment import (
    Enrichment,
    EnrichResult,
    Estimate,
    named_notes,
    prepare_extraction,
)
from daemon.features.entities.extraction import ExtractionStage
from daemon.features.entities.model_calls import ModelCallsStage
from daemon.features.entities.thin_notes import Proposals, propose_for
from daemon.features.llm.models import LanguageModels
from daemon.features.media.stages.descriptions import DescriptionsStage
from daemon.features.notes.editor import NoteEditor
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from indexers.entities.audit import Audit, audit
from indexers.index.view import VaultView


class EnrichParams(Params, kw_only=True):
    notes: tuple[str, ...] = ()  # none for all
    dry_run: Annotated[
        bool, Meta(description="Estimate the calls and tokens, and make no call.")
    ] = False
    retry_failed: Annotated[
        bool, Meta(description="Try again the notes that were given up on.")
    ] = False
    describe: bool = True


class ProposeParams(Params, kw_only=True):
    part: Literal["description", "body"]
    notes: tuple[str, ...] = ()  # none for the thin notes that most others speak of
    limit: Annotated[int, Meta(ge=1, le=1000)] = 5
    apply: bool = False


@operation("enrich")
def enrich(
    params: EnrichParams,
    editor: NoteEditor,
    pipeline: Pipeline,
    models: LanguageModels,
    extraction: ExtractionStage,
    model_calls: ModelCallsStage,
    descriptions: DescriptionsStage,
    caching: CacheStage,
) -> EnrichResult | Estimate:
    def prepare() -> Enrichment:
        llm, extractions = prepare_extraction(pipeline, models, extraction)
        paths = named_notes(editor, extraction, params.notes)
        stages = (model_calls, extraction, descriptions)
        return Enrichment(*stages, llm, extractions, paths, params.retry_failed, params.describe)

    if params.dry_run:
        return prepare().estimate()
    with model_calls.manual_run():
        result = prepare().run()
    caching.run_now()  # another machine may be waiting for these answers
    return result


@operation("enrich audit", USER_AND_CLAUDE)
def audit_graph(view: VaultView, runtime: Runtime) -> Audit:
    return audit(view.graph(), runtime.settings.llm.entity_types)


@operation("enrich propose")
def propose(
    params: ProposeParams,
    editor: NoteEditor,
    pipeline: Pipeline,
    models: LanguageModels,
    extraction: ExtractionStage,
    model_calls: ModelCallsStage,
) -> Proposals:
    part, notes, limit, apply = params.part, params.notes, params.limit, params.apply
    with model_calls.manual_run():
        llm, _ = prepare_extraction(pipeline, models, extraction)
        return propose_for(editor, model_calls, extraction, llm, part, notes, limit, apply)


@operation("enrich stop", needs="nothing")
def stop_enriching(model_calls: ModelCallsStage) -> dict[str, bool]:
    """Stops a running `enrich`. Calls that have started still finish, and are cached."""
    model_calls.cancelled.set()
    return {"stopping": True}
