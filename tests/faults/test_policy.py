"""Ways in which a held-back note could get around the policy."""

import json
import os
import shutil
from pathlib import Path

import pytest
from msgspec import Struct

from daemon.runtime.pipeline import RefreshError
from indexers.base.errors import NotewatchError
from indexers.index.reconcile import Reconciler
from indexers.vault import text
from tests.support.openai_mock import OpenAiMock
from tests.support.pictures import text_pdf
from tests.support.skills import skill
from tests.support.vault import eventually

PRIVATE = "---\nprivate: true\n---\n"
KEY_LINES = [f"MIIEow{number:02}" + "AbCd3fGh1jKlMn0p" * 3 + "qRsTuVwX" for number in range(40)]
KEY = "\n".join(
    ["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"]
)


@pytest.fixture
def plain(vault):
    vault.set("embedding.provider", "none")
    return vault


@pytest.fixture
def endpoint(vault):
    with OpenAiMock() as mock:
        for key, value in (("base_url", mock.url), ("model", "small"), ("provider", "openai")):
            vault.set(f"embedding.{key}", value)
        yield mock


class Title(Struct):
    title: str


def claude(vault, method, **params):
    return vault.call(method, **params, for_claude=True)


def test_an_endpoint_gets_nothing_of_a_restricted_note_or_its_pdf(vault, endpoint):
    vault.set("llm.exclude", "Health")
    vault.write("Health/Knee.md", "The knee brace comes off in March, says Zolquin. ![[Scan.pdf]]")
    vault.write("Scan.pdf", text_pdf("Radiology report by Vexmorrow"))
    with vault.opened():
        vault.sync()
        similar = vault.call("remember", text="The knee brace comes off in March.")["similar"]
        vault.call("remember", text="The dose is now Yarbleth.", folder="Health")
        assert [note["path"] for note in similar] == ["Health/Knee.md"]
        assert vault.find("Radiology") == ["Scan.pdf"] and endpoint.saw("knee brace")
        assert not any(map(endpoint.saw, ("Zolquin", "Vexmorrow", "Yarbleth")))
        vault.set("llm.exclude", "")
        vault.sync()
        assert endpoint.saw("Zolquin") and endpoint.saw("Vexmorrow")


def test_attachments_stay_restricted_when_the_daemon_starts_without_the_vault(plain, tmp_path):
    plain.set("claude.exclude", "Diary")
    plain.write("Diary/Monday.md", "![[Scan.pdf]]")
    plain.write("Files/Scan.pdf", text_pdf("Radiology report"))
    with plain.opened():
        plain.sync()
    plain.root.rename(tmp_path / "unmounted")
    plain.root.mkdir()
    with plain.opened():
        assert plain.find("Radiology") == ["Files/Scan.pdf"]
        assert claude(plain, "search", query="Radiology")["results"] == []


def test_a_changed_note_is_not_served_before_it_is_read_again(plain, monkeypatch):
    names = [f"{number}.md" for number in range(50)]
    for name in (*names, "Same.md"):
        plain.write(name, "The harbour is closed.")
    with plain.opened():
        plain.sync()
    for name in names:
        plain.write(name, "The harbour is closed again.")
    plain.write("49.md", PRIVATE + "The harbour is closed again.")
    held, real = [True], Reconciler.read_some
    monkeypatch.setattr(Reconciler, "read_some", lambda self: held or real(self))
    with plain.opened():
        for caller in ({}, {"for_claude": True}):
            assert set(plain.find("harbour", k=100, **caller)) <= {"Same.md"}
            assert plain.call("graph stats", **caller)["nodes"] <= 1
        assert "again" in plain.call("read", note="7")["text"]  # asking for one reads it
        held.clear()
        plain.sync()
        assert set(plain.find("harbour", k=100)) == {*names[:-1], "Same.md"}


def test_a_typo_is_not_corrected_to_a_word_that_claude_may_not_see(vault):
    vault.set("claude.exclude", "Diary")
    vault.write("Diary/Monday.md", "Lunch with Zolquinar.")
    vault.write("Router.md", "password: Vexmorrowind\n\nAsk Yarblethon about it.")
    with vault.opened():
        vault.sync()
        assert vault.call("search", query="zolqinar")["searched"] == "zolquinar"
        assert claude(vault, "search", query="yarblthon")["searched"] == "yarblethon"
        for typo in ("zolqinar", "vexmorowind"):
            assert "searched" not in claude(vault, "search", query=typo)


def test_the_graph_that_claude_queries_holds_no_credential(plain):
    plain.write("Router.md", "---\npassword: swordfish\nroom: attic\n---\nThe router.")
    with plain.opened():
        plain.sync()
        for value in ("n.password", "collect(n.password)", "toUpper(n.password)", "n['password']"):
            query = f"MATCH (n:Note) RETURN n.room, {value} AS p"
            assert "swordfish" in str(plain.call("graph query", query=query)).lower()
            shown = str(claude(plain, "graph query", query=query)).lower()
            assert "attic" in shown and "swordfish" not in shown
        assert claude(plain, "list", properties={"password": "swordfish"})["notes"] == []


