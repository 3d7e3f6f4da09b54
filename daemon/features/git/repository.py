"""Running `git` in the vault, with a time limit and without a terminal."""

import os
import re
import signal
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

from daemon.features.git.trace import GitChild, read_children
from indexers.base.errors import NotewatchError
from indexers.base.platform import stored_name
from indexers.privacy.masking import mask_secrets

# Set when we are called from a git hook. They would point at some other repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_ENVIRONMENT = {
    "LANGUAGE": "en",  # its diagnosis is quoted in ours
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",  # looking must not lock out the user's own git
}
_DIAGNOSIS = re.compile(r"^(?:fatal|error|ssh|gpg): *(.+)", re.MULTILINE)
# These may run hooks, filters, a signer or a transport.
_TRACED = {
    "add",
    "cat-file",
    "commit",
    "commit-tree",
    "fetch",
    "ls-remote",
    "merge",
    "push",
    "status",
}
FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
LFS_MISSING = (
    "This repository uses Git LFS, but `git-lfs` is not on notewatch's PATH. "
    "Install it, then run `notewatch service install` or restart the daemon."
)


class GitError(NotewatchError):
    """Git's own diagnosis. What hooks print is left out, since it may quote a note."""

    def __init__(
        self, command: str, errors: str, status: int = 1, stdout: str = "", culprit: str = ""
    ) -> None:
        self.command, self.status, self.stdout = command, status, stdout
        self.culprit = culprit  # the hook or other program that failed
        self._diagnosis = "; ".join(line.rstrip(". ") for line in _DIAGNOSIS.findall(errors)[:2])

    def redact_paths(self, paths: Iterable[str]) -> None:
        """Takes the names of these files out of the message."""
        for path in paths:
            for name in (path, path.rpartition("/")[2]):
                self._diagnosis = self._diagnosis.replace(name, "…")

    def __str__(self) -> str:
        cause = mask_secrets(self._diagnosis)[:300] or f"exit status {self.status}"
        blame = f" {self.culprit} refused it." if self.culprit else ""
        return f"`git {self.command}` failed: {cause}.{blame} Run it in the vault to see more."


class GitTimeoutError(NotewatchError):
    def __init__(self, command: str, seconds: float, culprit: str, work: str = "") -> None:
        self.command, self.seconds, self.culprit = command, seconds, culprit
        cause = f"Git itself was still working{work}. Raise git.timeout_seconds."
        if culprit:
            cause = f"{culprit} had not finished: it is slow, or waits for input."
            cause += " See git.timeout_seconds."
        super().__init__(f"`git {command}` was stopped after {seconds:g} s. {cause}")


