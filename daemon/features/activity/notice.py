"""The line that tells the user, in Claude Code, which notes an injection holds."""

from collections.abc import Sequence

from indexers.privacy.masking import mask_secrets
from indexers.vault.paths import stem

_NAME_CHARS, _NAMES_CHARS = 45, 100
_NAMED_BY_FOLDER = ("readme", "index", "overview", "skill")


def injection_notice(paths: Sequence[str]) -> str:
    paths = list(dict.fromkeys(paths))  # a note may give several passages
    names = [_name(paths[0])]
    for name in map(_name, paths[1:]):
        if len(", ".join([*names, name])) > _NAMES_CHARS:
            break
        names.append(name)
    rest = len(paths) - len(names)
    return f"notewatch gave Claude: {', '.join(names)}" + (f" and {rest} more" if rest else "")


def _name(path: str) -> str:
    name = stem(path)
    if name.lower() in _NAMED_BY_FOLDER:
        name = "/".join([*path.split("/")[-2:-1], name])
    name = "".join(char if char.isprintable() else " " for char in mask_secrets(name))
    return name if len(name) <= _NAME_CHARS else f"{name[: _NAME_CHARS - 1].rstrip()}…"
