"""Regular expressions that are compiled on first use, so that a start does not pay for them."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)  # later uses do not come here
        return value


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """For large patterns, such as those with a CJK range, which take milliseconds to compile.

    Call the result's methods. The functions of `re` do not accept it.
    """
    return cast(re.Pattern[str], _LazyPattern(source, flags))
