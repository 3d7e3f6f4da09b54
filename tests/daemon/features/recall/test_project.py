"""Recall while Claude works in a repository, on the notes of a fictional world."""

import json

import pytest

from daemon.features.recall.cues import prompt_cue
from daemon.features.recall.turns import Turns, earlier_turns
from tests.daemon.features.recall.test_hooks import injected
from tests.support.vault import Vault
from tests.tuning.world import FOLDER, World


@pytest.fixture
def hook(open_vault, tmp_path):
    world = World.read(FOLDER / "platform")
    world.write_vault(open_vault.root)
    world.write_repos(tmp_path / "code")
    open_vault.sync()

    def hook(event="UserPromptSubmit", session="one", repo="infra-live", **fields):
        return injected(open_vault, event, session, cwd=str(tmp_path / "code" / repo), **fields)

    return hook


def write_transcript(file, *turns):
    lines = (json.dumps({"type": role, "message": {"content": text}}) for role, text in turns)
    file.write_text("\n".join(lines))
    return str(file)


def test_prompts_get_the_current_answer_of_this_project(hook, open_vault, tmp_path):
    unmarked = hook(prompt="when is the change freeze for prod?")
    assert "prod closes Thursday 15:00 UTC" in unmarked
    assert "This is later than “Change freeze” of 20" in unmarked

    superseded = hook(prompt="how do I seal an API token for a pod with kubeseal?")
    assert "reach pods through an ExternalSecret" in superseded
    assert "committed beside the manifest" not in superseded

    rejected = hook(prompt="shall we install istio for encryption between pods?")
    assert "This proposal was rejected." in rejected and "Cilium's WireGuard" in rejected

    ask = "how many days of late heartbeats does the incremental sessions model merge?"
    assert "DR-004" in hook(prompt=ask, repo="viewing-analytics", session="two")
    assert "DR-004" not in hook(prompt=ask)

    open_vault.write("Personal/Boiler.md", "The boiler's pilot light is relit with the red button.")
    open_vault.sync()
    ask = "how is the boiler's pilot light relit?"
    assert "red button" in injected(open_vault, prompt=ask, session="outside")
    assert hook(prompt=ask) == ""

    proposal = "Nothing fits. I'd declare a new aws_s3_bucket with tags in the storage root."
    turns = ("user", "where should the exports go"), ("assistant", proposal)
    after = {"transcript_path": write_transcript(tmp_path / "t.jsonl", *turns), "session": "three"}
    assert hook(prompt="thanks", **after) == ""
    assert "Buckets are made with" in hook(prompt="yes, do it", **after)


def test_files_failures_and_the_brief(hook, open_vault, tmp_path):
    def read(path, session="one"):
        return hook("PostToolUse", session, tool_name="Read", tool_input={"file_path": path})

    def fail(error):
        return hook("PostToolUseFailure", tool_name="Bash", tool_input={}, error=error)

    own = {"project": "groundwork"}
    open_vault.call(
        "remember", text="Sort the keys.", paths=["dns/**/*.{tf,json}"], when="editing", **own
    )
    open_vault.call("remember", text="Leave `tools/prune.py` dry by default.", **own)
    open_vault.call("remember", text="`drain_slowly` must wait between nodes.", **own)
    open_vault.call("remember", text="Delete `tools/rotate.py`.", project="sightline")
    (tmp_path / "code/infra-live/nodes.py").write_text("def drain_slowly():\n    pass\n")
    assert "Applies when: editing.\nApplies to: dns/**/*.{tf,json}\nSort the keys" in read(
        "dns/a/b.tf"
    )
    assert "dry by default" in read("tools/prune.py")
    assert "between nodes" in read("nodes.py")
    assert read("tools/prune.py") == ""
    open_vault.call("remember", text="Each root has a `main.tf` and a `mesh/main.tf`.", **own)
    for root in ("mesh", "queue"):
        (tmp_path / "code/infra-live/roots" / root).mkdir(parents=True)
        (tmp_path / "code/infra-live/roots" / root / "main.tf").touch()
    assert read("roots/queue/main.tf") == ""
    assert "Each root has" in read("roots/mesh/main.tf")
    for other in ("dns/a/b.md", "old/prune.py", "tools/rotate.py", "/etc/hosts", "a\0b"):
        assert read(other, "two") == ""

    lock = "Error acquiring the state lock\nConditionalCheckFailedException\nWho: drift@ci"
    assert "the drift scan holds it" in fail(f"Exit code 1\n{lock}")
    assert fail("Exit code 1\nmain.py:3:8: F401 `os` imported but unused") == ""

    brief = hook("SessionStart", source="startup")
    assert "Subject starts with the root in brackets" in brief
    assert "## In force now in Groundwork" in brief and "MEMORY.md" in brief
    assert "Sort the keys" not in brief and "rotate.py" not in brief
    assert "root in brackets" in hook("SubagentStart", agent_id="helper")

    open_vault.call("edit", note="Memory/commit-style-infra.md", old="brackets", new="braces")
    assert "root in braces" in hook("SessionStart", source="clear")


