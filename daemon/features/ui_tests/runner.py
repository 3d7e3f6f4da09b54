"""Running suites in a process of their own, within a time limit."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import msgspec

from daemon.features.ui_tests.results import CaseResult, shorten
from indexers.base.errors import NotewatchError
from indexers.base.platform import has_display

GRACE_SECONDS = 10  # after the limit, for teardowns and for writing the log
EVENTS_FILE = "events.jsonl"

_BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


class RunPlan(msgspec.Struct):
    root: str
    top: str
    files: list[str]
    name: str  # of the suites, tests or tag to run; empty for all
    variables: list[str]  # as NAME:VALUE
    browser: str
    headed: bool
    output: str


class RunEvent(msgspec.Struct, omit_defaults=True):
    """A line of the events file, which is written during the run and so survives a kill."""

    started: str = ""
    outcome: CaseResult | None = None
    error: str = ""
    refusal: str = ""  # why nothing could be run
    finished: bool = False


def check_installed(headed: bool) -> None:
    if not (find_spec("robot") and find_spec("Browser")):
        raise NotewatchError("Browser tests need the `browser` extra. Install notewatch with it.")
    if headed and not has_display():
        raise NotewatchError("--headed needs a display, and there is none here.")


def find_browser(named: str) -> str:
    """Returns the browser's path, or nothing to let Playwright use one that it downloaded."""
    if named and not shutil.which(os.path.expanduser(named)):
        raise NotewatchError(f"There is no program {named}.")
    found = filter(None, map(shutil.which, (os.path.expanduser(named), *_BROWSERS)))
    return next(map(os.path.abspath, found), "")


def run_plan(plan: RunPlan, seconds: float) -> tuple[list[CaseResult], list[str], bool]:
    """Returns each test's result, the errors of the whole run, and whether it was cut short."""
    output = Path(plan.output)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        open(output / "console.txt", "wb") as console,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "daemon.features.ui_tests.child"],
            stdin=subprocess.PIPE,
            stdout=console,
            stderr=console,
            cwd=plan.root,
            env=os.environ | {"TMPDIR": scratch},  # a killed browser leaves its profile behind
            start_new_session=True,  # so that its own children can be ended with it
        ) as process,
    ):
        in_time = _supervise(process, plan, seconds)
    timeout_message = f"Stopped at the time limit of {seconds:g} s. See --timeout."
    return _read_events(output, "" if in_time else timeout_message)


def _supervise(process: "subprocess.Popen[bytes]", plan: RunPlan, seconds: float) -> bool:
    assert process.stdin
    try:
        process.stdin.write(msgspec.json.encode(plan) + b"\n")
        process.stdin.flush()
        process.wait(seconds)
        return True
    except subprocess.TimeoutExpired:
        process.terminate()  # Robot Framework fails the current step, and winds up
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
        return False
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _read_events(output: Path, timeout_message: str) -> tuple[list[CaseResult], list[str], bool]:
    events_file = output / EVENTS_FILE
    lines = events_file.read_bytes().split(b"\n")[:-1] if events_file.exists() else []
    events_file.unlink(missing_ok=True)
    entries = [msgspec.json.decode(line, type=RunEvent) for line in lines]
    if refusal := next((entry.refusal for entry in entries if entry.refusal), ""):
        raise NotewatchError(refusal)
    outcomes = [entry.outcome for entry in entries if entry.outcome]
    errors = list(
        dict.fromkeys(filter(None, [timeout_message, *(entry.error for entry in entries)]))
    )
    finished = any(entry.finished for entry in entries)
    if not finished and not timeout_message:
        last_line = (output / "console.txt").read_text(errors="replace").strip().rpartition("\n")[2]
        errors.insert(0, shorten(f"Robot Framework ended before it was done. {last_line}"))
    last = next(
        (entry for entry in reversed(entries) if entry.started or entry.outcome), RunEvent()
    )
    if last.started:
        outcomes.append(CaseResult(last.started, "failed", message="It never ended."))
    return outcomes, errors, bool(timeout_message) or not finished
