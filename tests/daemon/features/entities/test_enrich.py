import os
import random
from pathlib import Path

import pytest

from daemon.features.llm.health import stored_health
from daemon.runtime.state import read_records
from daemon.settings.file import load_settings
from indexers.base.errors import NotewatchError
from tests.support.openai_mock import CutOff, Refusal
from tests.support.openai_reader import entity, extractions, read, relation


def long_note(changed=None):
    filler = "and then some more words follow here so that the paragraph is long enough " * 6
    return "\n\n".join(
        f"Paragraph{n} {'was edited' if n == changed else 'stands'}. {filler}" for n in range(30)
    )


def test_a_sentence_becomes_a_problem_its_solution_and_its_maker(api, open_vault):
    fault, fix = "Zabbix does not monitor CPU", "Arthur's new template fixed it"
    open_vault.write("Log.md", f"{fault}; {fix}.")
    open_vault.write("People/Arthur.md", "")
    entities = [
        (fault, "Problem", fault),
        ("new template", "Solution", fix),
        ("Arthur", "Person", fix),
    ]
    relations = [
        ("new template", "SOLVES", fault, fix),
        ("new template", "CREATED_BY", "Arthur", fix),
    ]
    api.script = [
        {"entities": [entity(*e) for e in entities], "relations": [relation(*r) for r in relations]}
    ]
    assert open_vault.call("enrich")["entities"] == 3
    edges = {(e.type, e.note, e.quote) for e in open_vault.app.index.graph.edges()}
    assert {("SOLVES", "Log.md", fix), ("CREATED_BY", "Log.md", fix)} <= edges
    shown = str(open_vault.call("graph entity", name="new template"))
    assert all(part in shown for part in ("SOLVES", "CREATED_BY", fix, "Log.md"))
    [arthur] = open_vault.call("entities list", type="person")["entities"]
    assert arthur["note"] == "People/Arthur.md"


def test_a_restart_a_rename_a_touch_and_a_reindex_make_no_call(api, vault, names):
    for number in range(40):
        vault.write(f"Old/Note {number}.md", f"Tool{number} uses Postgres for its data.")
    with vault.opened():
        assert vault.call("enrich")["notes"] == 40
        before, calls = names(), len(api.requests)
    assert len(extractions(api)) == 1 and len(before) == 41
    (vault.root / "Old").rename(vault.root / "New")
    with vault.opened():
        vault.sync()
        assert names() == before
        (vault.root / "New/Note 1.md").rename(vault.root / "Renamed.md")
        (vault.root / "New/Note 2.md").touch()
        vault.call("reindex")
    with vault.opened():
        assert vault.call("enrich")["calls"] == 0
        assert names() == before
    assert len(api.requests) == calls


def test_editing_a_paragraph_sends_only_that_part(api, open_vault):
    open_vault.write("Long.md", long_note())
    open_vault.call("enrich")
    api.requests.clear()
    open_vault.write("Long.md", long_note(changed=17))
    open_vault.call("enrich")
    [request] = api.requests
    assert "Paragraph17 was edited" in request.text and request.text.count("Paragraph") <= 2


def test_facts_go_with_their_text_before_any_new_call(api, open_vault, names):
    open_vault.write("A.md", "# One\nArthur uses Zabbix daily.\n# Two\nAda uses Grafana daily.")
    open_vault.call("enrich")
    open_vault.write("A.md", "# One\nArthur uses Zabbix daily.\n# Two\nNobody uses anything now.")
    open_vault.sync()
    assert "Zabbix" in names() and not {"Ada", "Grafana"} & set(names())
    (open_vault.root / "A.md").rename(open_vault.root / ".A.md")
    open_vault.sync()
    assert names() == [] and len(api.requests) == 1


def test_text_that_notes_share_is_sent_once(api, open_vault):
    for number in range(30):
        open_vault.write(f"{number}.md", "Arthur uses Zabbix daily.")
    assert open_vault.call("enrich")["notes"] == 30
    assert [request.text.count("Zabbix") for request in api.requests] == [1]
    assert {e["mentions"] for e in open_vault.call("entities list")["entities"]} == {30}


