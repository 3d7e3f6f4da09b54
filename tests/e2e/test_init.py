import json
import os
import shlex
import subprocess

import pytest

from daemon.settings.paths import known_vaults
from tests.support.git import committed, git
from tests.support.service_manager import put_on_path
from tests.support.vault import BIN, eventually


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    """No claude, codex or ollama of this machine's is on the PATH, and no real manager."""
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(
        next(p for d in os.get_exec_path() if os.path.exists(p := f"{d}/git"))
    )
    monkeypatch.setenv("PATH", str(tools))
    return put_on_path(tmp_path / "manager", monkeypatch)


def init(*words, answers=""):
    command = [BIN / "notewatch", "init", *words]
    return subprocess.run(command, input=answers, capture_output=True, text=True)


def test_from_nothing_to_a_first_search_and_twice_is_harmless(vault):
    vault.root.rmdir()
    report = vault.cli("init", "--yes")

    assert report["running"] and report["notes"] == 3 and not report["failed"]
    assert "Memories/Undoing a change.md" in committed(vault.root)
    found = vault.cli(*shlex.split(report["suggestion"])[1:])["results"]
    assert found[0]["path"] == "Memories/Keeping notes private.md"
    checks = {check["name"]: check["status"] for check in vault.cli("doctor")["checks"]}
    assert {checks[name] for name in ("service", "git", "hook", "embedding", "store")} == {"ok"}

    pid, log = vault.call("status")["pid"], git(vault.root, "log")
    assert vault.cli("init", "--yes")["done"] == ["The service is on.", "Indexed 3 notes."]
    assert (vault.call("status")["pid"], git(vault.root, "log")) == (pid, log)
    # A commit gives notes their dates, so MEMORY.md may be written once more.
    eventually(lambda: git(vault.root, "--no-optional-locks", "status", "--porcelain") == "")


def test_the_suggested_search_is_for_a_well_linked_note_that_says_something(vault):
    vault.set("embedding.provider", "none")
    vault.write("Harbour.md", "The harbour closes on Tuesdays.")
    vault.write("Bare.md", "")
    vault.write("Tides.md", "High tide reaches the [[Harbour]] at noon. [[Bare]]")
    vault.write("Template.md", "The newest note of all is this one. [[Bare]]")
    assert shlex.split(vault.cli("init", "--yes", "--no-start")["suggestion"])[2] == "Harbour"


def test_it_offers_obsidians_vaults_and_a_secondary_leaves_the_vault_alone(make_vault, home):
    old, recent = make_vault("old"), make_vault("My notes")
    old.write("MEMORY.md", "<!-- notewatch:start -->\n<!-- notewatch:end -->\n")
    old.set("embedding.provider", "none")
    os.remove(f"{old.paths.config}/vault")  # not known yet
    os.remove(f"{os.environ['NOTEWATCH_HOME']}/default-vault")
    paths = [str(old.root), str(recent.root), "/gone"]
    registry = {"vaults": {str(n): {"path": path, "ts": n} for n, path in enumerate(paths)}}
    (home / ".config/obsidian").mkdir(parents=True)
    (home / ".config/obsidian/obsidian.json").write_text(json.dumps(registry))
    assert "Name the vault" in init("--yes").stderr

    done = init("--no-start", answers="7\n2\nEnglish\nperhaps\nY\n")

    assert done.returncode == 0, done.stderr
    assert f"1. {recent.root}\n  2. {old.root}\n  3. A new one" in done.stderr
    settings = old.cli("config", "get")["settings"]
    assert (settings["role"], settings["embedding.languages"]) == ("secondary", ["english"])
    assert os.listdir(old.root) == ["MEMORY.md"]


@pytest.mark.parametrize(
    "words, answers, restricted",
    [
        (["--yes"], "", ["Diary", "Work/1-1s, 2024"]),
        ([], "3\n2\n\n\n", ["Work/1-1s, 2024"]),
        (["--yes", "--no-hold-back"], "", []),
    ],
)
def test_personal_folders_are_kept_from_claude(vault, words, answers, restricted):
    vault.set("embedding.provider", "none")
    paths = ["Diary/Health/Monday.md", "Work/1-1s, 2024/Ada.md", "Work/Health checks/Ada.md"]
    for path in paths:
        vault.write(path, "Ada was late.")

    done = init(vault.root, "--no-start", "--no-git", *words, answers=answers)

    assert done.returncode == 0 and "MEMORY.md: a list of your notes" in done.stderr, done.stderr
    settings = vault.cli("config", "get")["settings"]
    assert settings["claude.exclude"] == settings["llm.exclude"] == restricted
    listed = (vault.root / "MEMORY.md").read_text()
    assert ("Monday" in listed) == ("Diary" not in restricted)


def test_leaving_half_way_changes_nothing(tmp_path):
    done = init(answers=f"'{tmp_path}/New vault'\ny\nenglish\n")

    assert done.returncode == 1 and "--yes" in done.stderr
    assert f"Create {tmp_path}/New vault?" in done.stderr
    assert not (tmp_path / "New vault").exists() and not known_vaults()


def test_the_home_folder_is_refused_as_a_vault(home):
    assert "far more than notes" in init("--yes", home).stderr


def test_flags_decide_and_a_larger_repository_is_left_alone(make_vault, home, calls):
    vault = make_vault("project/docs")
    git(vault.root.parent, "init", "-q")
    vault.write("A.md", "x")
    vault.set("embedding.provider", "none")

    vault.cli("init", "--yes", "--no-service", "--claude", "--languages", "English,portuguese")

    assert not (vault.root / ".git").exists() and not vault.cli("commit")["committed"]
    assert "notewatch-hook" in (home / ".claude/settings.json").read_text()
    assert vault.cli("config", "get", "embedding.languages")["value"] == ["english", "portuguese"]
    assert not calls()


def test_another_provider_does_not_keep_the_old_ones_model(vault, tmp_path):
    (tmp_path / "tools/codex").touch(0o755)  # only looked for: the vault has nothing to extract
    vault.write("A.md", "---\nextract: false\n---\n")
    for key, value in {"embedding.provider": "none", "llm.model": "llama"}.items():
        vault.set(key, value)
    options = ("init", "--yes", "--no-start", "--no-git")

    assert "Set llm.model to its default." in vault.cli(*options, "--llm", "codex")["done"]
    assert "Set llm.model to small." in vault.cli(*options, "--llm-model", "small")["done"]
