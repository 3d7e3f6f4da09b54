"""The cache of model answers: its sizes and hit rates, and emptying it."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from daemon.api.registry import Params, operation
from daemon.features.cache.stage import CacheStage
from indexers.base.errors import NotewatchError

_KINDS = ("entities", "descriptions", "proposals", "embedding", "images", "ocr", "skills")


class KindParams(Params, kw_only=True):
    kind: Annotated[str, Meta(description="A kind of answer, such as entities. Default: all.")] = ""


class ClearParams(KindParams, kw_only=True):
    local: Annotated[bool, Meta(description="Clear this machine's cache only, not Redis.")] = False


class Usage(Struct):
    kind: str
    entries: int
    bytes: int
    hits: int
    misses: int
    hit_rate: float | None
    shared_entries: int
    shared_bytes: int


class CacheStatus(Struct):
    file: str
    shared: str  # the Redis server, if one is set
    problem: str
    kinds: list[Usage]


class Cleared(Struct):
    cleared: int
    shared_cleared: int
    problem: str


@operation("cache status", needs="nothing")
def cache_status(params: KindParams, caching: CacheStage) -> CacheStatus:
    cache = caching.cache
    caching.run_now()
    local, remote, shared = cache.usage(), {}, cache.shared
    if shared:
        with suppress(NotewatchError):  # it is in `problem`
            remote = shared.sizes()
    known = sorted({*local, *remote})
    if params.kind and params.kind not in (*known, *_KINDS):
        kinds = ", ".join(dict.fromkeys((*known, *_KINDS)))
        raise NotewatchError(f"The cache has no kind {params.kind[:80]!r}. It knows {kinds}.")
    usages = []
    for kind in [params.kind] if params.kind else known:
        entries, size, hits, misses = local.get(kind, (0, 0, 0, 0))
        rate = hits / (hits + misses) if hits + misses else None
        usages.append(Usage(kind, entries, size, hits, misses, rate, *remote.get(kind, (0, 0))))
    address, problem = (shared.address, shared.problem) if shared else ("", "")
    return CacheStatus(str(cache.database.file), address, problem, usages)


@operation("cache clear", needs="nothing")
def cache_clear(params: ClearParams, caching: CacheStage) -> Cleared:
    """Erases cached answers, but not the record of today's spend."""
    cache_status(params, caching)  # raises for an unknown kind
    cache = caching.cache
    result = Cleared(cache.clear(params.kind), 0, "")
    if cache.shared and not params.local:
        try:
            result.shared_cleared = cache.shared.clear(params.kind)
        except NotewatchError:
            result.problem = f"Redis at {cache.shared.address} did not answer, and was not cleared."
    for listener in caching.after_clear:
        listener()
    return result
