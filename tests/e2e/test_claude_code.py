"""The real `claude` program, set up by `notewatch claude install`, with only its API played."""

import json

import pytest

from tests.support.claude import Claude
from tests.support.claude_api import AnthropicMock, tool_call

TOOLS = ("--allowedTools", "mcp__notewatch")
QUESTION = "Why is the tide table published late on Mondays?"
ANSWER = "the harbour gauge is recalibrated every Sunday night"
MEMORY = (
    "The ferry timetable importer must retry three times, because the port's server drops calls."
)


@pytest.fixture
def api():
    with AnthropicMock() as api:
        yield api


@pytest.fixture
def claude(vault, home, api):
    vault.write("Tide table.md", f"The tide table is published late on Mondays, because {ANSWER}.")
    vault.write("Bread.md", "Sourdough needs a cold proof overnight and a very hot oven.")
    vault.write(
        "Diary/Monday.md", "The tide table was late on Monday, so I wept by the lighthouse."
    )
    vault.set("claude.exclude", "Diary")
    vault.start().sync()
    return Claude(home, api)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "atlas" / ".git").mkdir(parents=True)
    return tmp_path / "atlas"


def tool_reply(api):
    (result,) = api.tool_results()
    assert not result.get("is_error"), result
    return json.loads(result["content"][0]["text"])


def test_claude_gets_context_remembers_and_finds_it_in_its_next_run(claude, api, vault, project):
    assert claude.notewatch(vault, "claude", "install")["remaining"] == []

    api.replies += [tool_call("mcp__notewatch__remember", text=MEMORY, type="decision")]
    claude.ask(QUESTION, *TOOLS, cwd=project)
    first = json.dumps(api.requests[0])
    assert ANSWER in first and "Tide table.md" in first
    assert "Sourdough" not in first and "lighthouse" not in api.sent()
    loaded = [tool["name"] for tool in api.requests[0]["tools"]]
    assert "mcp__notewatch__remember" in loaded
    path = tool_reply(api)["path"]
    assert path.startswith("Memories/atlas/") and MEMORY in vault.read(path)
    events = [(e["event"], e["project"], e["notes"]) for e in vault.call("activity")["events"]]
    assert events == [("remember", "atlas", [path]), ("prompt", "atlas", ["Tide table.md"])]
    assert "notewatch gave Claude" not in api.sent()

    api.requests.clear()
    api.replies += [tool_call("mcp__notewatch__search", query="how often to try the import again")]
    claude.ask("How many times should the ferry timetable importer retry?", *TOOLS, cwd=project)
    assert "must retry three times" in json.dumps(api.requests[0])  # unasked, by the hooks
    assert tool_reply(api)["results"][0]["path"] == path

    api.requests.clear()
    claude.notewatch(vault, "claude", "uninstall")
    claude.ask(QUESTION, cwd=project)
    assert ANSWER not in api.sent() and "mcp__notewatch" not in api.sent()


def test_each_kind_of_context_reaches_the_model_when_it_is_due(claude, api, vault, project):
    rule, caution = "Tide heights are stored in millimetres", "Keep the pause between two polls"
    failure = "GaugeError: the harbour gauge refused the handshake on port"
    fix = "Power-cycle the modem in the boathouse"
    vault.call("remember", text=rule, project="atlas")
    vault.call("remember", text=caution, project="atlas", paths=["src/**/*.py"])
    vault.write("Handshake.md", f"---\nproject: atlas\n---\n`{failure} 7001`\n\n## Fix\n{fix}.")
    vault.sync()
    (project / "src").mkdir()
    (project / "src/poll.py").write_text("PAUSE = 3\n")
    (project / "check.sh").write_text(f"echo '{failure} 7413'; exit 1")
    claude.notewatch(vault, "claude", "install")
    subagent = {"description": "Count", "prompt": "Count the files.", "run_in_background": False}
    api.replies += [
        tool_call("Read", file_path=str(project / "src/poll.py")),
        tool_call("Bash", command="sh check.sh"),
        tool_call("Agent", subagent_type="general-purpose", **subagent),
    ]
    claude.ask(QUESTION, "--allowedTools", "Read,Bash,Agent", cwd=project)
    sent = [json.dumps(request) for request in api.requests]

    def first_with(text):
        return next(number for number, request in enumerate(sent) if text in request)

    assert [first_with(text) for text in (rule, ANSWER, caution, fix)] == [0, 0, 1, 2]
    assert "Count the files." in sent[3] and "check.sh" not in sent[3]  # the subagent's own
    assert rule in sent[3] and ANSWER in sent[3]


def test_a_project_that_is_turned_off_sends_nothing_of_the_vault(claude, api, vault, project):
    claude.notewatch(vault, "claude", "install", "--project", cwd=project)
    shown = claude.run("-p", "--output-format=stream-json", "--verbose", QUESTION, cwd=project)
    assert "notewatch gave Claude: Tide table" in shown.stdout
    assert ANSWER in api.sent() and "mcp__notewatch__search" in api.sent()

    api.requests.clear()
    claude.notewatch(vault, "claude", "disable", cwd=project)
    claude.ask(QUESTION, cwd=project)
    assert ANSWER not in api.sent() and "mcp__notewatch" not in api.sent()


def test_a_project_stays_off_when_claude_changes_to_an_added_folder(claude, api, vault, project):
    failure = "GaugeError: the harbour gauge refused the handshake on port"
    vault.write("Handshake.md", f"`{failure} 7001`\n\n## Fix\nPower-cycle the modem.")
    vault.sync()
    (added := project.with_name("added")).mkdir()
    (added / "check.sh").write_text(f"echo '{failure} 7413'; exit 1")
    claude.notewatch(vault, "claude", "install")

    def is_told():
        api.requests.clear()
        api.replies += [tool_call("Bash", command=c) for c in (f"cd {added}", "sh check.sh")]
        claude.ask("Run the check.", "--add-dir", added, "--allowedTools", "Bash", cwd=project)
        assert f"{failure} 7413" in api.sent()
        return "Power-cycle" in api.sent()

    assert is_told()
    claude.notewatch(vault, "claude", "disable", cwd=project)
    assert not is_told()


def test_a_folder_of_the_vault_can_be_the_auto_memory_folder(claude, api, vault, home, project):
    vault.set("claude.exclude", "")
    vault.sync()
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(
        json.dumps({"autoMemoryDirectory": str(vault.root / "Claude memory")})
    )
    claude.notewatch(vault, "claude", "install")
    note = f"---\nname: retries\ndescription: Retries\nmetadata:\n  type: project\n---\n{MEMORY}\n"
    api.replies += [
        tool_call("Write", file_path=str(vault.root / "Claude memory/retries.md"), content=note)
    ]
    claude.ask("Hello.", "--allowedTools", "Write", cwd=project)
    assert vault.find("ferry", type="project") == ["Claude memory/retries.md"]


def test_a_daemon_that_a_tool_started_outlives_the_session(claude, api, vault, project):
    vault.stop()
    claude.notewatch(vault, "claude", "install")
    api.replies += [tool_call("mcp__notewatch__search", query="sourdough")]
    claude.ask("Hello.", *TOOLS, cwd=project)
    assert tool_reply(api)["results"][0]["path"] == "Bread.md"
    assert vault.call("status")["running"]
