"""What a conversation's note looks like."""

import datetime
import re
from collections.abc import Callable, Iterator

from daemon.features.journal.prose import (
    code,
    escape_markup,
    lines,
    opening_of,
    sentences,
    shortened,
)
from daemon.features.journal.report import split_report
from daemon.features.journal.retries import Retry
from daemon.features.journal.summary import ConversationSummary
from daemon.features.recall.resume import ASKED, ENDED, FILES, OPEN
from indexers.privacy.masking import MASK, mask_secrets

_TITLE_CHARS, _ITEM_CHARS, _PROMPT_CHARS, _ENDING_CHARS = 60, 200, 240, 600
_SHORT_REPLY = 200  # "Committed." needs the reply before it
_MAX_ITEMS, _MAX_FILES = 6, 12
_POLITE_START = re.compile(
    r"^(?:(?:hi|hey|ok|okay|so|please|(?:can|could|would) you|let's|i (?:want|need) (?:you )?to)"
    r"\b[ ,!]*)+",
    re.IGNORECASE,
)


def local_time(timestamp: str, default: float) -> datetime.datetime:
    """`default` is in seconds since the epoch, for a transcript without usable times."""
    try:
        moment = datetime.datetime.fromisoformat(timestamp).astimezone()
    except (ValueError, OverflowError):
        moment = datetime.datetime.fromtimestamp(default)
    return moment.replace(tzinfo=None, microsecond=0)


def title_of(summary: ConversationSummary, given: str) -> str:
    """`given` is the name that Claude Code shows for the conversation."""
    named = (given, *summary.first_prompts, *summary.commits)
    texts = (_POLITE_START.sub("", line) for text in named for line, _ in lines(text))
    text = mask_secrets(next(filter(None, texts), "")).replace(MASK, "…")
    first = next(iter(sentences(text)), "")
    title = shortened((first if len(first) > 20 else text).replace("`", ""), _TITLE_CHARS)
    title = title.rstrip(" .:?")
    return title[:1].upper() + title[1:] if re.match(r"\w+ ", title) else title or "Conversation"


def note_body(summary: ConversationSummary, display_path: Callable[[str], str]) -> str:
    """`display_path` gives a changed file's path as it is shown, or nothing to omit it."""
    ending, left = _ending(summary)
    if summary.has_held_back:
        ending += " Claude may have seen a held-back note, so part of the conversation is left out."
    files = list(filter(None, (display_path(file) for file, _ in summary.files.most_common())))
    commits = [
        f"{code(name) if name else ''} {_item(subject) if subject != name else ''}".strip()
        for subject, name in summary.commits.items()
    ]
    retries = [_retry(retry, display_path) for retry in summary.retries.solved.values()]
    sections = {
        ASKED: _bullets(list(_asked(summary)), 2 * _MAX_ITEMS),
        ENDED: escape_markup(ending.strip()),
        OPEN: _bullets(list(dict.fromkeys(_open(summary, left))), _MAX_ITEMS),
        FILES: _bullets(list(map(code, files)), _MAX_FILES),
        "Commits": _bullets(commits[::-1], _MAX_ITEMS),
        "Failed, then worked": _bullets(retries[::-1], _MAX_ITEMS),
    }
    parts = (f"## {heading}\n\n{text}" for heading, text in sections.items() if text)
    return "\n\n".join(parts)


def _asked(summary: ConversationSummary) -> Iterator[str]:
    yield from (
        escape_markup(opening_of(prompt, _PROMPT_CHARS)) for prompt in summary.first_prompts
    )
    if between := summary.prompt_count - len(summary.first_prompts) - len(summary.last_prompts):
        yield f"({between} more)"
    yield from (escape_markup(opening_of(prompt, _PROMPT_CHARS)) for prompt in summary.last_prompts)


def _ending(summary: ConversationSummary) -> tuple[str, list[str]]:
    """What Claude last reported, and the sentences of that which say what is left."""
    replies = list(summary.replies)
    if replies and len(replies[-1]) > _SHORT_REPLY and not summary.is_cut_off:
        replies = replies[-1:]
    parts = [split_report(reply) for reply in replies]
    if not parts:
        return "", []
    (report, left), earlier = parts[-1], parts[:-1]
    report = shortened(report, _ENDING_CHARS)
    for before, was_left in earlier:
        if (room := _ENDING_CHARS - len(report)) > 100:
            report = f"{shortened(before, room)} {report}"
        # With no edit since, the earlier work is still open. Its questions have been answered.
        if not summary.last_exchange_has_edits:
            left = [*(text for text in was_left if not text.endswith("?")), *left]
    return report, left


def _open(summary: ConversationSummary, left: list[str]) -> Iterator[str]:
    if summary.is_cut_off:
        yield "Claude had not finished with the last request."
    yield from map(_item, (*summary.tasks.values(), *left))
    for command in list(summary.retries.failing)[-2:]:
        yield f"{code(command)} failed when it was last run."


def _retry(retry: Retry, display_path: Callable[[str], str]) -> str:
    if retry.worked != retry.failed:
        return f"{code(retry.failed)} failed, and {code(retry.worked)} worked."
    causes = list(map(code, retry.commands))
    if files := list(filter(None, map(display_path, retry.files))):
        causes.append(f"changes to {', '.join(map(code, files))}")
    cause = f"after {' and '.join(causes)}" if causes else "when it was run again"
    return f"{code(retry.failed)} failed, and worked {cause}."


def _item(text: str) -> str:
    return escape_markup(opening_of(text, _ITEM_CHARS))


def _bullets(items: list[str], limit: int) -> str:
    items = list(filter(None, items))
    more = [f"({len(items) - limit} more)"] if len(items) > limit else []
    return "\n".join(f"- {item}" for item in (*items[:limit], *more))
