"""Carrying out the plan. An optional step that fails is reported, and the rest go on."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from daemon.features.git.repository import GitError, start_git
from daemon.runtime.humanize import count
from daemon.runtime.locks import daemon_exists
from daemon.settings.edit import add_items, set_setting
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths, find_vault
from daemon.setup.claude.install import install as install_claude
from daemon.setup.control import start_daemon
from daemon.setup.init.answers import InitPlan
from daemon.setup.init.starter_notes import FIRST_SEARCH, write_starters
from daemon.setup.service import service_for
from daemon.setup.service.install import install as install_service
from indexers.base.errors import NotewatchError

_CONSIDERED_NOTES = 10_000  # the suggested search is for one of this many newest notes
_SETTING_MESSAGES = {
    ("claude.journal", "true"): "Turned on the journal of conversations.",
    ("role", "secondary"): "Left MEMORY.md and the history to your other computer.",
}


class Report(Struct):
    vault: str
    done: list[str] = []
    failed: list[str] = []
    remarks: list[str] = []
    notes: int = 0
    running: bool = False
    suggestion: str = ""


class PlanRunner:
    """`call` runs an operation on the vault, and `say` shows progress."""

    def __init__(
        self, plan: InitPlan, call: Callable[..., dict[str, Any]], say: Callable[[str], None]
    ) -> None:
        self._plan, self._call, self._say = plan, call, say
        self._report = Report(plan.paths.vault, remarks=list(plan.remarks))

    def run(self) -> Report:
        self._say("")
        self._prepare_vault()
        self._set_up()
        self._index()
        return self._report

    def _prepare_vault(self) -> None:
        plan, root = self._plan, Path(self._plan.paths.vault)
        root.mkdir(parents=True, exist_ok=True)
        plan.paths.register()
        if plan.restricted:
            self._restrict(plan.restricted)
        for key, value in plan.settings.items():
            set_setting(plan.paths, key, value)
            self._report_done(
                _SETTING_MESSAGES.get((key, value)) or f"Set {key} to {value or 'its default'}."
            )
        settings = load_settings(plan.paths)
        if plan.starters:
            files = write_starters(root / settings.memories.folder)
            self._report_done(f"Wrote {count(len(files), 'starter note')} in {files[0].parent}.")
        # Not in an empty folder, which may be the mount point of a drive that is away.
        drop = settings.images.drop_folder
        is_ours = settings.role == "primary" and drop and not drop.startswith(("/", "~"))
        if is_ours and any(root.iterdir()) and not (root / drop).exists():
            with self._optional_step("The drop folder"):
                (root / drop).mkdir(parents=True)
                self._report_done(f'Made the folder "{drop}". An image put there gets a note.')

    def _restrict(self, folders: list[str]) -> None:
        for key in ("claude.exclude", "llm.exclude"):
            add_items(self._plan.paths, key, folders)
        self._report_done(f"Held back {', '.join(folders)} from Claude and other models.")
        self._report.remarks.append("`notewatch privacy` shows what is held back, and why.")

    def _set_up(self) -> None:
        plan, paths, remarks = self._plan, self._plan.paths, self._report.remarks
        if daemon_exists(paths):
            self._call("reload")
        if plan.git_init:
            with self._optional_step("Git"):
                _git_init(Path(paths.vault))
                self._report_done("Made the vault a git repository.")
        if plan.service:
            with self._optional_step("The service"):
                service = install_service(service_for(paths))
                self._report_done(
                    f"Installed {service.name}." if service.changed else "The service is on."
                )
                remarks += service.notes
        if plan.start and start_daemon(paths):
            self._report_done("Started the daemon.")
        if plan.claude:
            with self._optional_step("Claude Code"):
                outcome = install_claude(paths)
                self._report_done(f"Set up Claude Code, in {outcome.settings_file}.")
                remarks += [*outcome.warnings, *(f"To finish: {c}" for c in outcome.remaining)]
                remarks += [outcome.notice, "Claude gets your notes from its next conversation."]

    def _index(self) -> None:
        plan, report = self._plan, self._report
        self._say("  Indexing.")
        report.remarks += self._call("sync", long=True)["waiting_on"]
        listed = self._call("list", {"limit": _CONSIDERED_NOTES})
        report.notes, report.running = listed["total"], daemon_exists(plan.paths)
        self._report_done(f"Indexed {count(report.notes, 'note')}.")
        if plan.git_init and report.notes:
            commit = self._call("commit")
            if commit["committed"]:
                self._report_done("Made the first commit.")
            else:
                report.remarks.append(commit["reason"])
        query = FIRST_SEARCH if plan.starters else self._most_linked_title(listed["notes"])
        report.suggestion = _search_command(plan.paths, query)

    def _most_linked_title(self, notes: list[dict[str, Any]]) -> str:
        """Returns the title of the most linked note that has a description."""
        hubs = self._call("graph stats", {"limit": 100})["hubs"]
        links = {hub["path"]: hub["incoming"] for hub in hubs}
        best = max(
            notes, key=lambda n: (bool(n["description"]), links.get(n["path"], 0)), default=None
        )
        return _as_words(best["title"]) if best else "anything"

    def _report_done(self, what: str) -> None:
        self._report.done.append(what)
        self._say(f"  {what}")

    @contextmanager
    def _optional_step(self, what: str) -> Iterator[None]:
        try:
            yield
        except (NotewatchError, OSError) as error:
            self._report.failed.append(f"{what}: {error}")


def _as_words(title: str) -> str:
    """Turns a file name such as `0033-ip-ranges` into `ip ranges`."""
    return re.sub(r"^[\d\s]+(?=\D)", "", re.sub(r"[-_]+", " ", title)).strip() or title


def _git_init(root: Path) -> None:
    process = start_git(root, "init", "--quiet")
    _, errors = process.communicate()
    if process.returncode:
        raise GitError("init", errors.decode(errors="replace"))


def _search_command(paths: VaultPaths, query: str) -> str:
    elsewhere = ["--vault", paths.vault] if find_vault().vault != paths.vault else []
    return shlex.join(["notewatch", "search", query.lstrip("- "), *elsewhere])