def test_what_is_kept_from_the_model_is_not_sent(api, open_vault):
    open_vault.set("llm.exclude", "Diary")
    label = "RSA PRIVATE KEY"
    key = "\n".join(f"KEYLINE{n}" + "Ab1/" * 14 for n in range(50))
    notes = {
        "diary/A.md": "Unsent diary entry here.",
        "B.md": "---\nprivate: yes\n---\nUnsent private thought.",
        "C.md": "---\nExtract: No\n---\nUnsent by its own wish.",
        "D.md": "---\nextract: false\nbroken: [\n---\nUnsent in spite of the header.",
        "E.md": "Public words. %%Unsent comment%% ![[B]]\n\npassword: Unsent-123\n",
        "F.md": f"```\n-----BEGIN {label}-----\n{key}\n-----END {label}-----\n```\nAfter it",
    }
    for path, text in notes.items():
        open_vault.write(path, text)
    open_vault.call("remember", text="Unsent memory of the day.", extract=False)
    open_vault.call("enrich")
    assert api.saw("Public words") and api.saw("After it")
    assert not api.saw("Unsent") and not api.saw("KEYLINE")
    with pytest.raises(NotewatchError, match="kept from the model"):
        open_vault.call("enrich", notes=["C"])


def test_a_note_that_turns_private_during_a_run_is_neither_sent_nor_kept(api, open_vault):
    api.serve(open_vault, parallel=1, batch_chars=1000)
    for age, name in enumerate(["First", "Second"]):
        file = open_vault.write(f"{name}.md", f"{name}marker is here. " + "and more words " * 55)
        os.utime(file, (1000 - age, 1000 - age))

    def answer(request):
        open_vault.write("First.md", "---\nprivate: true\n---\n")
        open_vault.sync()
        open_vault.write("Second.md", "---\nprivate: true\n---\n")  # with no event
        return read(request)

    api.answer = answer
    open_vault.call("enrich")
    assert api.saw("Firstmarker") and not api.saw("Secondmarker")
    assert not open_vault.state_holds("Firstmarker")


@pytest.mark.parametrize(
    "reply",
    [
        CutOff('{"entities": [{"name": "Bob", "type": "Person", "quo'),
        "I'm sorry, the service is unavailable.",
        {"error": "overloaded"},
    ],
)
def test_a_bad_reply_stores_nothing_and_is_given_up_on(api, vault, names, reply):
    vault.write("A.md", "Arthur uses Zabbix daily.")
    api.answer = lambda _: reply
    for _ in range(2):
        with vault.opened():
            assert [row["path"] for row in vault.call("enrich")["failed"]] == ["A.md"]
            assert names() == [] and "--retry-failed" in vault.problems()["A.md"]
    assert len(api.requests) == 3
    api.answer = read
    with vault.opened():
        assert vault.call("enrich", retry_failed=True, dry_run=True)["calls"] == 1
        assert vault.call("enrich", retry_failed=True)["failed"] == []
        assert names() == ["Arthur", "Zabbix"] and not vault.problems()


def test_a_note_that_upsets_the_model_does_not_cost_the_others_their_facts(api, open_vault):
    for number in range(12):
        open_vault.write(f"{number}.md", f"Tool{number} is good. " + "and more words " * 25)
    api.answer = lambda request: Refusal(400) if "Tool7" in request.text else read(request)
    result = open_vault.call("enrich")
    assert [row["path"] for row in result["failed"]] == ["7.md"] and result["entities"] == 11


def test_the_newest_go_first_and_a_run_resumes_after_the_cap(api, open_vault, names):
    api.serve(open_vault, daily_calls=2, batch_chars=1000, parallel=1)
    for number in range(5):
        file = open_vault.write(f"{number}.md", f"Tool{number} is good. " + "and more words " * 55)
        os.utime(file, (1000 + number, 1000 + number))
    estimate = open_vault.call("enrich", dry_run=True)
    assert (estimate["notes"], estimate["calls"], api.requests) == (5, 5, [])
    result = open_vault.call("enrich")
    assert "llm.daily_calls" in result["stopped"] and result["remaining"] == 3
    assert names() == ["Tool3", "Tool4"]
    lines = {part["name"]: part for part in open_vault.call("status")["components"]}
    assert "2 of 2 calls" in lines["llm"]["state"] and lines["entities"]["backlog"] == 3
    open_vault.set("llm.daily_calls", 100)
    assert open_vault.call("enrich", notes=["0"])["notes"] == 1
    assert open_vault.call("enrich")["notes"] == 2
    assert len(api.requests) == 5
    spent = open_vault.app.extraction.llm.budget.today()
    assert spent.input_tokens == pytest.approx(estimate["input_tokens"], rel=0.01)


