"""Kinds of value that several settings share."""

from typing import Annotated

from msgspec import Meta

Seconds = Annotated[float, Meta(ge=0.1, le=86_400)]


def vault_folder(name: str) -> str:
    """Check the name of a folder inside the vault, for a `__post_init__`."""
    parts = name.removeprefix("./").rstrip("/").split("/")
    if any(not part or part.startswith((".", "~")) for part in parts):
        raise ValueError(f"{name!r} is not a visible folder inside the vault")
    return "/".join(parts)
