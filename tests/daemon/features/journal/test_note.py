"""What a conversation's note says, and what it never does."""

import json
import os
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.features.journal.prose import code, escape_markup, opening_of
from daemon.features.journal.report import split_report
from daemon.features.notes.editor import parse_new

REPLY = """Proration now goes by **day**. The old rounding is gone.

```
Unwanted output
```

## Still to do
- Handle leap years
- Backfill March

Want me to open a pull request?"""


def test_it_says_what_was_asked_done_and_left_open(talk, imported, journal):
    one = talk().user("Can you fix proration for mid-month upgrades?")
    one.tool("TaskCreate", "Task #1 created", subject="Round half cents")
    one.tool("TaskCreate", "Task #2 created", subject="Update the invoice")
    one.tool("TaskUpdate", taskId="1", status="completed")
    one.bash("grep -r prorate .", fails=True).bash("pytest", "Unwanted output", fails=True)
    one.bash("cd src && uv run pytest -q 2>&1").bash("make e2e", fails=True)
    one.bash("docker compose up -d db").edit("src/prorate.py").edit("/tmp/scratch.py")
    one.bash("make e2e").bash("make lint", fails=True)
    one.tool("Write", "Denied", True, file_path="never.py")
    one.line("attachment", attachment={"type": "queued_command", "prompt": "Keep cents exact"})
    one.bash("git commit -am 'Prorate by day'", "[main a106fb0] Prorate by day\n 2 files")
    one.claude(REPLY).user("thanks").claude("You're welcome!")
    imported()

    [(path, text)] = journal().items()
    assert (
        path == "Memories/billing/Conversations/2026-03-02 Fix proration for mid-month upgrades.md"
    )
    assert "project: billing\ndate: 2026-03-02\nended: 2026-03-02T12:00:" in text
    assert text.split("---\n")[2] == (
        "\n## Asked\n\n- Can you fix proration for mid-month upgrades?\n- Keep cents exact\n\n"
        "## How it ended\n\nProration now goes by day. The old rounding is gone.\n\n"
        "## Open\n\n- Update the invoice\n- Handle leap years\n- Backfill March\n"
        "- Want me to open a pull request?\n- `make lint` failed when it was last run.\n\n"
        "## Files changed\n\n- `src/prorate.py`\n\n"
        "## Commits\n\n- `a106fb0` Prorate by day\n\n"
        "## Failed, then worked\n\n"
        "- `make e2e` failed, and worked after `docker compose up -d db` and changes to "
        "`src/prorate.py`.\n- `pytest` failed, and `uv run pytest -q` worked.\n"
    )


def test_it_is_masked_and_holds_nothing_that_was_injected(talk, imported, journal):
    secret = "ghp_" + "Unwanted0123456789abcdefghijklmnopqrst"[:36]
    one = talk().user(f"Deploy with {secret} <ide_selection>Unwanted</ide_selection> today")
    one.line("attachment", attachment={"type": "hook_additional_context", "content": ["Unwanted"]})
    one.user("<task-notification>Unwanted</task-notification>").user("<bash-stdout>Unwanted")
    one.line("user", "Unwanted", isCompactSummary=True).line("user", "Unwanted", isMeta=True)
    one.bash("deploy", "Unwanted", fails=True).bash(f"TOKEN={secret} deploy", "Unwanted")
    one.claude("Deployed with password: Unwanted9!x7 <system-reminder>Unwanted</system-reminder>")
    imported()
    assert "[masked]" in str(journal()) and "Unwanted" not in str(journal())


@given(
    st.lists(st.sampled_from([*"[]()!#<>%:`$=\\ \n-a", "[[", "]]", "private", "true", "::", "```"]))
)
def test_what_was_said_stays_text(pieces):
    said = "".join(pieces)
    note = parse_new(f"- {escape_markup(opening_of(said, 200))}\n- {code(said)}\n\nThe end.")
    assert not (note.links or note.tags or note.tasks or note.properties)
    assert note.chunks[-1].text.endswith("The end.")