def test_a_vault_inside_a_repository_is_that_projects(tmp_path):
    vault = Vault(tmp_path / "site/docs")
    (tmp_path / "site/.git").mkdir()
    vault.write("adr/1.md", "## Context\nIt was slow.\n## Decision\nWe cache tiles on disk.")
    with vault.opened():
        vault.sync()
        brief = injected(vault, "SessionStart", cwd=str(tmp_path / "site"))
    assert "We cache tiles on disk" in brief and "It was slow" not in brief


def test_an_alias_such_as_api_does_not_claim_every_article(open_vault, tmp_path):
    (tmp_path / "tide-api/.git").mkdir(parents=True)
    open_vault.write("Projects/Tide API.md", "---\naliases: [api]\n---\nServes tide tables.")
    open_vault.write("Tips/Fetch.md", "The Fetch API returns a promise.")
    open_vault.write("2026-03-02.md", "- the api is on Python 3.13 now")
    open_vault.sync()
    scope = open_vault.app.recaller.scope(str(tmp_path / "tide-api"))
    assert scope.members == {"Projects/Tide API.md", "2026-03-02.md"}


def test_a_longer_name_is_not_the_project_whose_name_it_starts_with(open_vault, tmp_path):
    for name in ("atlas", "atlas-desktop"):
        (tmp_path / name / ".git").mkdir(parents=True)
        open_vault.write(f"Projects/{name}.md", "Maps.")
    open_vault.write("2026-03-02.md", "- atlas-desktop: always sign the installer")
    open_vault.sync()
    for name, is_given in (("atlas", False), ("atlas-desktop", True)):
        brief = injected(open_vault, "SessionStart", name, cwd=str(tmp_path / name))
        assert ("sign the installer" in brief) == is_given


def test_a_part_of_a_project_gets_the_memories_of_the_whole(open_vault, tmp_path):
    (tmp_path / "atlas-web/.git").mkdir(parents=True)
    open_vault.write("Projects/atlas-web.md", "---\nproject: Atlas\n---\nThe map in a browser.")
    open_vault.call("remember", text="Coordinates are longitude first.", project="Atlas")
    open_vault.call("remember", text="Amounts are in cents.", project="Ledger")
    brief = injected(open_vault, "SessionStart", cwd=str(tmp_path / "atlas-web"))
    assert "longitude first" in brief and "cents" not in brief


def test_what_the_editor_selected_is_not_searched_for(open_vault, tmp_path):
    open_vault.write("Backups.md", "The Postgres database is dumped to tape every night at two.")
    open_vault.sync()
    ask = "when is the postgres database dumped to tape?"
    selected = f"<ide_selection># {ask}</ide_selection>\nrename this variable"
    assert injected(open_vault, prompt=selected) == ""
    assert injected(open_vault, prompt=ask)
    transcript = write_transcript(tmp_path / "t.jsonl", ("user", selected))
    assert earlier_turns(transcript, "and the next").prompt == "rename this variable"


def test_a_follow_up_is_read_with_the_reply_that_it_answers(tmp_path):
    turns = [("user", "add a cache"), ("assistant", "Old."), ("user", "ok"), ("assistant", "New?")]
    for written in (turns, [*turns, ("user", "ok")]):  # the transcript may hold the prompt already
        transcript = write_transcript(tmp_path / "t.jsonl", *written)
        assert earlier_turns(transcript, "ok") == Turns(
            "add a cache", "New?", ("New?", "ok", "Old.", "add a cache")
        )
    texts = [s.text for s in prompt_cue("same for staging", Turns("deploy the API")).searches]
    assert texts == ["same for staging", "deploy the API\nsame for staging"]


@pytest.mark.parametrize(
    ("prompt", "subjects"),
    [
        ("do 1", "cache"),
        ("the second one", "replica"),
        ("1 and 3 please", "cache index"),
        ("yes", ""),
        ("use port 2.5 or 7", ""),
    ],
)
def test_a_choice_is_read_with_the_option_that_it_picks(prompt, subjects):
    options = {"cache": "1. **Add a", "replica": "2. Read from the", "index": "3) Add an"}
    listed = "\n".join(f"{start} {name}. {'Slow. ' * 15}" for name, start in options.items())
    reply = f"{listed}\n{'I can start whenever you like. ' * 12}"
    cue = prompt_cue(prompt, Turns("speed up the report", reply, (reply,)))
    assert [name for name in options if name in cue.reply] == subjects.split()
