"""Masking credentials, in text that is about to go to Claude or a model provider.

The rules take 30 ms to compile, so they are imported on first use.
"""

from functools import lru_cache
from typing import Any

from indexers.privacy.credentials.labels import MASK, LabelKind
from indexers.vault.paths import is_note_path

__all__ = ["MASK", "mask_secrets", "mask_value"]

_MAX_PASSES = 8


def mask_secrets(text: str) -> str:
    """Replaces credentials with `MASK`. Lines keep their numbers, and it is idempotent."""
    # A mask is shorter than most values, so it can bring another value close to a label.
    for _ in range(_MAX_PASSES):
        masked = _mask_once(text)
        if masked == text:
            break
        text = masked
    return text


def mask_value(value: Any, name: str = "") -> Any:
    """Masks JSON-like data, in which a credential's label may be a key: `{"password": …}`."""
    if isinstance(value, list | tuple):
        return [mask_value(item, name) for item in value]
    if isinstance(value, dict):
        return {_mask_key(key): mask_value(item, str(key)) for key, item in value.items()}
    if name and _label_kind(name) and _is_credential(name, value):
        return MASK
    if not isinstance(value, str):
        return value
    ending = value[-3:] if is_note_path(value) else ""  # so that a path stays a path
    return mask_secrets(value.removesuffix(ending)) + ending


def _mask_once(text: str) -> str:
    from indexers.privacy.credentials.scan import find_credentials

    pieces, position = [], 0
    for start, end in sorted(find_credentials(text.replace("\r\n", " \n"))):
        if start >= position:
            pieces += [text[position:start], MASK]
        pieces.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join([*pieces, text[position:]]) if pieces else text


@lru_cache(1000)
def _label_kind(name: str) -> LabelKind | None:
    from indexers.privacy.credentials.scan import label_kind

    return label_kind(name)


@lru_cache(1000)
def _mask_key(key: Any) -> Any:
    return mask_secrets(key) if isinstance(key, str) else key


def _is_credential(name: str, value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return False
    if not isinstance(value, str) and _label_kind(name) is LabelKind.AMBIGUOUS and value < 10**5:
        return False  # a count
    line = f'{name}: "{" ".join(str(value).split())[:250]}"'
    return mask_secrets(line).endswith(f'"{MASK}"')
