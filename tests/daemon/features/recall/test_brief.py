"""What the brief takes from notes that name no project."""

import random

import pytest

from daemon.features.recall.context import quoted_passages
from tests.daemon.features.recall.test_hooks import injected

FILES = {
    "gatehouse": "turnstile/barcode_scanner.py turnstile/wristband.py manifest_sync.py",
    "ledgerly": "invoices/vat_rounding.py invoices/credit_note.py payout_export.py",
}
NOTES = {
    "Projects/Gatehouse.md": "Lets people in.",
    "Projects/Ledgerly.md": "Bills the venues.",
    "Incidents/Festival queue.md": "The queue was an hour long on Saturday. I was asleep.\n\n"
    "A turnstile must never wait for the manifest before it accepts a wristband. Lunch was good.",
    "Incidents/Audit.md": "An invoice must never be edited, so always issue a credit note for VAT.",
    "Dentist.md": "You must never skip flossing, and always use the soft brush.",
}


@pytest.fixture
def brief(open_vault, tmp_path):
    for repo, files in FILES.items():
        for name in (".git/HEAD", *files.split()):
            (tmp_path / "code" / repo / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "code" / repo / name).touch()
    for path, text in NOTES.items():
        open_vault.write(path, text)

    def brief(repo):
        open_vault.sync()
        return injected(open_vault, "SessionStart", cwd=str(tmp_path / "code" / repo))

    return brief


def test_a_rule_goes_to_the_project_whose_files_it_speaks_of(brief):
    gates, billing = brief("gatehouse"), brief("ledgerly")
    assert "… A turnstile must never wait for the manifest" in gates
    assert "asleep" not in gates and "credit note" not in gates
    assert "always issue a credit note" in billing and "turnstile" not in billing
    assert "flossing" not in gates + billing


def test_a_held_back_note_gives_no_sentence(brief, open_vault):
    assert "turnstile" in brief("gatehouse")
    path = "Incidents/Festival queue.md"
    open_vault.write(path, f"---\nprivate: true\n---\n{NOTES[path]}")
    assert "turnstile" not in brief("gatehouse")


def test_an_entry_of_months_ago_is_not_where_the_work_stopped(brief, open_vault):
    open_vault.write("Daily/2025-03-03.md", "- gatehouse: half way through the torch button")
    assert "Where the work stopped" in brief("gatehouse")
    open_vault.write("Daily/2025-09-01.md", "- repotted the fern")
    assert "Where the work stopped" not in brief("gatehouse")


def test_each_line_can_be_traced_to_its_note(brief, open_vault):
    """The journal relies on this to leave out what a provider may not see."""
    chance, paths = random.Random(7), {}
    for number in range(8):
        name = " ".join(chance.sample(["a (b)", "v1.2", "2026-01-05", "é, ü", "x - y", "Q&A"], 3))
        paths[f"marker{number}"] = path = f"Memory/{number} {name}.md"
        extra = chance.choice(["", "date: 2026-02-03\n", "status: active\n"])
        header = f"---\ntype: memory\nproject: Gatehouse\n{extra}---\n"
        open_vault.write(path, f"{header}Call it marker{number} (see other.md:3, later).")
    lines = list(quoted_passages(brief("gatehouse")))
    for marker, path in paths.items():
        assert [source for source, line in lines if marker in line] == [path]


def test_only_the_rules_of_a_daily_note_are_in_force(brief, open_vault):
    kit = "lanyards, laminators, gazebos, heaters, bunting and generators"
    for name in ("Plans", "Budget"):
        open_vault.write(f"{name}.md", f"---\nproject: Gatehouse\n---\nOrdered {kit}.")
    open_vault.write(
        "Daily/2026-12-29.md",
        f"""## Work

From now on the turnstile must always beep twice for a wristband that was scanned before.

- Maybe the turnstile should never show the barcode of a wristband?
- From now on I must never read the manifest in bed, and always sleep more.
- From now on the wedding must always have {kit}, never less.

| Turnstile | Rule |
|---|---|
| north | must never reject a wristband |

## Life

From now on the wristband must always be worn, as the barcode on it lists the new pills.
""",
    )
    lines = [line for line in brief("gatehouse").splitlines() if line.startswith("- Daily")]
    assert len(lines) == 1 and "beep twice" in lines[0]


def test_of_a_decision_only_what_was_decided_is_in_force(brief, open_vault):
    open_vault.write(
        "Decisions/Offline turnstiles.md",
        """---
type: decision
---
## Context

A turnstile must always ask the server about each wristband and barcode.

## Decision

A turnstile must never ask the server about a wristband or a barcode.
""",
    )
    gates = brief("gatehouse")
    assert "must never ask the server" in gates and "must always ask" not in gates


def test_an_entry_that_takes_up_a_projects_subject_is_in_force(brief, open_vault):
    for name, text in {
        "Releasing": "A release is a tag on main. The tag starts the rollout to the gates.",
        "Scanners": "The scanners are leased.",
    }.items():
        open_vault.write(f"{name}.md", f"---\nproject: Gatehouse\ndate: 2026-01-05\n---\n{text}")
    open_vault.write(
        "Daily/2026-06-02.md",
        "- from now on the rollout of a release starts from the live branch, no longer from a tag\n"
        "- from now on the choir meets on Mondays, no longer on Fridays",
    )
    gates = brief("gatehouse")
    assert "live branch" in gates and "choir" not in gates
    assert "live branch" not in brief("ledgerly")
