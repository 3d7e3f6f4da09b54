"""Choosing, stopping and reporting, on suites that need no browser."""

import datetime
import json
import subprocess
import sys

import pytest

from daemon.api.registry import all_operations
from daemon.features.ui_tests import logs, runner, suites
from daemon.features.ui_tests.results import CaseResult, SuiteRun
from daemon.features.ui_tests.summary import summarise
from daemon.settings.paths import VaultPaths
from indexers.base.errors import NotewatchError
from tests.support.vault import eventually


def suite(*lines, settings=""):
    return f"*** Settings ***\n{settings}\n*** Test Cases ***\n" + "\n".join(lines) + "\n"


def run(project, name="", seconds=120):
    files, name = suites.choose_suites(project.root, name)
    output = project.root.parent / "output"
    output.mkdir(exist_ok=True)
    top = suites.top_suite(files, project.root)
    plan = runner.RunPlan(
        str(project.root), str(top), list(map(str, files)), name, [], "", False, str(output)
    )
    return runner.run_plan(plan, seconds)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("", ["Cart: Add", "Log In: Good", "Log In: Bad"]),
        ("log-in", ["Log In: Good", "Log In: Bad"]),
        ("account", ["Log In: Good", "Log In: Bad"]),
        ("Log In: Bad", ["Log In: Bad"]),
        ("smoke", ["Cart: Add", "Log In: Good"]),
        ("e2e/account/log_in.robot", ["Log In: Good", "Log In: Bad"]),
    ],
)
def test_a_name_is_a_path_suite_test_or_tag(project, monkeypatch, name, expected):
    monkeypatch.chdir(project.root)
    step = "  Should Be Equal  ${READY}  yes"
    setup = "*** Settings ***\nSuite Setup  Set Global Variable  ${READY}  yes\n"
    project.write("e2e/__init__.robot", setup)
    project.write("e2e/cart.robot", suite("Add", "  [Tags]  smoke", step))
    project.write("e2e/account/log_in.robot", suite("Good", "  [Tags]  smoke", step, "Bad", step))
    project.write("node_modules/theirs/x.robot", suite("Theirs", "  Fail"))
    outcomes, errors, stopped = run(project, name)
    assert {o.name: o.status for o in outcomes} == dict.fromkeys(expected, "passed")
    assert not errors and not stopped


def test_each_kind_of_failure_names_its_step(project):
    caught = "  Run Keyword And Ignore Error  Fail  caught"
    loop = "  FOR  ${n}  IN  1  2\n    Should Be Equal  ${n}  1\n  END"
    leak = "  Fail  token=ghp_" + "a1" * 15 + " " + "x" * 5000
    project.write("a.robot", suite("Loop", caught, loop, "Long", leak, "Later", "  Skip"))
    project.write("b.robot", suite("One", "  No Operation", settings="Suite Setup  Fail  no db"))
    project.write("c.robot", suite("One", "  No Operation", settings="Suite Teardown  Fail  left"))
    project.write("d.robot", suite("One", "  Nonsense", settings="Library  Missing"))
    outcomes, errors, _ = run(project)
    failed = {o.name: (o.step, o.where, o.message) for o in outcomes if o.status == "failed"}
    long = failed.pop("A: Long")[2]
    assert len(long) == 300 and "ghp_" not in long
    assert failed == {
        "A: Loop": ("Should Be Equal", "a.robot:7", "2 != 1"),
        "B: One": ("Fail", "b.robot:2", "Parent suite setup failed: no db"),
        "C: teardown": ("Fail", "c.robot:2", "left"),
        "D: One": ("Nonsense", "d.robot:5", "No keyword with name 'Nonsense' found."),
    }
    assert "No module named 'Missing'" in errors[0]


def start_the_limit_when(condition, monkeypatch):
    """Robot Framework may take any time to start."""
    wait = subprocess.Popen.wait
    monkeypatch.setattr(
        subprocess.Popen, "wait", lambda *a, **k: eventually(condition) and wait(*a, **k)
    )


