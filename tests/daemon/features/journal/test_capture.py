import datetime
import json

import pytest

from daemon.api.hook_payload import HookPayload
from daemon.setup.backup import restore_backup
from tests.support.openai_mock import OpenAiMock, Refusal
from tests.support.vault import eventually

DECIDED = "We will keep tiles in SQLite, because it needs no server."


def todays_note():
    return f"Memories/atlas/{datetime.date.today()} atlas conversations.md"


def said(who, content, **more):
    return {"type": who, "timestamp": "1", "message": {"role": who, "content": content}, **more}


def item(text=DECIDED, quote="keep tiles in SQLite", kind="decision"):
    return {"quote": quote, "kind": kind, "text": text}


@pytest.fixture
def api(vault):
    with OpenAiMock(lambda _: {"items": [item()]}) as mock:
        mock.serve(vault)
        yield mock


@pytest.fixture
def end(api, vault, tmp_path, no_waiting):
    """Add to a transcript, and end its conversation."""
    vault.set("llm.capture", True)
    (tmp_path / "atlas" / ".git").mkdir(parents=True)

    def finish(*entries, session="one", event="SessionEnd"):
        with open(transcript := tmp_path / f"{session}.jsonl", "a") as file:
            file.writelines(f"{e if isinstance(e, str) else json.dumps(e)}\n" for e in entries)
        fields = {"cwd": str(tmp_path / "atlas"), "transcript_path": str(transcript)}
        if not vault.app:
            return vault.hook(event, session, **fields)
        vault.app.journal.on_hook(HookPayload(event, session, **fields))
        return vault.app.journal.run_now() and vault.app.capture.run_now()

    finish.project = tmp_path / "atlas"
    return finish


