"""Notes that a later one changes without saying so."""

import pytest

from daemon.features.recall.changes import LaterPassage
from daemon.features.recall.quantities import share_quantity
from daemon.features.recall.staleness import unseen_change
from indexers.vault.note import Stamp
from indexers.vault.parse import parse_note
from tests.daemon.features.recall.test_hooks import injected

FACT, BAN = "We deploy on Tuesdays.", "Never deploy on a Friday."
CHANGE, MENTION = "We deploy on Mondays now.", "The deploy took an hour."


@pytest.mark.parametrize(
    ("old", "new", "is_shared"),
    [
        ("the trial is 30 days", "the evaluation goes down to three weeks", True),
        ("the export runs at 02:00", "moved it to 5 am", True),
        ("a plan has 5 seats", "one more, so 1 seat is spare", True),
        ("the trial is 30 days", "uploads may be 20 MB", False),
        ("the timeout is 30 s", "logs are kept for 30 days", False),
        ("we deploy by hand", "we deploy with a script", False),
    ],
)
def test_values_of_one_kind_are_recognised(old, new, is_shared):
    assert share_quantity(old, new) == share_quantity(new, old) == is_shared


@pytest.mark.parametrize(
    ("old", "new", "chances", "given", "is_safe"),
    [
        (FACT, CHANGE, [], 0, True),
        (FACT, CHANGE, [0.002] * 100, 0, True),  # as in any large vault
        (FACT, CHANGE, [0.04, 0.04, 0.03], 0, False),
        (FACT, CHANGE, [0.3, 0.02], 1, True),
        (FACT, CHANGE, [0.3, 0.25], 1, False),
        (FACT, CHANGE, [0.8], 1, True),
        (FACT, MENTION, [0.3, 0.25], 1, True),
        (BAN, CHANGE, [0.3, 0.25], 1, True),
    ],
)
def test_a_note_is_not_quoted_if_its_change_may_be_missing(old, new, chances, given, is_safe):
    entries = "".join(f"- {new} ({number})\n" for number, _ in enumerate(chances))
    day = parse_note("2026-06-02.md", Stamp(0, 0, 0, False), entries.encode())
    later = [LaterPassage(day, day.chunks[n], chance) for n, chance in enumerate(chances)]
    unseen = unseen_change(old, later, lambda passage: passage in later[:given])
    assert unseen == (None if is_safe else later[given])


def test_entries_that_only_mention_a_runbook_do_not_displace_it(open_vault):
    steps = "To restore the tide database, stop the importer and run `tidectl restore --latest`."
    open_vault.write("Restoring the tide database.md", f"---\ndate: 2026-01-05\n---\n{steps}")
    open_vault.write("2026-03-02.md", "- the restore drill of the tide database took 35 minutes")
    open_vault.write("2026-04-07.md", "- showed the new colleague how to restore the tide database")
    open_vault.write("2026-06-02.md", "- restored the tide database on staging, to check a backup")
    open_vault.sync()
    assert "tidectl restore" in injected(open_vault, prompt="how do I restore the tide database?")


def test_a_prompt_gets_the_change_first_and_a_pasted_error_gets_its_fix(open_vault):
    error = "FATAL: remaining connection slots are reserved for replication"
    open_vault.write(
        "Pool.md",
        f"---\ndate: 2026-01-05\n---\nThe connection pool of the tide database has 20 slots.\n\n"
        f"On `{error}`, restart the pooler.",
    )
    open_vault.write("2026-06-02.md", "- the connection pool of the tide database has 50 slots now")
    open_vault.sync()
    question = "how many slots has the tide database's connection pool?"
    assert "50 slots" in injected(open_vault, prompt=question).partition("20 slots")[0]
    explained = open_vault.call("hook explain", prompt=question)["candidates"]
    assert {note["path"] for note in explained if note["injected"]} == {"Pool.md", "2026-06-02.md"}
    assert "restart the pooler" in injected(open_vault, prompt=error, session="pasted")
