"""The result of a check. An optional part that is not set up is `off`, which is not a failure."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from daemon.runtime.stage import NotReady
from indexers.base.errors import NotewatchError


class Finding(Struct):
    name: str
    status: Literal["ok", "off", "waiting", "failed"]
    message: str  # for a failure, the cause and the fix


class Off(Exception):
    """Raised by a check, with how to turn the part on."""


def run_check(name: str, check: Callable[[], str]) -> Finding:
    """A check returns what it found to work, or raises."""
    try:
        return Finding(name, "ok", check())
    except Off as off:
        return Finding(name, "off", str(off))
    except NotReady as waiting:
        return Finding(name, "waiting", str(waiting))
    except (NotewatchError, OSError) as error:
        return Finding(name, "failed", str(error))
