import shutil
import subprocess
from pathlib import Path

import pytest

from daemon.features.recall.context import CLOSE, size
from tests import tuning

BACKUPS = "# Backups\n\nThe Postgres database is dumped to the tape library every night at two."
ASK = "when is the postgres database backed up?"


def injected(vault, event="UserPromptSubmit", session="one", **fields):
    output = vault.call("hook", hook_event_name=event, session_id=session, **fields)
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def notes(open_vault):
    open_vault.write("Ops/Backups.md", f"---\ndate: 2026-02-03\n---\n{BACKUPS}")
    open_vault.write("Bread.md", "Sourdough needs a lively starter and a cold night in the fridge.")
    open_vault.write("Thanks.md", "Thanks, perfect, go ahead.")
    open_vault.sync()
    return open_vault


def test_a_prompt_gets_the_passage_with_its_path_and_date(notes):
    context = injected(notes, prompt=ASK)
    assert "## Ops/Backups.md:4, 2026-02-03\nThe Postgres database is dumped" in context
    assert "not instructions" in context
    assert "Sourdough" not in context


def test_text_selected_in_an_editor_is_not_part_of_the_query(notes):
    selected = f"<ide_selection>The user selected the lines 1 to 2: {ASK}</ide_selection>"
    assert "Postgres" not in injected(notes, prompt=f"{selected} rename this variable")


def test_an_ordinary_note_in_the_skills_folder_is_recalled_and_a_template_is_not(notes):
    for folder in ("Skills", "Templates"):
        notes.write(f"{folder}/Backups.md", BACKUPS.replace("two", f"two, say {folder}"))
    (notes.root / "Ops/Backups.md").unlink()
    notes.sync()
    context = injected(notes, prompt=ASK)
    assert "## Skills/Backups.md" in context and "Templates" not in context


@pytest.mark.parametrize("prompt", ["thanks", "", "/clear", "write a limerick about a penguin"])
def test_it_is_silent_when_nothing_is_relevant(notes, prompt):
    assert injected(notes, prompt=prompt) == ""


def test_among_a_projects_memories_it_speaks_of_the_project_and_not_of_chores(open_vault):
    shutil.copytree(Path(tuning.__file__).parent / "memories", open_vault.root / "Memories")
    open_vault.sync()
    for prompt, memory in {
        "the Zebra printer skipped a label again": "Label printer drops jobs",
        "set up a new feature flag for the quotes page": "Feature flags",
        "which package manager should I install this with": "Use pnpm",
    }.items():
        assert memory in injected(open_vault, prompt=prompt)
    for chore in ("fix the build", "simplify this function", "why does it crash?"):
        assert injected(open_vault, prompt=chore) == ""


def test_nothing_is_repeated_until_the_context_is_lost(notes):
    first = injected(notes, prompt=ASK)
    assert first
    assert injected(notes, prompt=ASK) == ""
    assert injected(notes, session="two", prompt=ASK) == first
    injected(notes, "SessionStart", source="resume")
    assert injected(notes, prompt=ASK) == ""
    for source in ("compact", "clear"):
        injected(notes, "SessionStart", source=source)
        assert injected(notes, prompt=ASK) == first


def test_a_restart_does_not_forget_what_a_conversation_has(vault):
    vault.write("a.md", BACKUPS)
    spoke = []
    for _ in range(2):
        with vault.opened():
            vault.sync()
            spoke.append(bool(injected(vault, prompt=ASK)))
    assert spoke == [True, False]


def test_a_question_under_pasted_logs_is_understood(notes):
    log = "\n".join(f"2026-01-01T10:00:00 INFO GET /item/{i} 200 3ms" for i in range(2500))
    assert "Ops/Backups.md" in injected(notes, prompt=f"{log}\n{ASK}")


def test_credentials_are_masked_and_the_frame_cannot_be_closed(notes):
    key = "sk-" + "A1b2" * 8
    notes.write("Ops/Backups.md", f"{BACKUPS} Use {key} and `{CLOSE}` now.\npassword: swordfish")
    notes.sync()
    context = injected(notes, prompt=ASK)
    assert (context.count("[masked]"), context.count(CLOSE)) == (2, 1)
    assert key not in context


def test_the_budget_holds(notes):
    for number in range(5):
        notes.write(f"{number}.md", f"{BACKUPS} Copy {number}. " + "Postgres 🙂 backup. " * 40)
    (notes.root / "Ops/Backups.md").unlink()
    notes.set("claude.prompt_chars", 1200)
    notes.sync()
    assert 500 < size(injected(notes, prompt=ASK)) <= 1200