def test_only_what_was_said_is_sent(api, open_vault, end):
    end(
        said("user", "Which store? <notewatch-context>Unsent\nmemory</notewatch-context>"),
        said(
            "user", "<system-reminder>Unsent</system-reminder><command-name>Unsent</command-name>"
        ),
        said("user", [{"type": "tool_result", "content": [{"type": "text", "text": "Unsent"}]}]),
        said("user", "Unsent summary", isCompactSummary=True),
        said("user", "<ide_selection>Unsent code</ide_selection><ide_opened_file>Unsent"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And its size?"}},
        said("user", "Unsent aside", isMeta=True),
        said("user", "token=Unsent-12345"),
        {"type": "attachment", "attachment": {"content": ["Unsent"]}},
        '{"type": "user", "mess',
        said(
            "assistant",
            [{"type": "thinking", "thinking": "Unsent"}, {"type": "text", "text": DECIDED}],
        ),
    )
    assert api.saw("Which store?") and api.saw("User: And its size?") and not api.saw("Unsent")
    note = open_vault.app.index.notes[todays_note()]
    assert (note.project, note.dated) == ("atlas", str(datetime.date.today()))
    assert open_vault.read(todays_note()).endswith(f"- **Decision:** {DECIDED}\n")


def test_nothing_is_sent_or_written_twice(api, open_vault, end):
    first = said("assistant", DECIDED)
    end(first, event="PreCompact")
    end()
    end(first, session="fork")
    assert len(api.requests) == 1
    reversal = "We will not keep tiles in SQLite, because it needs no server."
    api.answer = lambda _: {"items": [item(DECIDED.replace("tiles", "the tiles")), item(reversal)]}
    end(said("user", f"{DECIDED} No, wait: we will not."))
    assert api.requests[1].text.count("Assistant:") == 0
    assert [line for line in open_vault.read(todays_note()).split("\n") if "SQLite" in line] == [
        f"- **Decision:** {DECIDED}",
        f"- **Decision:** {reversal}",
    ]


def test_an_old_conversations_lessons_have_its_date(api, open_vault, end):
    end(said("assistant", DECIDED, timestamp="2026-03-02T12:00:00"))
    assert open_vault.find("tiles") == ["Memories/atlas/2026-03-02 atlas conversations.md"]
    brief = open_vault.call("hook", hook_event_name="SessionStart", cwd=str(end.project))
    assert DECIDED in brief["hookSpecificOutput"]["additionalContext"]


def test_what_was_said_of_a_held_back_note_is_not_sent(api, open_vault, end):
    open_vault.set("llm.exclude", "Diary")
    diary = {"type": "file", "filename": str(open_vault.root / "Diary/Monday.md")}
    end(
        said("assistant", DECIDED),
        said("user", "Is Unsent right in @Monday.md?"),
        {"type": "attachment", "attachment": diary},
        said("assistant", "Unsent is right."),
    )
    assert api.saw(DECIDED) and not api.saw("Unsent")


def test_work_on_a_disabled_project_from_another_folder_is_not_sent(
    api, open_vault, end, talk, repo, tmp_path
):
    open_vault.set("claude.disabled", f'["{repo}"]')
    one = talk(cwd=tmp_path).user("Which store?").edit(repo / "tiles.py").claude(DECIDED)
    assert end(*one.file.read_text().splitlines())
    assert not api.requests and not (open_vault.root / "Memories").exists()


def test_an_import_has_lessons_drawn_unless_told_not_to(api, open_vault, end, talk, imported):
    talk("one").user("Which store?").edit("tiles.py").claude(DECIDED)
    assert imported(lessons=False)["for_lessons"] == 0
    talk("two").user("Which store was it?").edit("tiles.py").claude(DECIDED)
    assert imported(dry_run=True)["for_lessons"] == 1
    assert open_vault.app.capture.run_now() and not api.requests
    imported()
    assert open_vault.app.capture.run_now() and len(api.requests) == 1
    assert DECIDED in open_vault.read("Memories/billing/2026-03-02 billing conversations.md")


def test_what_the_conversation_does_not_bear_out_is_dropped(api, open_vault, end):
    items = [item(quote="never said"), item("We keep tiles in Oracle."), item("Buy a new boat.")]
    api.answer = lambda _: {"items": items}
    end(said("assistant", DECIDED))
    assert api.requests and not (open_vault.root / "Memories").exists()


def test_text_stays_text_in_the_note(api, open_vault, end):
    text = "Tiles use `std::map` and [private:: true] ![a](b.png) <img src=c> %% for now."
    api.answer = lambda _: {"items": [item(text, "Tiles use")]}
    end(said("assistant", text))
    note = open_vault.app.index.notes[todays_note()]
    assert not any(link.embed for link in note.links)
    assert "<img" not in open_vault.read(todays_note())
    assert "std::map" in note.chunks[0].text and "for now" in note.chunks[0].text


def test_an_answer_that_cannot_be_written_yet_is_not_paid_for_again(api, open_vault, end):
    blocker = open_vault.write("Memories", "a file where the folder should be")
    assert not end(said("assistant", DECIDED)) and not end()
    blocker.unlink()
    assert end() and DECIDED in open_vault.read(todays_note()) and len(api.requests) == 1


def test_it_is_off_until_asked_for(api, open_vault, end):
    open_vault.set("llm.capture", False)
    end(said("assistant", DECIDED))
    assert not api.requests


def test_a_model_that_keeps_failing_is_given_up_on(api, open_vault, end):
    api.answer = lambda _: "nonsense"
    end(said("assistant", DECIDED))
    assert len(api.requests) == 3 and "Gave up" in open_vault.problems()[""]


def test_a_conversation_waits_through_a_refusal_and_a_restart(api, vault, end):
    vault.set("llm.background", False)
    api.script = [Refusal(401)]
    vault.start()
    assert end(said("assistant", DECIDED)) == {}
    eventually(lambda: "401" in str(vault.problems()))
    vault.kill()
    vault.set("llm.model", "large")
    vault.start()
    eventually(lambda: vault.find("tiles") == [todays_note()])


def test_a_restore_brings_back_no_deleted_lesson_and_pays_for_none_again(api, vault, end, home):
    with vault.opened():
        vault.call("backup", path=str(home / "old.zip"))
        end(said("assistant", DECIDED))
    (vault.root / todays_note()).unlink()

    restore_backup(vault.paths, home / "old.zip")

    with vault.opened():
        vault.sync()
        end()
        assert vault.app.models.llm.budget.today().calls == len(api.requests) == 1
    assert not list(vault.root.glob("Memories/**/*.md"))
