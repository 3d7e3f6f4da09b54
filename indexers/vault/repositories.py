"""The git repositories that a note says it is about."""

import re
from typing import Any

from indexers.vault.body import Block
from indexers.vault.labelled import LabelledValue
from indexers.vault.names import name_keys
from indexers.vault.properties import lookup, texts

_PROPERTIES = ("repo", "repos", "repository", "repositories", "github", "gitlab", "remote")
_TEXT_LABELS = {*_PROPERTIES, *name_keys("repositório repositorio dépôt git-repo 仓库")}
_ADDRESS = re.compile(
    r"\b(?:git(?:hub|lab)?(?:\.[\w-]+){1,4}|bitbucket\.org|codeberg\.org)[:/][\w.~-]+/[\w.-]*\w"
)
# "Repo `sprig`." or "The code is in `acme/web`, and ...": a name that ends its clause.
_IN_PROSE = re.compile(
    r"\b(?:[Rr]epo(?:sitory)?(?: is(?: called)?)?:?|[Cc]ode (?:is|lives) (?:in|at)) "
    r"([\w./:@-]*\w)(?=[.,;)](?!\S)|$| \()"
)
_SEPARATOR = re.compile(r"\s*[,;]\s*")
_MAX_REPOSITORIES = 8


def repository_address(text: str) -> str:
    """`git@github.com:acme/web.git` and `https://github.com/acme/web/` give `acme/web`."""
    if address := _ADDRESS.search(text):
        path = re.split("[:/]", text[address.start() :].split()[0].partition("/-/")[0])[1:]
        parts = re.split("[:/]", address[0])[1:] if "github" in address[0] else path
    else:
        parts = re.split("[:/]", text)
    return (
        "/".join([part for part in parts if part][-2:]).rstrip(".,)").removesuffix(".git").lower()
    )


def repositories(
    properties: dict[str, Any], values: list[LabelledValue], blocks: list[Block], is_project: bool
) -> tuple[str, ...]:
    """Returns the repositories that a note says it is about.

    In a project's note that names none, any repository address in its text counts.
    """
    stated = list(texts([lookup(properties, key) for key in _PROPERTIES]))
    stated += [found.value for found in values if found.label in _TEXT_LABELS]
    names = [name for text in stated for name in _SEPARATOR.split(text[:500]) if name]
    found = [m[0] if (m := re.search(r"\S*\w[/:]\S+", name)) else name for name in names]
    found = [name for name in found if " " not in name]
    opening = " ".join(block.text[:600] for block in blocks[:6] if block.kind != "code")
    found += _IN_PROSE.findall(opening)
    if is_project and not any("/" in name for name in found):
        shown = [*texts(properties), *(t for b in blocks[:60] for t in (b.text, *b.targets))]
        found += [address for text in shown for address in _ADDRESS.findall(text[:5000])]
    return tuple(dict.fromkeys(filter(None, map(repository_address, found))))[:_MAX_REPOSITORIES]
