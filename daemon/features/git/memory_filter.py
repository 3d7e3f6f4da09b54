"""Keeping generated text out of git, so that it never conflicts or blocks a `switch`.

A clean filter empties the block of `MEMORY.md`, a merge driver joins the user's own lines, and
files that hold nothing else are ignored. All of it lives in `.git`, and works without notewatch.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock

from daemon.features.git.repository import GitError, Repository, literal, repository_top
from daemon.features.memory_index.stage import MemoryIndexStage
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import describe_error
from indexers.base.errors import NotewatchError
from indexers.base.files import replace_file
from indexers.base.identity import file_version
from indexers.memory_index import block
from indexers.vault.generated import INDEX_PAGE_MARK
from indexers.vault.scan import MEMORY_FILE
from indexers.vault.text import read_bytes

_SCRIPT = "notewatch-memory.sh"
_RUN = f'/bin/sh "$(git rev-parse --git-common-dir)/{_SCRIPT}"'  # the vault may be moved
_CONFIG = {
    "filter.notewatch.clean": f"{_RUN} clean %f",
    "merge.notewatch.driver": f"{_RUN} merge %O %A %B %P",
}


class MemoryFilter:
    def __init__(self, runtime: Runtime, memory_index: MemoryIndexStage) -> None:
        self.problem = ""
        self._runtime, self._retry = runtime, memory_index.touch
        self._lock = RLock()
        self._repository: Repository | None = None
        self._applied_state: object = None
        self._retried_state: object = None
        self._must_not_ignore = False  # applies to MEMORY.md
        memory_index.listeners.append(self.update)

    def update(self) -> None:
        """Call it after the generated files are written. It is cheap if they have not changed."""
        with self._lock:
            try:
                self._update()
                self.problem = ""
            except (NotewatchError, OSError) as error:
                self._repository = None
                self.problem = f"{MEMORY_FILE} may conflict in git. {describe_error(error)}"

    @contextmanager
    def committing(self) -> Iterator[None]:
        """Stops ignoring `MEMORY.md` for a while, so that a commit can add it."""
        self._must_not_ignore = True
        self.update()
        before = self._applied_state
        try:
            self._write_excludes()
            yield
        finally:
            self._must_not_ignore = False
            self._write_excludes()
            if self._applied_state != before:  # it was written while the commit held git's index
                self._applied_state = self._retried_state = None
                self.update()

    def close(self) -> None:
        """Stops ignoring `MEMORY.md`, or git would miss lines added while no daemon runs."""
        self._must_not_ignore = True
        self._write_excludes()

    def _update(self) -> None:
        root, settings = self._runtime.root, self._runtime.settings
        repository = self._open()
        if not repository:
            return
        files = [path for path in (MEMORY_FILE, *self._pages()) if (root / path).is_file()]
        rules = [folder / ".gitattributes" for folder in (root, repository.top)]
        stamps = [file_version(file) for file in (*(root / path for path in files), *rules)]
        state = (files, stamps, settings.git)
        if state == self._applied_state or not files:
            return
        tracked = repository.text("ls-files", "-z", "--", *map(literal, files)).split("\0")[:-1]
        if repository.prefix and not (settings.git.enabled or tracked):
            self._applied_state = state  # that repository may have nothing to do with the vault
            return
        is_on = self._install(repository, rules)
        _set_lines(repository, "exclude", map(_pattern, self._ignorable(repository)))
        if is_on and tracked and not refresh(repository, tracked) and state != self._retried_state:
            self._retried_state = state
            self._retry()  # another git may have held the index
        else:
            self._applied_state = state

    def _open(self) -> Repository | None:
        root, known = self._runtime.root, self._repository
        top = repository_top(root)
        if not top:
            self._repository = None
        elif not known or known.top != top or not (known.common_folder / _SCRIPT).exists():
            self._repository = None
            with suppress(NotewatchError):  # where that matters, the autocommit reports it
                self._repository = Repository(root, self._runtime.settings.git.timeout_seconds)
                self._applied_state = None if top == root else self._applied_state
        return self._repository

    def _install(self, repository: Repository, rules: list[Path]) -> bool:
        """Returns whether the filter is on."""
        script = Path(__file__).with_name("memory_filter.sh").read_bytes()
        if _read(repository.common_folder / _SCRIPT) != script:
            for key, value in _CONFIG.items():
                repository.run("config", "--local", key, value)
            replace_file(repository.common_folder / _SCRIPT, script, 0o644)
        # Ours would overrule another filter, and with git-crypt that means committing plain text.
        if any(b"filter" in _read(file) for file in rules):
            _set_lines(repository, "attributes", [])
        other = repository.text("check-attr", "-z", "filter", "--", MEMORY_FILE).split("\0")[2]
        settings = self._runtime.settings
        is_on = settings.git.filter_memory and other in ("unspecified", "notewatch")
        folder = _pattern(repository.prefix + settings.memory_index.folder)
        patterns = [_pattern(repository.prefix + MEMORY_FILE), f"{folder}/*.md"] if is_on else []
        lines = (f"{_quoted(pattern)} filter=notewatch merge=notewatch" for pattern in patterns)
        _set_lines(repository, "attributes", lines)
        return is_on

    def _pages(self) -> list[str]:
        folder = self._runtime.settings.memory_index.folder
        files = (self._runtime.root / folder).glob("*.md")
        pages = (file for file in files if file.name.startswith(("Notes ", "Contents")))
        return sorted(f"{folder}/{page.name}" for page in pages)

    def _generated_pages(self) -> list[str]:
        root, prefix = self._runtime.root, self._repository.prefix if self._repository else ""
        pages = self._pages() if self._runtime.settings.git.filter_memory else []
        return [prefix + page for page in pages if is_generated(root / page)]

    def _ignorable(self, repository: Repository) -> list[str]:
        """Returns the generated files to ignore.

        An untracked `MEMORY.md` would block a checkout or a pull that brings one.
        """
        is_in_the_way = (
            not self._must_not_ignore
            and self._runtime.settings.git.filter_memory
            and is_generated(repository.root / MEMORY_FILE)
            and not repository.run("ls-files", "--", MEMORY_FILE)
            and (
                repository.run("remote")
                or repository.run("rev-list", "-1", "--all", "--", MEMORY_FILE, ok=128)
            )
        )
        memory = [repository.prefix + MEMORY_FILE] if is_in_the_way else []
        return memory + self._generated_pages()

    def _write_excludes(self) -> None:
        with self._lock, suppress(NotewatchError, OSError):  # the next update reports it
            if (repository := self._repository) and (repository.common_folder / _SCRIPT).exists():
                _set_lines(repository, "exclude", map(_pattern, self._ignorable(repository)))


def is_generated(file: Path) -> bool:
    """Whether it has a block, and no line of the user's."""
    with suppress(NotewatchError, OSError):
        if around := block.split(read_bytes(file)):
            return b"".join(around).strip() in (b"", INDEX_PAGE_MARK.encode())
    return False