@pytest.mark.parametrize(
    ("method", "params"), [("enrich", {}), ("enrich propose", {"part": "description"})]
)
def test_a_stop_while_the_vault_is_still_scanned_prevents_every_call(
    api, open_vault, monkeypatch, method, params
):
    open_vault.write("A.md", "Arthur uses Zabbix daily.")
    pipeline = open_vault.app.pipeline

    def interrupted_scan(paths, scan=pipeline.refresh_or_raise):
        if "" in paths:
            open_vault.call("enrich stop")
        scan(paths)

    monkeypatch.setattr(pipeline, "refresh_or_raise", interrupted_scan)
    open_vault.call(method, **params)
    assert not api.requests


def test_a_new_model_asks_again_while_the_old_facts_stand(api, open_vault, names):
    open_vault.write("A.md", "Arthur uses Zabbix daily.")
    open_vault.call("enrich")
    open_vault.set("llm.model", "large")
    assert names() == ["Arthur", "Zabbix"]
    open_vault.set("llm.entity_types", "person, sea bird")
    assert open_vault.call("enrich")["calls"] == 1 and names() == ["Arthur"]
    types = api.requests[-1].schema["properties"]["entities"]["items"]["properties"]["type"]
    assert types["enum"] == ["Person", "SeaBird"]
    open_vault.set("llm.provider", "none")
    assert names() == []


def test_after_any_edits_the_graph_equals_a_fresh_one_from_the_cache(api, vault):
    def graph():
        vault.sync()
        return vault.call("entities list"), sorted(vault.app.index.graph.edges())

    chance = random.Random(7)
    with vault.opened():
        for _ in range(30):
            path, roll = f"{chance.choice('ABCDE')}.md", chance.random()
            pairs = [chance.sample(["Ada", "Arthur", "Zabbix", "Redis"], 2) for _ in range(2)]
            text = "\n".join(f"# part {n}\n{a} uses {b} a lot." for n, (a, b) in enumerate(pairs))
            file = vault.write(path, f"---\nprivate: true\n---\n{text}" if roll < 0.15 else text)
            if roll > 0.85:
                file.rename(vault.root / f"{chance.choice('ABCDEF')}.md")
            vault.call(chance.choice(["sync", "enrich"]))
        vault.call("enrich")
        before = graph()
    with vault.opened():
        assert graph() == before and before[1]


def test_the_command_exits_non_zero_and_names_the_cause(api, vault):
    vault.write("A.md", "Arthur uses Zabbix daily.")
    api.script = [Refusal(401)]
    done = vault.run("enrich")
    assert done.returncode == 1 and "refuses the login: HTTP 401" in done.stderr
    done = vault.run("enrich")  # the user has logged in, and need not wait out the pause
    assert done.returncode == 0 and "Read 1 note" in done.stdout
    assert "Arthur" in vault.run("entities", "list").stdout
    with read_records(Path(vault.paths.state)) as records:
        [line, _] = stored_health(records, load_settings(vault.paths))
    assert "2 of 200 calls" in line.state
    assert vault.cli("cache", "status")["kinds"][0]["entries"] == 1


def test_with_no_provider_a_key_in_the_environment_changes_nothing(api, vault):
    vault.set("llm.provider", "none")
    vault.write("A.md", "Arthur uses Zabbix daily.")
    done = vault.run("enrich", env={"OPENAI_API_KEY": "made-up", "OPENAI_BASE_URL": api.url})
    assert done.returncode == 1 and "llm.provider" in done.stderr and not api.requests
    assert not list(Path(vault.paths.state).glob("answers*"))
