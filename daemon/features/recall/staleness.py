"""Whether a note is safe to quote, given the later passages that could have changed it.

An outdated answer misleads only if Claude lacks the change. The likeliest one is given with the
note, so what counts is the chance that the change is in one of the others.
"""

from collections.abc import Callable

from daemon.features.recall.changes import LaterPassage
from daemon.features.recall.wording import wording_signals

_MAX_RISK = 0.07
_COUNTED = 8  # passages. In a large vault, the rest would add up to a risk for any note.


def unseen_change(
    text: str, later: list[LaterPassage], is_given: Callable[[LaterPassage], bool]
) -> LaterPassage | None:
    """The later passage that makes `text` unsafe to quote, if any. `later` is likeliest first."""
    if wording_signals(text)["forbids"]:  # breaking a ban costs more than keeping a lifted one
        return None
    covered = max((passage.chance for passage in later if is_given(passage)), default=0)
    unseen = [p for p in later[:_COUNTED] if not is_given(p) and _tells_of_change(p)]
    risk = (1 - covered) * sum(passage.chance for passage in unseen)
    return unseen[0] if risk > _MAX_RISK else None


def _tells_of_change(passage: LaterPassage) -> bool:
    """Daily notes mention a runbook often. "Ran the restore drill" must not hide it."""
    return wording_signals(passage.chunk.text)["change_words"] > 0
