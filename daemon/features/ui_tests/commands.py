"""`test`."""

import datetime
import os
import shutil
import time
from argparse import Namespace
from pathlib import Path

import msgspec

from daemon.features.ui_tests import logs, runner, suites
from daemon.features.ui_tests.results import SuiteRun
from daemon.features.ui_tests.summary import summarise
from daemon.runtime.project import project_names
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.terminal.command import Arg, Cli, Result, command
from daemon.terminal.style import echo
from indexers.base.errors import NotewatchError

_ARGUMENTS = {
    "name": Arg("NAME", nargs="?", default="", help="A path, suite, test or tag."),
    "headed": Arg(action="store_true", help="Show the browser's window."),
    "url": Arg(help="The site's address, as ${BASE_URL}."),
    "variable": Arg(action="append", default=[], metavar="NAME:VALUE", help="Set a variable."),
    "timeout": Arg(
        type=float, default=300, metavar="SECONDS", help="For the whole run. Default: 300."
    ),
    "browser": Arg(metavar="PROGRAM", help="A Chromium or Chrome. Default: the one installed."),
    "project": Arg(metavar="NAME", help="Record under this project. Default: the repository."),
}


def _run(cli: Cli, **arguments: object) -> Result:
    args = Namespace(**arguments)
    if not 0 < args.timeout <= 86_400:
        raise NotewatchError("--timeout is a number of seconds, up to a day.")
    runner.check_installed(args.headed)
    paths = cli.paths
    paths.register()
    settings = load_settings(paths)
    run, folder = _run_suites(args, paths)
    logs.delete_old(folder)
    note, warnings = None, []
    try:
        run.logs, links = logs.upload(folder, settings.storage)
    except NotewatchError as error:
        run.logs, links = str(folder), {}
        warnings.append(f"The logs stay on this machine. {error}")
    try:
        note = cli.call("test record", {"run": msgspec.to_builtins(run)})["path"]
    except (NotewatchError, OSError) as error:  # the result is worth having without its note
        warnings.append(f"The run is not recorded. {error}")
    return {
        **{status: len(run.with_status(status)) for status in ("passed", "failed", "skipped")},
        "stopped": run.stopped,
        "seconds": run.seconds,
        "failures": msgspec.to_builtins(run.with_status("failed")),
        "errors": run.errors,
        "logs": run.logs,
        "links": links,
        "note": note,
        "summary": summarise(run, note or ""),
        "warnings": warnings,
    }


def _run_suites(args: Namespace, paths: VaultPaths) -> tuple[SuiteRun, Path]:
    root = suites.project_root(Path.cwd())
    files, name = suites.choose_suites(root, args.name)
    browser = runner.find_browser(args.browser or os.environ.get("NOTEWATCH_BROWSER", ""))
    project = " ".join((args.project or "").split()) or [*project_names(str(root)), root.name][0]
    started, clock = datetime.datetime.now(), time.monotonic()
    folder = logs.new_folder(paths, project, started)
    plan = runner.RunPlan(
        root=str(root),
        top=str(suites.top_suite(files, root)),
        files=list(map(str, files)),
        name=name,
        variables=([f"BASE_URL:{args.url}"] if args.url else []) + args.variable,
        browser=browser,
        headed=args.headed,
        output=str(folder),
    )
    try:
        outcomes, errors, stopped = runner.run_plan(plan, args.timeout)
    except (NotewatchError, KeyboardInterrupt):
        shutil.rmtree(folder, ignore_errors=True)
        raise
    seconds = round(time.monotonic() - clock, 1)
    run = SuiteRun(project, f"{started:%Y-%m-%d %H:%M}", seconds, outcomes, errors, stopped)
    return run, folder


@command(
    "test",
    "Run a project's browser tests, and remember the result.",
    _ARGUMENTS,
    _run,
    failed=lambda result: result["failed"] or result["stopped"],
)
def _show(result: Result) -> None:
    echo(result["summary"])