@pytest.mark.parametrize(
    "reply, report, left",
    [
        ("Perfect! It builds.\n\n## Tests\n- 48 pass\n\nAnything else?", "It builds. 48 pass.", []),
        ("The TODO list remains sorted. No follow-ups.", None, []),
        ("Why? The cache was stale. Open the page to see it.", None, []),
        ("It builds. I haven't run it.", "It builds.", ["I haven't run it."]),
        ("It builds.\n## Next steps\nDeploy it.", "It builds.", ["Deploy it."]),
        ("Pronto.\n\n**Falta:**\n- avisar a equipa", "Pronto.", ["avisar a equipa"]),
    ],
)
def test_what_is_left_is_told_from_what_was_done(reply, report, left):
    assert split_report(reply) == (report or reply, left)


def test_a_long_conversation_leaves_a_short_note(talk, imported, journal):
    one = talk()
    for number in range(200):
        one.user(f"Step {number}. " + "Do more. " * 200).edit(f"f{number}.py")
        one.bash("git commit", f"[main a{number:06}] Step {number}").claude("It is done. " * 500)
    one.user("Now the last step").edit("last.py")
    imported()
    [text] = journal().values()
    assert len(text) < 3500 and "Now the last step" in text and "had not finished" in text


OPENINGS = {
    "read": lambda one, root: one.tool("Read", "Marta", file_path=f"{root}/Diary/My day.md"),
    "private": lambda one, root: one.tool("Read", "Marta", file_path=f"{root}/Therapy.md"),
    "deleted": lambda one, root: one.tool("Read", "2\tprivate: true", file_path=f"{root}/Gone.md"),
    "escaped": lambda one, root: one.bash(f"cat {root}/Diary/My\\ day.md | head"),
    "relative": lambda one, root: one.bash('cd ../../vault && cat "Therapy.md"'),
    "glob": lambda one, root: one.bash(f"cat {root}/*.md"),
    "linked": lambda one, root: one.bash("cat notes/Therapy.md"),
    "grep": lambda one, root: one.tool("Grep", f"{root}/Therapy.md:4:Marta", path=str(root)),
    "from above": lambda one, root: one.bash("grep -r a ../..", "../../vault/Therapy.md:Marta"),
    "unnamed": lambda one, root: one.bash(f"grep -rh a {root}", "Marta"),
    "server": lambda one, root: one.tool("mcp__obsidian__read", "Marta", note="Therapy"),
    "selected": lambda one, root: one.user(
        f"Is Marta right? <ide_selection>The user selected the lines 1 to 2 from "
        f"{root}/Therapy.md:\nMarta</ide_selection>"
    ),
}


def test_what_was_said_of_a_held_back_note_is_left_out(open_vault, talk, repo, imported, journal):
    open_vault.write("Diary/My day.md", "Marta")
    open_vault.write("Therapy.md", "---\nprivate: true\n---\nMarta")
    open_vault.write("Tides.md", "High at noon.")
    open_vault.set("claude.exclude", "Diary")
    open_vault.sync()
    os.symlink(open_vault.root, repo / "notes")
    for hour, (name, opening) in enumerate([*OPENINGS.items(), ("subagent", None)]):
        one = talk(name, start=f"2026-03-02T{hour:02}:00")
        one.user(f"Start {name}").tool("Read", "High", file_path=f"{open_vault.root}/Tides.md")
        one.edit("a.py").claude("Started.").user("Now look at my notes")
        if opening:
            opening(one, open_vault.root)
        else:
            helper = talk("subagent", start=one.time.isoformat())
            helper.file = one.file.with_suffix("") / "subagents/agent-1.jsonl"
            helper.file.parent.mkdir(parents=True)
            OPENINGS["read"](helper, open_vault.root).edit("by_helper.py")
        one.edit("b.py").claude("Marta is leaving.").line("ai-title", aiTitle="On Marta")
        one.user("What should I tell her?").claude("That you will miss her.")
        one.user("Rename the invoice module").edit("invoice.py").claude("Renamed, as Marta wants.")
    imported()

    notes = journal()
    assert len(notes) == len(OPENINGS) + 1 and "by_helper.py" in str(notes)
    for path, text in notes.items():
        assert not [w for w in ("Marta", " her", "Therapy", "Diary") if w in path + text], path
        assert all(kept in text for kept in ("Started.", "b.py", "Rename the invoice", "held-back"))


