"""Backing off from a provider that fails, and pausing one that keeps failing."""

import time

from msgspec import Struct
from msgspec.structs import replace

from indexers.models.llm.provider import Failure, ProviderError, Route
from indexers.store.cache.cache import cache_key
from indexers.store.records import Records

_QUICK_RETRIES = 3  # after 1, 2 and 4 seconds
_BAD_ANSWERS = 8  # in a row; fewer may be the fault of one note
_PERSISTENT = (Failure.LOGIN, Failure.QUOTA, Failure.MODEL)  # asking again soon is futile
_LONGEST_PAUSE = 4 * 3600
_REMEDIES = {
    Failure.LOGIN: "Log in, or check the API key, then run `notewatch enrich`.",
    Failure.QUOTA: "Wait, or set llm.fallback_provider.",
    Failure.BUSY: "Wait, or set llm.fallback_model.",
    Failure.MODEL: "Check llm.model and llm.base_url with `notewatch doctor`.",
    Failure.DOWN: "Check it with `notewatch doctor`.",
    Failure.REQUEST: "Try another llm.model, or a smaller llm.batch_chars.",
}


def explain(route: Route, error: ProviderError) -> str:
    return (
        f"{route.name} {error.failure.value}: {str(error).rstrip('.')}. {_REMEDIES[error.failure]}"
    )


class State(Struct, frozen=True):
    failure: str = ""  # the name of the last one
    count: int = 0  # of that kind, in a row
    cause: str = ""
    until: float = 0  # no call before this time
    asked_until: float = 0  # the part of that which the provider itself asked for


class Breaker:
    """The circuit breaker of one route. Its state is on disk, so it survives a restart."""

    def __init__(self, records: Records, route: Route) -> None:
        self._records, self._route = records, route
        self._name = f"breaker {cache_key(repr(route)).hex()}"
        self.state = records.read(self._name, State, State())

    @property
    def is_open(self) -> bool:
        return time.time() < self.state.until

    @property
    def allows_fallback(self) -> bool:
        """False for an outage, or a stopped local model would send notes to a remote one."""
        return self.state.failure in (Failure.BUSY.name, Failure.QUOTA.name, Failure.MODEL.name)

    def succeeded(self) -> None:
        # A call that was already in flight says nothing about a pause that began since.
        if self.state.failure and not self.is_open:
            self._set(State())

    def failed(self, error: ProviderError) -> None:
        now, old, failure = time.time(), self.state, error.failure
        if self.is_open:  # calls in flight together fail together, and count once
            if now + error.retry_after > old.until:
                self._set(
                    replace(old, until=now + error.retry_after, asked_until=now + error.retry_after)
                )
            return
        bad_answer = failure is Failure.REQUEST
        was_bad_answer = old.failure == Failure.REQUEST.name  # these are counted apart
        count = old.count + 1 if bad_answer == was_bad_answer else 1
        if failure in _PERSISTENT:
            pause = 900 * 2 ** min(count - 1, 10)
        elif bad_answer:
            pause = 900 * 2 ** min(count - _BAD_ANSWERS, 10) if count >= _BAD_ANSWERS else 0
        elif count <= _QUICK_RETRIES:
            pause = 2 ** (count - 1)
        else:
            pause = min(60 * 2 ** min(count - _QUICK_RETRIES - 1, 10), 1800)
        asked = now + error.retry_after
        until = max(asked, now + min(max(pause, error.min_pause), _LONGEST_PAUSE))
        self._set(State(failure.name, count, explain(self._route, error), until, asked))

    def resume(self) -> None:
        """Ends a pause at the user's request, except one that the provider asked for."""
        if self.state.count:
            self._set(replace(self.state, count=0, until=self.state.asked_until))

    def _set(self, state: State) -> None:
        self.state = state
        self._records.write(self._name, state)