def refresh(repository: Repository, paths: list[str]) -> bool:
    """Git takes a file whose size has changed for modified, without asking the filter.

    This records the new size. If the user's own lines have changed, the filter fails instead,
    so nothing of theirs is staged. Returns whether it succeeded.
    """
    config = [f"filter.notewatch.clean={_RUN} unchanged %f", "filter.notewatch.required=true"]
    try:
        repository.run("update-index", "--", *paths, config=config)
    except GitError:
        return False
    return True


def _set_lines(repository: Repository, name: str, lines: Iterable[str]) -> None:
    """Replaces our lines in a file of `.git/info`. Each vault of a repository has its own."""
    file, label = repository.common_folder / "info" / name, _pattern(repository.prefix)
    first, last = f"# notewatch {label}\n", f"# end of notewatch {label}\n"
    before = os.fsdecode(_read(file))
    head, found, rest = before.partition(first)
    tail = rest.partition(last)[2] if last in rest else rest
    ours = "".join(f"{line}\n" for line in lines)
    gap = "\n" if head[-1:] not in ("", "\n") else ""
    after = head + gap + first + ours + last + tail if ours else head + tail
    if after != before and (ours or found):
        file.parent.mkdir(exist_ok=True)
        replace_file(file, os.fsencode(after), 0o644)


def _pattern(path: str) -> str:
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path).replace("\n", "?")


def _quoted(pattern: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", pattern) + '"'


def _read(file: Path) -> bytes:
    try:
        return read_bytes(file)
    except FileNotFoundError:
        return b""
