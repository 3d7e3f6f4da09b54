"""Making a result fit for a model's context. The daemon has masked it already."""

from collections.abc import Iterator
from typing import Any

import msgspec

from daemon.mcp.tool import Json

# Claude Code takes 25,000 tokens, and the densest text has little over a byte to a token.
MAX_REPLY_BYTES = 30_000
MAX_TEXT_BYTES = 24_000
_CUT = "The result was too large and is cut short. Ask for less at a time."


def without_uris(result: Json) -> Json:
    """Removes the `obsidian://` links, which only people use and which cost many tokens."""
    for hit in result["results"]:
        del hit["uri"]
    return result


def without_process(status: Json) -> Json:
    return {name: value for name, value in status.items() if name not in ("socket", "pid")}


def render(result: Json) -> str:
    """Returns the result as JSON that fits. It cuts `result` in place, so pass a copy."""
    while len(encoded := msgspec.json.encode(result)) > MAX_REPLY_BYTES:
        result["truncated"] = _CUT
        if not (_drop_items(result) or _cut_text(result)):
            return render({"truncated": _CUT})
    return encoded.decode()


def render_error(message: str) -> str:
    return message[: MAX_REPLY_BYTES // 4].encode(errors="replace").decode()


def _drop_items(result: Json) -> bool:
    """Shortens the largest list, unless a single item or text is what takes the room."""
    lists = [v for _, _, v in _descendants(result, depth=3) if isinstance(v, list) and len(v) > 1]
    sizes = [len(msgspec.json.encode(items)) for items in lists]
    total = len(msgspec.json.encode(result))
    if not lists or max(sizes) < total / 20:
        return False
    items = lists[sizes.index(max(sizes))]
    del items[max(1, len(items) * max(MAX_REPLY_BYTES, total // 2) // total) :]
    return True


def _cut_text(result: Json) -> bool:
    texts = (part for part in _descendants(result, depth=8) if isinstance(part[2], str))
    container, key, text = max(texts, key=lambda part: len(part[2]))
    container[key] = text[: min(len(text) // 2, MAX_TEXT_BYTES)] + "…"
    return len(text) > 2 * len(_CUT)


def _descendants(value: Any, depth: int) -> Iterator[tuple[Any, Any, Any]]:
    """Yields the container, key and value of everything in `value`, down to `depth`."""
    if depth and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield value, key, item
            yield from _descendants(item, depth - 1)