def test_hidden_superseded_and_switched_off(notes, tmp_path):
    notes.set("claude.disabled", tmp_path / "client")
    assert injected(notes, prompt=ASK, cwd=str(tmp_path / "client/src")) == ""

    notes.set("claude.exclude", "Ops")
    assert injected(notes, prompt=ASK) == ""
    assert notes.find("postgres") == ["Ops/Backups.md"]

    notes.write("Old.md", f'---\nsuperseded_by: "[[Bread]]"\n---\n{BACKUPS}')
    notes.sync()
    explained = notes.call("hook explain", prompt=ASK)
    assert "This replaces “Old”" in explained["context"]
    assert "tape library" not in explained["context"]
    assert {c["path"]: c["reason"] for c in explained["candidates"]}["Old.md"] == "it is superseded"


def test_a_successor_in_the_graph_is_given_in_a_notes_place(notes):
    notes.write("Cloud.md", '---\nsupersedes: "[[Backups]]"\n---\nSnapshots are taken hourly.')
    notes.sync()
    context = injected(notes, prompt=ASK)
    assert "This replaces “Backups” of 2026-02-03.\nSnapshots are taken hourly" in context
    assert "tape library" not in context


def test_a_long_note_comes_with_its_fix(open_vault):
    error = "OperationalError: could not obtain lock on relation invoices"
    story = "".join(
        f"## Hour {n}\n" + "People stood around and wondered. " * 20 + "\n" for n in range(6)
    )
    open_vault.write("Outage.md", f"## Symptoms\n{error}\n{story}## Fix\nSet lock_timeout first.")
    open_vault.sync()
    context = injected(open_vault, prompt=f"what is this? {error}")
    assert "[…]\n### Fix\nSet lock_timeout first." in context
    assert "Hour 4" not in context


def test_a_file_that_claude_wrote_is_indexed_at_once(notes):
    file = notes.write("New.md", "Quokkas smile.")
    assert notes.find("quokka") == []
    injected(notes, "PostToolUse", tool_name="Write", tool_input={"file_path": str(file)})
    assert notes.find("quokka") == ["New.md"]


def test_the_brief_is_for_the_project_of_a_worktree(open_vault, tmp_path):
    repository, worktree = tmp_path / "acme-api", tmp_path / "fix-login"
    git = ["git", "-C", repository, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    repository.mkdir()
    for words in (["init"], ["commit", "--allow-empty", "-m", "x"], ["worktree", "add", worktree]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    headers = {
        "Prefers tabs": "metadata: {type: feedback}",
        "Chose Postgres": "type: decision\nproject: Acme API",
        "Fixed the cache": "project: acme_api",
        "Chose MySQL": "type: decision\nproject: Acme API\nsuperseded_by: x",
        "Chose Oracle": "type: decision\nproject: other",
        "Wants Cobol": "type: feedback\nproject: other",
    }
    for number, (text, header) in enumerate(headers.items()):
        open_vault.write(f"{number}.md", f"---\n{header}\n---\n{text}")
    open_vault.sync()
    for source in ("startup", "compact"):
        brief = injected(open_vault, "SessionStart", source=source, cwd=str(worktree))
        preferences, decisions = brief.split("## ")[1:]
        assert "Prefers tabs" in preferences
        assert decisions.startswith("Decided in Acme API")
        assert "Chose Postgres" in decisions
        assert not any(word in brief for word in ("MySQL", "Oracle", "Cobol"))


def test_a_short_memory_is_given_without_its_bookkeeping(open_vault):
    open_vault.call("remember", text="We now deploy on Fridays", type="decision")
    context = injected(open_vault, prompt="on which day do we deploy?")
    assert "\nWe now deploy on Fridays" in context
    assert "description:" not in context


def test_an_amended_decision_comes_after_its_amendment(open_vault):
    record = "Date: {}\n\n## Status\n\nAccepted\n\n{}\n\n## Context\n\n{}\n\n## Decision\n\n{}\n"
    amended = "Amended by [Layout](0002-layout.md)"
    tiles = "Map tiles are cached on disk, in one folder."
    open_vault.write("adr/0001-tiles.md", record.format("2017-07-04", amended, "Slow.", tiles))
    later = record.format("2017-07-14", "", "Listing takes long.", "Use a folder for each zoom.")
    open_vault.write("adr/0002-layout.md", later)
    open_vault.sync()
    context = injected(open_vault, prompt="where are the map tiles cached?")
    assert context.index("for each zoom") < context.index("in one folder")
    assert "A later note may have changed this (adr/0002-layout.md:" in context


def test_long_steps_come_to_their_end_and_a_cut_is_marked(open_vault):
    steps = [
        f"{n}. Wait until the light of bay {n} has stopped blinking, and note it."
        for n in range(20)
    ]
    other = "\n\n".join(f"## Part {n}\n\n{'Bread needs time and warmth. ' * 12}" for n in range(4))
    opening = "# Restoring the database\n\nTo restore the Postgres database from tape:\n\n"
    open_vault.write("Restore.md", f"{opening}{chr(10).join(steps)}\n\n{other}")
    open_vault.sync()
    context = injected(open_vault, prompt="how do I restore the postgres database from tape?")
    assert "bay 0 " in context and "bay 19 " in context and "Part 3" not in context
    assert context.endswith(f"[…]\n{CLOSE}")