def test_a_list_of_files_costs_only_the_messages_that_name_one(open_vault, talk, imported, journal):
    open_vault.write("Therapy notes.md", "---\nprivate: true\n---\nMarta")
    open_vault.sync()
    one = talk(cwd=open_vault.root).user("Tidy the vault")
    one.bash("ls | head -50", "Tides.md\nTherapy notes.md").edit("Tides.md")
    one.claude("I left your therapy notes alone.")
    one.user("What about the tides?").claude("They are sorted.")
    imported()
    [text] = journal().values()
    assert "Tidy the vault" in text and "They are sorted" in text and "herapy" not in text


def test_a_note_that_is_held_back_later_leaves_the_text_and_the_name(
    open_vault, talk, imported, journal
):
    one = talk().user("Do as Marta says")
    one.tool("Read", "Use tabs", file_path=f"{open_vault.root}/People/A.md")
    one.tool("Grep", pattern="tabs").tool("Grep", pattern="spaces")
    imported()
    assert "Marta" in str(journal())
    open_vault.set("claude.exclude", "People")
    imported()
    assert len(paths := list(journal())) == 1 and "Marta" not in str(journal())
    one.edit("b.py")
    assert imported()["updated"] == 1 and list(journal()) == paths


GIVEN = {
    "prompt": "## {}:3, saved 2026-03-01\nWho goes:\n- Marta, in May",
    "brief": "## Decided\n- {}, 2026-03-01: Marta goes\n- Tides.md, 2026-03-01: Invoice at noon",
    "task": "## Tasks that are due\n- Due 2026-03-04 ({}:7): Tell Marta",
    "read": '{{"path": "{}", "text": "Who goes:\\nMarta"}}',
    "search": '[{{"path": "Tides.md", "text": "Invoice"}}, {{"path": "{}", "text": "Marta"}}]',
}


@pytest.mark.parametrize("rule", ["private", "llm.exclude"])
def test_what_was_said_of_a_held_back_note_that_notewatch_gave_is_left_out(
    open_vault, talk, imported, journal, rule
):
    path = "People (HR)/Plan v1.2.md"
    open_vault.write(path, "Marta")
    for hour, (name, shape) in enumerate(GIVEN.items()):
        one = talk(name, start=f"2026-03-02T{hour:02}:00").user(f"Start {name}")
        if name in ("read", "search"):
            one.tool(f"mcp__notewatch__{name}", [{"type": "text", "text": shape.format(path)}])
        else:
            text = f"<notewatch-context>\n{shape.format(path)}\n</notewatch-context>"
            one.line(
                "attachment", attachment={"type": "hook_additional_context", "content": [text]}
            )
        one.edit("a.py").claude("Marta is leaving.").line("ai-title", aiTitle="On Marta")
        one.user("Rename the invoice module").edit("b.py").claude("Marta agrees.")
    imported()
    assert all("Marta" in text for text in journal().values())
    if rule == "private":
        open_vault.write(path, "---\nprivate: true\n---\nMarta")
    else:
        open_vault.set(rule, "People (HR)")
    open_vault.sync()
    imported()
    assert len(notes := journal()) == len(GIVEN) and "Marta" not in str(notes)
    assert all("Rename the invoice" in text and "held-back" in text for text in notes.values())


@pytest.mark.parametrize(
    ("tool", "method", "params"),
    [
        ("entity", "graph entity", {"name": "Lead"}),
        ("neighbors", "graph neighbors", {"note": "Team"}),
        ("cypher", "graph query", {"query": "MATCH (n:Person) RETURN n.path, n.name"}),
    ],
)
def test_what_a_graph_tool_gave_of_a_restricted_note_is_left_out(
    open_vault, talk, imported, journal, tool, method, params
):
    open_vault.set("llm.exclude", "People")
    open_vault.write("People/Lead.md", "---\ntype: person\nname: Marta\n---\n")
    open_vault.write("Team.md", "[[Lead]]")
    open_vault.sync()
    result = json.dumps(open_vault.call(method, for_claude=True, **params))
    one = talk().user("Rename the invoice module").tool(f"mcp__notewatch__{tool}", result)
    one.edit("a.py").claude("Marta will review it.")
    imported()
    assert "Marta" in result and "invoice" in str(journal()) and "Marta" not in str(journal())


