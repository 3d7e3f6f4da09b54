"""Compacting the index."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from daemon.api.registry import Params, operation
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.index.store_stage import StoreStage
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from indexers.base.errors import NotewatchError


class OptimizeParams(Params):
    dry_run: Annotated[bool, Meta(description="Report the sizes, and change nothing.")] = False


class Optimized(Struct):
    dry_run: bool
    orphans: int  # stored vectors that no chunk needs
    before: dict[str, int]  # bytes, by part
    after: dict[str, int]


@operation("optimize", needs="nothing")
def optimize(
    params: OptimizeParams,
    runtime: Runtime,
    pipeline: Pipeline,
    embedding: EmbeddingStage,
    saving: StoreStage,
) -> Optimized:
    if not runtime.is_daemon:
        saving.read_only = params.dry_run  # or closing the app would save, and so purge
    before = _sizes(runtime.state)
    pipeline.refresh({""})
    embedding.await_model()  # to know whose vectors are in use
    orphans = saving.count_orphans()
    if not params.dry_run:
        pipeline.tidy()
        if not saving.compact():
            raise NotewatchError(saving.problem)
        saving.store.discard_damaged()
    return Optimized(params.dry_run, orphans, before, _sizes(runtime.state))


def _sizes(state: Path) -> dict[str, int]:
    sizes = dict.fromkeys(("index", "model answers", "logs", "other"), 0)
    # Unlike `rglob`, `walk` passes over a folder that a save has just removed.
    for file in (Path(folder, name) for folder, _, names in os.walk(state) for name in names):
        with suppress(FileNotFoundError):
            sizes[_part_of(file.relative_to(state).parts[0])] += file.stat().st_size
    return sizes


def _part_of(name: str) -> str:
    if name.startswith("index"):
        return "index"
    if name.startswith("answers"):
        return "model answers"
    return "logs" if ".log" in name else "other"
