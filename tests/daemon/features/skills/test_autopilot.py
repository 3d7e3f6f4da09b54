import os

import pytest

from daemon.features.skills.known_tools import named_tools
from daemon.setup.backup import restore_backup
from tests.support.openai_mock import OpenAiMock
from tests.support.skills import ask, names, skill, start, write_library
from tests.support.vault import eventually

DRAFT = {"description": "Our Terraform habits.", "triggers": ["tfstate"], "instructions": "Plan."}


@pytest.fixture
def api(plain):
    plain.set("skills.autopilot", "true")
    plain.write("Infra.md", "We run Terraform from the bastion, and always plan first.")
    plain.sync()
    with OpenAiMock(answer=lambda _: DRAFT) as mock:
        mock.serve(plain, background=False)
        yield mock


def mention(vault, prompt="why does terraform hang?", sessions="abc", cwd="/"):
    for session in sessions:
        ask(vault, prompt, session, cwd)
    autopilot = vault.app.autopilot

    def has_counted():  # it waits while the vault is being scanned
        assert autopilot.run_now()
        return not autopilot._prompts

    eventually(has_counted)
    return {entry["tool"]: entry["state"] for entry in vault.call("skills list")["autopilot"]}


def test_it_is_off_until_asked_for(plain, home):
    write_library(plain)
    plain.sync()
    for session in "abcd":
        ask(plain, "why does terraform hang?", session)
    assert plain.app.autopilot.run_now()
    assert not plain.app.autopilot.noticed and not os.listdir(home)


def test_it_promotes_the_best_match_once(plain, api, home):
    write_library(plain)
    plain.sync()
    assert mention(plain, sessions="aaab") == {"Terraform": "counting"}
    assert mention(plain, sessions="c") == {"Terraform": "promoted"}
    assert os.listdir(home / ".claude/skills") == ["terraform-infra"] and not api.requests
    plain.call("skills promote", name="terraform-infra", remove=True)
    mention(plain, sessions="def")
    assert os.listdir(home / ".claude/skills") == []
    assert not plain.state_holds("terraform hang")


def test_a_draft_comes_from_the_users_own_notes_and_waits_for_approval(plain, api, home):
    plain.write("Web.md", "---\nsource: https://example.com\n---\nTerraform: clipped advice.")
    plain.write("Page.md", "---\ntype: clipping\n---\nTerraform: clipped advice.")
    plain.write("03 Recortes/a.md", "Terraform: clipped advice.")
    plain.write("Shot.md", f"---\nhash: {'a' * 64}\n---\n![[a.png]] Terraform: clipped advice.")
    plain.write("Mine.md", "---\nprivate: true\n---\nTerraform: private advice.")
    plain.write("Work/a.md", "Terraform: work advice.")
    plain.write("Home/a.md", "Terraform: home advice.")
    plain.set("claude.exclude", '["Work"]')
    plain.set("llm.exclude", '["Home"]')
    plain.sync()
    assert mention(plain) == {"Terraform": "drafted"}
    [request] = api.requests
    assert "from the bastion" in request.text
    assert not any(api.saw(f"{kind} advice") for kind in ("clipped", "private", "work", "home"))
    assert "[[Infra]]" in plain.read("Skills/Terraform skill.md")
    assert names(ask(plain, "terraform apply", "d")) == [] and not os.listdir(home)
    assert "1 to approve" in plain.app.skills.health().state
    assert plain.call("skills approve", name="terraform")["state"] == "active"
    assert names(ask(plain, "terraform apply", "d")) == ["terraform"]
    (plain.root / "Skills/Terraform skill.md").unlink()
    plain.sync()
    mention(plain, sessions="efg")
    assert not os.listdir(plain.root / "Skills")


def test_drafts_can_be_active_at_once(plain, api):
    plain.set("skills.approve_drafts", "true")
    mention(plain)
    assert names(ask(plain, "the tfstate is locked", "d")) == ["terraform"]


@pytest.mark.parametrize("where", ["home", "project"])
def test_a_tool_that_a_native_skill_covers_is_left(plain, api, home, tmp_path, where):
    folder = tmp_path / where / ".claude/skills/infra"
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\ndescription: Plan and apply Terraform.\n---\nPlan.")
    mention(plain, cwd=tmp_path / "project")
    assert not api.requests and not (plain.root / "Skills").exists()


def test_it_says_why_it_does_nothing(plain, api):
    plain.write("Skills/a.md", skill("docker", active=False))
    plain.sync()
    assert mention(plain, "use Docker with Ansible") == {
        "Docker": "has a skill that is not active",
        "Ansible": "no skill, and no notes to draft one from",
    }
    plain.set("role", "secondary")
    assert mention(plain)["Terraform"] == "left to the primary" and not api.requests


def test_it_knows_the_vaults_own_tools(plain, api):
    plain.write("Tidewright.md", "---\ntype: tool\n---\nRun it with --dry first.")
    plain.sync()
    assert mention(plain, "is tidewright up?") == {"Tidewright": "drafted"}
    assert api.saw("--dry first")


def test_a_daemon_counts_a_projects_frameworks_across_a_restart(vault, home, tmp_path):
    vault.set("embedding.provider", "none")
    vault.set("skills.autopilot", "true")
    write_library(vault)
    (project := tmp_path / "shop").mkdir()
    (project / "requirements.txt").write_text("django\n")
    vault.start().sync()
    for session in "ab":
        start(vault, project, session)
    counted = [{"tool": "Django", "conversations": 2, "state": "counting"}]
    eventually(lambda: vault.call("skills list")["autopilot"] == counted)
    vault.stop()
    vault.start().sync()
    assert "django-models" in str(vault.hook("SessionStart", "c", cwd=str(project)))
    eventually((home / ".claude/skills/django-models/SKILL.md").exists)


def test_an_everyday_word_is_a_tool_only_with_its_capital():
    assert named_tools("Go on, react to the next spring. Express it.") == set()
    assert named_tools("port it from Go to next.js on k8s") == {"Go", "Next.js", "Kubernetes"}


def test_after_a_restore_it_does_not_promote_what_the_user_removed(vault, home):
    vault.set("embedding.provider", "none")
    vault.set("skills.autopilot", "true")
    with vault.opened():
        write_library(vault)
        vault.sync()
        vault.call("backup", path=str(home / "old.zip"))
        assert mention(vault) == {"Terraform": "promoted"}
        vault.call("skills promote", name="terraform-infra", remove=True)

    restore_backup(vault.paths, home / "old.zip")

    with vault.opened():
        vault.sync()
        mention(vault, sessions="def")
    assert os.listdir(home / ".claude/skills") == []