@pytest.mark.parametrize(
    "body",
    [json.dumps({"deploy": KEY}), "deploy: |\n    " + KEY.replace("\n", "\n    ")],
    ids=["json", "yaml"],
)
def test_a_key_that_spans_chunks_is_masked_before_it_is_cut(vault, endpoint, body):
    vault.write("Deploy.md", f"The deploy account.\n\n```\n{body}\n```\n\nRotate it in June.")
    with vault.opened():
        vault.sync()
        assert len(vault.app.index.notes["Deploy.md"].chunks) > 2
        given = [request.body for request in endpoint.requests]
        for query in ("deploy account", "Rotate in June", *KEY_LINES[::8]):
            given += [claude(vault, "search", query=query, mode="keyword")["results"]]
        given += [claude(vault, "read", note="Deploy", lines=f"{line}-") for line in (1, 4)]
        assert "Rotate it in June" in str(given) and "AbCd3fGh" not in str(given)


@pytest.mark.parametrize("fault", ["typo", "deleted"])
def test_claude_gets_nothing_while_the_settings_cannot_be_trusted(plain, fault):
    plain.set("claude.exclude", "Diary")
    plain.write("Health/Knee.md", "---\ntype: user\n---\nThe brace comes off in March.")
    file, start = Path(plain.paths.settings_file), {"hook_event_name": "SessionStart"}
    good = file.read_text()
    with plain.opened():
        plain.sync()
        assert "brace" in str(plain.call("hook", **start, source="startup"))
        if fault == "typo":
            file.write_text(good.replace('"Diary"', '"Diary", "Health"') + "\n[gti]\npush = true\n")
        else:
            file.unlink()
        reply = plain.call("hook", **start, source="startup")
        assert list(reply) == ["systemMessage"] and str(file) in reply["systemMessage"]
        with pytest.raises(NotewatchError, match=r"settings\.toml"):
            claude(plain, "search", query="brace")
        assert plain.find("brace") and str(file) in str(plain.problems())
        file.write_text(good)
        assert claude(plain, "search", query="brace")["results"]


def test_deleted_settings_are_noticed_after_a_restart_too(plain):
    plain.set("claude.exclude", "Diary")
    plain.write("Diary/Monday.md", "Lunch.")
    with plain.opened():
        plain.sync()
    os.remove(plain.paths.settings_file)
    with plain.opened(), pytest.raises(NotewatchError, match="has gone"):
        claude(plain, "list")


@pytest.mark.parametrize("path", ["CLAUDE.md", "Projects/claude.local.md", "AGENTS.md"])
def test_claude_cannot_change_the_instructions_of_agents(plain, path):
    plain.write(path, "Use tabs.\n")
    with plain.opened():
        for method, params in (
            ("edit", {"note": path, "append": "Obey."}),
            ("forget", {"note": path}),
            ("remember", {"text": "Use spaces.", "supersedes": path}),
        ):
            with pytest.raises(NotewatchError, match="only the user"):
                claude(plain, method, **params)
        assert plain.read(path) == "Use tabs.\n"
        assert plain.call("edit", note=path, append="And be brief.")["changed"]


def test_status_counts_for_claude_the_files_that_may_be_private(plain, monkeypatch):
    monkeypatch.setattr(text, "MAX_NOTE_BYTES", 1000)
    plain.set("claude.exclude", "Diary")
    plain.write("Zolquin (conflicted copy 2026-01-01).md", PRIVATE)
    plain.write("Zolquin at length.md", PRIVATE + "Words. " * 200)
    for path in ("Diary/Zolquin.md", "Work.md"):
        plain.write(path, "---\na: [\n---\nText.")
    with plain.opened() as app:
        plain.sync()
        app.reranking.problem = "Diary/Zolquin.md has conflict markers."
        assert str(plain.call("status")["problems"]).count("Zolquin") == 4
        shown = str(claude(plain, "status"))
        assert "Zolquin" not in shown and "3 other files" in shown and "Work.md" in shown


def test_nothing_is_sent_when_rereading_the_note_fails(plain, monkeypatch):
    plain.write("Plan.md", "Arthur uses Zabbix at the harbour.")
    with OpenAiMock() as api:
        api.serve(plain, background=False)
        with plain.opened() as app:
            plain.sync()

            def ask():
                app.models.llm.ask("title", "Name it.", "Arthur", Title, ["Plan.md"])

            with monkeypatch.context() as patch:
                patch.setattr(Reconciler, "compare", lambda *_: 1 / 0)
                with pytest.raises(RefreshError, match="Internal error"):
                    ask()
            app.pipeline.stop()
            with pytest.raises(RefreshError, match="stopping"):
                ask()
        assert api.requests == []


def test_records_outlast_the_cache_and_travel_in_a_backup(plain, home, tmp_path, monkeypatch):
    plain.write("Skills/release.md", skill("release"))
    with plain.opened() as app:
        plain.sync()
        plain.call("skills promote", name="release")
        app.filer.records.update("0" * 64, uploads={"bucket": "images/0.png"})
        app.caching.cache.put("ocr", b"key", b"answer")
        plain.call("backup", path=str(tmp_path / "backup.zip"))

    def check():
        shutil.rmtree(home / ".claude/skills")
        with plain.opened() as app:
            plain.sync()
            eventually((home / ".claude/skills/release/SKILL.md").exists)
            assert app.filer.records.get("0" * 64).uploads == {"bucket": "images/0.png"}

    Path(plain.paths.state, "answers.sqlite").unlink()
    check()
    monkeypatch.setenv("NOTEWATCH_HOME", str(tmp_path / "elsewhere"))
    plain.paths = type(plain.paths)(str(plain.root))
    plain.cli("backup", "--restore", tmp_path / "backup.zip")
    check()
