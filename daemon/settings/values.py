"""Kinds of value that several settings share."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

Seconds = Annotated[float, Meta(ge=0.1, le=86_400)]


def vault_folder(name: str) -> str:
    """Checks the name of a folder inside the vault, for a `__post_init__`."""
    parts = name.removeprefix("./").rstrip("/").split("/")
    if any(not part or part.startswith((".", "~")) for part in parts):
        raise ValueError(f"{name!r} is not a visible folder inside the vault")
    return "/".join(parts)


def is_web_address(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0


def check_server(base_url: str, api_key_env: str) -> None:
    """Checks the settings of an OpenAI-compatible server, for a `__post_init__`."""
    if base_url and not is_web_address(base_url):
        raise ValueError("a base_url looks like http://localhost:11434/v1")
    if urlsplit(base_url).username:
        raise ValueError("a base_url holds no credentials; set api_key_file")
    if api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", api_key_env):
        raise ValueError("api_key_env is the name of a variable, not the key itself")