def test_the_time_limit_keeps_what_was_done(project, monkeypatch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 120)
    events = project.root.parent / "output" / runner.EVENTS_FILE
    start_the_limit_when(lambda: events.exists() and "Slow" in events.read_text(), monkeypatch)
    project.write("a.robot", suite("Quick", "  Log  1", "Slow", "  Sleep  200", "Last", "  Log  1"))
    outcomes, errors, stopped = run(project, seconds=0.1)
    summary = summarise(SuiteRun("shop", "", 1, outcomes, errors, stopped), "")
    assert stopped and "1 passed, 1 failed, 1 skipped" in summary
    assert "time limit of 0.1 s" in summary and "Sleep at a.robot:7" in summary


def test_the_command_fails_at_its_time_limit(project):
    project.write("a.robot", suite("Slow", "  Sleep  200"))
    done = project.test("--timeout", "0.01")
    assert done.returncode == 1 and "time limit of 0.01 s" in done.stdout


def test_a_suite_that_will_not_stop_is_killed(project, monkeypatch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0.2)
    start_the_limit_when((project.root / "deaf").exists, monkeypatch)
    deaf = "  Evaluate  signal.signal(15, signal.SIG_IGN), open('deaf', 'w'), time.sleep(200)"
    project.write("a.robot", suite("Deaf", deaf))
    outcomes, _, stopped = run(project, seconds=0.1)
    assert stopped and outcomes == [CaseResult("A: Deaf", "failed", message="It never ended.")]


def test_a_crash_is_not_a_pass(project):
    project.write(
        "a.robot", suite("One", "  Log  1", settings="Suite Setup  Evaluate  os._exit(0)")
    )
    done = project.test()
    assert done.returncode == 1 and "ended before it was done" in done.stdout


def test_mistakes_get_a_message_and_no_note(project, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert "There is no .robot file" in project.test().stderr
    project.write("cart.robot", "*** Keywords ***\nOne\n  Log  1\n")
    assert "contains no tests" in project.test().stderr
    project.write("cart.robot", suite("Add", "  Log  1"))
    assert "is named 'crat'. The suites: Cart" in project.test("crat").stderr
    assert "There is no program" in project.test("--browser", "/missing/chrome").stderr
    assert "--timeout" in project.test("--timeout", "0").stderr
    if sys.platform == "linux":
        assert "needs a display" in project.test("--headed").stderr
    assert not list(project.vault.root.iterdir())
    monkeypatch.setattr(runner, "find_spec", lambda _: None)
    with pytest.raises(NotewatchError, match="`browser` extra"):
        runner.check_installed(False)


def test_a_result_is_printed_even_if_its_note_cannot_be_written(project, vault):
    vault.write(".notewatchignore", "Memories/\n")
    project.write("a.robot", suite("One", "  Log  1"))
    result = json.loads(project.test("--json").stdout)
    assert (result["passed"], result["note"]) == (1, None)
    assert "not recorded" in result["warnings"][0]


def test_a_thousand_failures_are_still_a_short_summary():
    alike = [CaseResult(f"A: {n}", "failed", "Visit", "a.robot:3", "Refused") for n in range(500)]
    unlike = [CaseResult(f"B: {n}", "failed", "Click", "b.robot:3", f"No {n}") for n in range(500)]
    summary = summarise(SuiteRun("shop", "", 1, alike + unlike, []), "")
    assert "A: 0 and 499 more alike" in summary and "491 more failed" in summary
    assert len(summary) < 1000


def test_only_the_latest_logs_are_kept(vault):
    days = [datetime.datetime(2027, 1, day) for day in range(1, 26)]
    folders = [logs.new_folder(VaultPaths(vault.root), "../shop", day) for day in days]
    logs.delete_old(folders[-1])
    assert [folder.exists() for folder in folders] == [False] * 5 + [True] * 20
    assert folders[0].resolve().is_relative_to(f"{vault.paths.state}/ui-tests")


def test_the_daemon_neither_offers_nor_imports_the_runner():
    assert [name for name in all_operations() if name.startswith("test")] == ["test record"]
    code = "import sys, daemon.app; daemon.app.all_operations(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"robot", "Browser", "daemon.features.ui_tests.runner"} & set(loaded)
