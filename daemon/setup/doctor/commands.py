"""`doctor`."""

from msgspec import to_builtins

from daemon.runtime.humanize import count
from daemon.runtime.locks import daemon_exists
from daemon.setup.doctor import install_checks
from daemon.setup.doctor.auto_memory import check_auto_memory
from daemon.setup.doctor.findings import Finding, run_check
from daemon.terminal.command import Cli, Result, command
from daemon.terminal.style import DIM, GREEN, RED, YELLOW, plain, style
from indexers.base.errors import NotewatchError

_MARKS = {
    "ok": ("ok  ", GREEN),
    "waiting": ("wait", YELLOW),
    "off": ("off ", DIM),
    "failed": ("FAIL", RED),
}


def _run(cli: Cli) -> Result:
    paths = cli.paths
    paths.check()
    settings = run_check("settings", lambda: install_checks.check_settings(paths))
    daemon = run_check("daemon", lambda: install_checks.check_daemon(paths))
    findings = [settings, daemon]
    if daemon.status == "ok" or (settings.status == "ok" and not daemon_exists(paths)):
        try:
            inside = [Finding(**found) for found in cli.call("doctor", long=True)["checks"]]
        except NotewatchError as error:
            inside = [Finding("checks", "failed", str(error))]
        findings += [finding for finding in inside if finding.name != "settings"]
    if settings.status == "ok":
        findings += [
            run_check("exclude", lambda: install_checks.check_restricted_folders(paths)),
            run_check("disabled", lambda: install_checks.check_disabled_projects(paths)),
        ]
    findings += [
        run_check("service", lambda: install_checks.check_service(paths)),
        run_check("claude", lambda: install_checks.check_claude(paths)),
        run_check("auto-memory", lambda: check_auto_memory(paths)),
        run_check("hook", lambda: install_checks.check_hook(paths, daemon.status == "ok")),
    ]
    return {"ok": all(f.status != "failed" for f in findings), "checks": to_builtins(findings)}


@command(
    "doctor",
    "Check each part, and say how to fix what fails.",
    run=_run,
    failed=lambda result: not result["ok"],
)
def _show(result: Result) -> None:
    width = max(len(check["name"]) for check in result["checks"]) + 2
    for check in result["checks"]:
        line = f"{check['name']:<{width}}{check['message']}"
        print(
            style(*_MARKS[check["status"]]),
            style(line, DIM) if check["status"] == "off" else plain(line),
        )
    outcomes = [check["status"] for check in result["checks"]]
    if "failed" in outcomes:
        print(f"\n{count(outcomes.count('failed'), 'check')} failed.")
    elif "waiting" in outcomes:
        print("\nNothing has failed so far. Some parts are not ready yet, so run this again later.")
    else:
        print("\nAll is well.")
