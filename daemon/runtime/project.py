"""Which project a working folder belongs to."""

import os
import re
from contextlib import suppress
from pathlib import Path

from daemon.settings.schema import Settings
from indexers.base.platform import real_path

_REMOTE = re.compile(r"^\s*url\s*=\s*(\S+)", re.MULTILINE)


def checkout(cwd: str) -> tuple[Path, Path] | None:
    """Returns the top of the checkout that holds `cwd`, and its repository's own git folder.

    It reads git's files, because starting git would take longer than the rest of a hook.
    """
    here = Path(real_path(cwd))
    for top in (here, *here.parents):
        with suppress(OSError, ValueError):
            git = top / ".git"
            if git.is_dir():
                return top, git
            if git.is_file():  # a worktree or a submodule
                git = top / git.read_text().removeprefix("gitdir:").strip()
                if (git / "commondir").is_file():
                    git /= (git / "commondir").read_text().strip()
                return top, Path(real_path(str(git)))
    return None


def checkout_top(folder: Path) -> Path:
    """Returns the top of the checkout that holds `folder`, or `folder` if it is in none."""
    found = checkout(str(folder))
    return found[0] if found else folder


def project_folders(cwd: str) -> list[Path]:
    """The working folder, and in a worktree also the same folder in the main checkout."""
    here = Path(real_path(cwd))
    top, git = checkout(cwd) or (here, here)
    is_worktree = git.name.startswith(".") and git != here and git.parent != top
    return [git.parent / here.relative_to(top), here] if is_worktree else [here]


def project_names(cwd: str) -> list[str]:
    """What the project might be called, the likeliest first."""
    here = project_folders(cwd)[0]
    home = Path.home()
    above = [f.name for f in (here, *here.parents) if not home.is_relative_to(f)]
    if not (found := checkout(cwd)):
        return above
    top, git = found
    main = git.parent if git.name.startswith(".") else git  # else bare, or a submodule's
    names = [] if home.is_relative_to(main) else [main.name]
    with suppress(OSError, ValueError):
        urls = _REMOTE.findall((git / "config").read_text())
        names += [re.split("[/:]", url.rstrip("/"))[-1] for url in urls]
    inside = Path(real_path(cwd)).relative_to(top).parts  # a monorepo's packages
    return [name.removesuffix(".git") for name in (*names, *inside)]


def is_disabled(settings: Settings, cwd: str) -> bool:
    disabled = [real_path(os.path.expanduser(f)) for f in settings.claude.disabled]
    folders = _enclosing_projects(cwd) if disabled else []
    return any(folder.is_relative_to(off) for folder in folders for off in disabled)


def _enclosing_projects(cwd: str) -> list[Path]:
    """`project_folders`, also for each checkout further up: a submodule may be in a worktree."""
    folders = project_folders(cwd)
    if (found := checkout(cwd)) and (above := found[0].parent) != found[0]:
        folders += _enclosing_projects(str(above))
    return folders


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()