class Repository:
    """Paths are relative to the vault, which may be a folder inside the repository."""

    def __init__(self, root: Path, timeout: float) -> None:
        self.root, self.timeout = root, timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        if not repository_top(root):
            raise NotewatchError("The vault is not in a git repository. Run `git init`.")
        found = self.text("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
        folder, common, self.prefix = found.split("\n", 2)
        self.git_folder = Path(folder)
        self.common_folder = (root / common).resolve()  # shared by all worktrees
        self.top = (root, *root.parents)[self.prefix.count("/")]

    def run(
        self, *words: str, input: bytes = b"", config: Iterable[str] = (), ok: int = 0
    ) -> bytes:
        """Returns git's output. Any exit status but 0 and `ok` raises."""
        options = [word for entry in ("core.quotePath=false", *config) for word in ("-c", entry)]
        with (
            NamedTemporaryFile() if words[0] in _TRACED else open(os.devnull, "rb") as trace,
            # Git outlives a killed daemon. From a pipe, it might get half a list of paths.
            TemporaryFile() if input else open(os.devnull, "r+b") as stdin,
        ):
            stdin.write(input)
            stdin.seek(0)
            process = start_git(self.root, *options, *words, stdin=stdin, trace=trace.name)
            self._running.add(process)
            try:
                output, errors = process.communicate(timeout=self.timeout)
            except subprocess.TimeoutExpired:
                running = [child for child in read_children(trace.read()) if child.status is None]
                _terminate(process)
                raise GitTimeoutError(words[0], self.timeout, _innermost(running)) from None
            except KeyboardInterrupt:
                _terminate(process)
                raise
            finally:
                self._running.discard(process)
            if process.returncode in (0, ok):
                return output
            children = read_children(trace.read())
        if any(child.calls_lfs(self.top) for child in children) and not self.has_lfs():
            raise NotewatchError(LFS_MISSING)
        # A remote that cannot be reached has refused nothing, and git says so itself.
        failed = [child for child in children if child.status and not child.is_remote]
        text = (errors + output).decode(errors="replace")
        raise GitError(words[0], text, process.returncode, os.fsdecode(output), _innermost(failed))

    def text(self, *words: str, config: Iterable[str] = (), ok: int = 0) -> str:
        return os.fsdecode(self.run(*words, config=config, ok=ok)).removesuffix("\n")

    def object_id(self, name: str) -> str:
        """Empty if there is no such branch or object."""
        return self.text("rev-parse", "--quiet", "--verify", name, ok=1)

    def blob_id(self, data: bytes, path: str, filters: bool = True) -> str:
        """The id that these bytes would have if they were committed as this file."""
        how = f"--path={path}" if filters else "--no-filters"
        return self.run("hash-object", "--stdin", how, input=data).decode().strip()

    def has_lfs(self) -> bool:
        return bool(self.run("lfs", "version", config=["help.autocorrect=0"], ok=1))

    def abort(self) -> None:
        for process in list(self._running):
            _terminate(process)

    def in_vault(self, path: str) -> str:
        """Converts a path that git printed, relative to the repository, to a vault path."""
        if path.startswith(self.prefix):
            return path[len(self.prefix) :]
        return "../" * self.prefix.count("/") + path

    def content(self, blob: str, path: str) -> bytes:
        """Returns a blob as a checkout would write it: line endings, LFS and filters applied."""
        return self.run("cat-file", "--filters", f"--path={self.prefix}{path}", blob)

    def last_commit_time(self) -> float | None:
        seconds = self.text("log", "-1", "--no-show-signature", "--format=%ct", ok=128)
        return float(seconds) if seconds else None


def repository_top(folder: Path) -> Path | None:
    """Returns the nearest folder, at or above this one, that has a `.git`."""
    return next((top for top in (folder, *folder.parents) if os.path.lexists(top / ".git")), None)


def start_git(
    folder: Path, *words: str, stdin: IO[bytes] | int = subprocess.DEVNULL, trace: str = "0"
) -> "subprocess.Popen[bytes]":
    environment = {
        name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES
    }
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            ["git", "-C", folder, *words],
            stdin=stdin,
            stdout=pipe,
            stderr=pipe,
            env=environment | _ENVIRONMENT | {"GIT_TRACE2_EVENT": trace},
            start_new_session=True,  # so that its hooks and signer can be ended with it
        )
    except FileNotFoundError:
        raise NotewatchError("The `git` program is not on the PATH. Install git.") from None


def on_disk(root: Path, path: str) -> str:
    """Returns the path as the disk spells it. On a Mac, git's names are NFC and ignore case."""
    stored = ""
    for name in path.split("/"):
        stored += "/" + stored_name(f"{root}{stored}", name)
    return stored[1:]


def literal(path: str) -> str:
    """A pathspec in which `*`, `[` and `:` are only characters."""
    return f":(literal){path}"


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _innermost(children: list[GitChild]) -> str:
    return next((name for child in reversed(children) if (name := child.describe())), "")


def _terminate(process: "subprocess.Popen[bytes]") -> None:
    """Sends SIGTERM before SIGKILL, so that git can remove its locks."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
