"""Writing properties. A header is never dumped again: only the one value is replaced."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from indexers.base.errors import NotewatchError
from indexers.vault.paths import fold
from indexers.vault.properties import read_header

_PLAIN = re.compile(r"[^\W\d_](?:[\w ,./()'-]*[\w.)])?|\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?")
_RESERVED = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"}
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MAX_KEY_CHARS = 200


def compose(properties: Mapping[str, Any], body: str) -> str:
    """Returns the text of a new note. Properties that are None are omitted."""
    lines = [property_line(k, v) for k, v in properties.items() if v is not None]
    body = body.lstrip("\n").rstrip()
    return f"---\n{''.join(lines)}---\n" + (f"\n{body}\n" if body else "")


def property_line(key: str, value: Any) -> str:
    return f"{_key(key)}: {_value(value)}\n"


def set_property(text: str, key: str, value: Any) -> str:
    """Sets a property, or removes it if `value` is None.

    The key is matched in any case, and keeps its spelling and its comment.
    """
    before = read_header(text)
    if before.problem:
        raise NotewatchError(f"{before.problem} Fix that before setting a property.")
    name = fold(key).strip()
    alone = read_header(compose({key: value}, ""))
    if value is None and name not in before.properties:
        return text
    if before.body == text:
        changed = compose({key: value}, "") + text
    else:
        changed = _splice(text, len(text) - len(before.body), key, value)
    # Anchors, `{a: 1}` headers and the like could make one value's change another's too.
    after = read_header(changed)
    others = {k: v for k, v in before.properties.items() if k != name}
    if alone.problem or after.problem or after.properties != others | alone.properties:
        raise NotewatchError(
            f"{key!r} cannot be set without disturbing other properties. Edit the note's text."
        )
    return changed


def _splice(text: str, header_end: int, key: str, value: Any) -> str:
    opening = text.index("\n", text.index("---")) + 1
    closing = text.rindex("\n", 0, header_end) + 1
    source = text[opening:closing]
    entries = list(_entries(source))
    own = [entry for entry in entries if fold(entry[0]).strip() == fold(key).strip()]
    if not own:
        indent = source[source.rfind("\n", 0, entries[0][1]) + 1 : entries[0][1]] if entries else ""
        source += indent + property_line(key, value)
    for _, start, key_end, end in reversed(own):
        if value is None:
            line_start, line_end = source.rfind("\n", 0, start) + 1, source.index("\n", end) + 1
            source = source[:line_start] + source[line_end:]
        else:
            source = f"{source[:key_end]}: {_value(value)}{source[end:]}"
    return text[:opening] + source + text[closing:]


def _entries(source: str) -> Iterator[tuple[str, int, int, int]]:
    """Yields each top-level key, where it starts and ends, and where its value ends."""
    import yaml

    depth, key, end, is_key = 0, None, 0, True
    event: Any
    for event in yaml.parse(source, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if not depth or (depth == 1 and isinstance(event, yaml.CollectionStartEvent)):
            continue
        # The empty event that ends an indented block lies past the comments that follow it.
        if event.end_mark.index > event.start_mark.index or isinstance(event, yaml.ScalarEvent):
            end = event.end_mark.index
        if depth == 1:
            if is_key:
                key = (getattr(event, "value", ""), event.start_mark.index, end)
            elif key:
                while source[end - 1] in " \n":  # a `|` block ends with its blank lines
                    end -= 1
                yield *key, end
            is_key = not is_key


def _key(key: str) -> str:
    key = key.strip()
    if not key or len(key) > _MAX_KEY_CHARS or "\n" in key:
        raise NotewatchError(f"A property's name is one line of 1 to {_MAX_KEY_CHARS} characters.")
    return _value(key)


def _value(value: Any) -> str:
    """Writes a value as JSON, which is valid YAML. Simple words go without quotes."""
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _RESERVED:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