def test_an_entitys_description_counts_as_text_of_each_note_that_mentions_it(
    open_vault, talk, imported, journal
):
    open_vault.write("Lead.md", "---\nprivate: true\n---\nZabbix")
    open_vault.sync()
    mentions = [{"path": "Lead.md", "how": "stated"}]
    entity = {"name": "Zabbix", "note": "", "description": "Marta's tool", "mentions": mentions}
    one = talk().user("Rename the invoice module")
    one.tool("mcp__notewatch__entity", json.dumps({"entities": [entity]}))
    one.edit("a.py").claude("Marta will review it.")
    imported()
    assert "invoice" in str(journal()) and "Marta" not in str(journal())


@pytest.mark.parametrize("rule", ["private", "excluded", "llm.exclude", "claude.exclude"])
def test_a_cypher_result_with_no_path_is_left_out_if_it_may_be_held_back(
    open_vault, talk, imported, journal, rule
):
    lead = "---\ntype: person\nname: Marta\nsalary: 91234\n---\n"
    open_vault.write("People/Lead.md", lead)
    open_vault.write("Tides.md", "---\ntype: table\nname: Noon\n---\n")
    open_vault.sync()
    queries = {
        "MATCH (n:Person) RETURN n.name": "Marta",
        "MATCH (n:Person) RETURN toUpper(n.name)": "Marta",
        "MATCH (n:Person) RETURN n.salary": "91234",
        "MATCH (n:Person), (t:Table) RETURN t.path, collect(n.name)": "Marta",
        "MATCH (t:Table) RETURN t.name": "Noon",
    }
    for hour, (query, said) in enumerate(queries.items()):
        result = open_vault.call("graph query", for_claude=True, query=query)
        by_tool = talk(f"t{hour}", start=f"2026-03-02T{hour:02}:00").user(f"Start t{hour}")
        by_tool.tool("mcp__notewatch__cypher", json.dumps(result))
        by_shell = talk(f"s{hour}", start=f"2026-03-03T{hour:02}:00").user(f"Start s{hour}")
        row = "  ".join(map(str, result["rows"][0]))
        by_shell.bash(f"notewatch graph query '{query}'", f"{row}\n1 row (embedded)")
        for one in (by_tool, by_shell):
            one.edit("a.py").claude(f"The answer: {said}.")
    imported()
    assert all("The answer" in text for text in journal().values())
    if rule == "private":
        open_vault.write("People/Lead.md", lead.replace("type", "private: true\ntype"))
    elif rule == "excluded":
        open_vault.write(".notewatchignore", "People/")
    else:
        open_vault.set(rule, "People")
    open_vault.sync()
    imported()
    notes = journal().values()
    assert len(notes) == 10 and not any("Marta" in text or "91234" in text for text in notes)
    assert sum("The answer: Noon" in text for text in notes) == 2


@pytest.mark.parametrize("rule", ["private", "llm.exclude"])
def test_what_claude_read_with_a_notewatch_command_is_left_out(vault, talk, journal, rule):
    vault.write("People/Team lead.md", "Marta decides.\n\n- [ ] Ask Marta")
    vault.write("Tides.md", "High at noon.")
    vault.start().sync()
    commands = ["search decides", "search decides --json", "list", "tasks"]
    commands.append("read 'People/Team lead'" if rule == "private" else "read 'team lead'")
    for hour, command in enumerate([*commands, "search noon --mode keyword"]):
        output = vault.run(*shlex.split(command)).stdout
        one = talk(str(hour), start=f"2026-03-02T{hour:02}:00").user(f"Start {hour}")
        one.bash(f"notewatch {command}", output).edit("a.py")
        one.claude("Marta decides." if command in commands else "At noon.")
    if rule == "private":
        vault.write("People/Team lead.md", "---\nprivate: true\n---\n")
    else:
        vault.set(rule, "People")
    vault.sync()
    assert vault.call("import claude")["conversations"] == len(commands) + 1
    assert "At noon." in str(journal()) and "Marta" not in str(journal())


@pytest.mark.parametrize("tools, expected", [(0, 0), (1, 0), (3, 1)])
def test_a_passing_question_leaves_no_note(talk, imported, tools, expected):
    one = talk().user("Where is the tax rate set?")
    for _ in range(tools):
        one.tool("Grep", pattern="tax")
    one.claude("In rates.py.")
    assert imported()["conversations"] == expected
