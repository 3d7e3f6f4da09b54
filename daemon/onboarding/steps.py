"""Carrying out the plan. An optional step that fails is reported, and the rest go on."""

import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from daemon.claude.install import install as install_claude
from daemon.cli.calling import call
from daemon.cli.main import Result
from daemon.control import start_daemon
from daemon.git.repository import GitError, start_git
from daemon.locations import Place, find_place
from daemon.locks import daemon_exists
from daemon.onboarding.asking import say
from daemon.onboarding.plan import Plan
from daemon.onboarding.starters import FIRST_SEARCH, write_starters
from daemon.service import service_for
from daemon.service.install import install as install_service
from daemon.settings.edit import set_setting
from daemon.settings.file import load_settings
from daemon.wording import count
from indexers.errors import NotewatchError

_CONSIDERED_NOTES = 10_000  # for the first search, the newest


class Report(Struct):
    vault: str
    done: list[str] = []
    failed: list[str] = []
    remarks: list[str] = []
    notes: int = 0
    running: bool = False
    suggestion: str = ""

    def did(self, what: str) -> None:
        self.done.append(what)
        say(f"  {what}")

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except (NotewatchError, OSError) as error:
            self.failed.append(f"{what}: {error}")


def carry_out(plan: Plan) -> Report:
    place, report = plan.place, Report(plan.place.vault, remarks=list(plan.skipped))
    here = Namespace(vault=place.vault)
    say()
    _prepare_vault(plan, report)
    if daemon_exists(place):
        call(here, "reload")
    if plan.git_init:
        with report.trying("Git"):
            _git_init(Path(place.vault))
            report.did("Made the vault a git repository.")
    if plan.service:
        with report.trying("The service"):
            service = install_service(service_for(place))
            report.did(f"Installed {service.name}." if service.changed else "The service is on.")
            report.remarks += service.notes
    if plan.start and start_daemon(place):
        report.did("Started the daemon.")
    if plan.claude:
        with report.trying("Claude Code"):
            outcome = install_claude(place)
            report.did(f"Set up Claude Code, in {outcome.settings_file}.")
            report.remarks += [*outcome.warnings, *(f"To finish: {c}" for c in outcome.remaining)]
            report.remarks.append(outcome.notice)
    say("  Indexing. The first time, this downloads an embedding model.")
    report.remarks += call(here, "sync", long=True)["waiting_on"]
    listed = call(here, "list", {"limit": _CONSIDERED_NOTES})
    report.notes, report.running = listed["total"], daemon_exists(place)
    report.did(f"Indexed {count(report.notes, 'note')}.")
    if plan.git_init and report.notes:
        commit = call(here, "commit")
        if commit["committed"]:
            report.did("Made the first commit.")
        else:
            report.remarks.append(commit["reason"])
    query = FIRST_SEARCH if plan.starters else _best_known_title(here, listed["notes"])
    report.suggestion = _search_command(place, query)
    return report


def _prepare_vault(plan: Plan, report: Report) -> None:
    root = Path(plan.place.vault)
    root.mkdir(parents=True, exist_ok=True)
    plan.place.register()
    for key, value in plan.settings.items():
        set_setting(plan.place, key, value)
        report.did(f"Set {key} to {value or 'its default'}.")
    settings = load_settings(plan.place)
    if plan.starters:
        files = write_starters(root / settings.memories.folder)
        report.did(f"Wrote {count(len(files), 'starter note')} in {files[0].parent}.")
    # Not in an empty folder, which may be the mount point of a drive that is away.
    drop = settings.images.drop_folder
    is_ours = settings.role == "primary" and drop and not drop.startswith(("/", "~"))
    if is_ours and any(root.iterdir()) and not (root / drop).exists():
        with report.trying("The drop folder"):
            (root / drop).mkdir(parents=True)
            report.did(f'Made the folder "{drop}". An image put there gets a note.')


def _git_init(root: Path) -> None:
    process = start_git(root, "init", "--quiet")
    _, errors = process.communicate()
    if process.returncode:
        raise GitError("init", errors.decode(errors="replace"))


def _best_known_title(here: Namespace, notes: list[Result]) -> str:
    """Of the most linked note that has a description. The newest may be a bare template."""
    hubs = call(here, "graph stats", {"limit": 100})["hubs"]
    links = {hub["path"]: hub["incoming"] for hub in hubs}
    best = max(notes, key=lambda n: (bool(n["description"]), links.get(n["path"], 0)), default=None)
    return str(best["title"]) if best else "anything"


def _search_command(place: Place, query: str) -> str:
    elsewhere = ["--vault", place.vault] * (find_place().vault != place.vault)
    return shlex.join(["notewatch", "search", query.lstrip("- "), *elsewhere])
