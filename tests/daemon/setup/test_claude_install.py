import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from daemon.settings.paths import VaultPaths
from daemon.setup.claude.hooks import EVENTS
from daemon.setup.claude.install import install, uninstall
from daemon.setup.claude.installed import installed
from daemon.setup.claude.project_switch import disable, is_off
from indexers.base.errors import NotewatchError
from tests.support.claude import Claude, bare_path
from tests.support.claude_api import AnthropicMock
from tests.support.git import git
from tests.support.vault import BIN

THEIRS = {
    "env": {"NAME": "ação"},
    "hooks": {
        "Stop": [],
        "SessionStart": [
            {"hooks": [{"type": "command", "command": "echo notewatch-hook 'unclosed"}]},
            {"hooks": [{"type": "http", "url": "http://127.0.0.1/"}]},
        ],
    },
}


@pytest.fixture(autouse=True)
def no_claude(home, monkeypatch):
    monkeypatch.setenv("PATH", bare_path(home / "basics"))


@pytest.fixture
def file(home):
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"


@pytest.fixture
def claude(home):
    with AnthropicMock() as api:
        yield Claude(home, api)


def commands(file, event="UserPromptSubmit"):
    groups = json.loads(file.read_text())["hooks"][event]
    return [shlex.split(hook["command"]) for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize(("indent", "ending"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_installing_twice_and_uninstalling_leaves_the_file_as_it_was(vault, file, indent, ending):
    before = (json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n").replace("\n", ending)
    file.write_bytes(before.encode())
    backup = Path(install(vault.paths).backup)
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (before.encode(), 0o600)
    once = file.read_bytes()
    again = install(vault.paths)
    assert (again.hooks_changed, again.backup, file.read_bytes()) == (False, None, once)
    hooks = json.loads(once)["hooks"]
    assert set(hooks) == {"Stop", *EVENTS} and len(hooks["SessionStart"]) == 3
    assert hooks["PostToolUse"][0]["matcher"] == "Write|Edit|MultiEdit|Read"
    assert Path(uninstall(vault.paths).backup).read_bytes() == once
    assert file.read_bytes() == before.encode()


@pytest.mark.parametrize("text", ["{,}", "[]", '{"hooks": []}', '{"hooks": {"SessionEnd": 1}}'])
def test_an_invalid_file_is_left_alone(vault, file, text):
    file.write_text(text)
    for action in (install, uninstall):
        with pytest.raises(NotewatchError, match="left alone"):
            action(vault.paths)
    assert os.listdir(file.parent) == [file.name] and file.read_text() == text


def test_a_linked_file_with_a_byte_order_mark_stays_a_link(vault, file, home):
    (home / "dotfiles.json").write_text("{}", encoding="utf-8-sig")
    file.symlink_to(home / "dotfiles.json")
    install(vault.paths)
    assert file.is_symlink() and commands(home / "dotfiles.json")


def test_uninstalling_nothing_writes_nothing(vault, home):
    assert not uninstall(vault.paths).hooks_changed
    assert not (home / ".claude").exists()


def test_without_claude_the_hooks_go_in_and_the_rest_is_printed(make_vault, file):
    vault = make_vault("Ada's $HOME `notes`; 100%")
    done = vault.run("claude", "install")
    assert done.returncode == 0 and "will go to Anthropic" in done.stdout
    step = next(line for line in done.stdout.splitlines() if "claude mcp add" in line)
    assert json.loads(shlex.split(step)[-1])["args"] == ["mcp", "--vault", str(vault.root)]
    hook = json.loads(file.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "a", "cwd": "/"})
    said = subprocess.run(hook, shell=True, input=payload.encode(), env={}, capture_output=True)
    assert str(vault.root) in json.loads(said.stdout)["systemMessage"]


def test_doctor_is_told_what_is_missing_and_installing_fixes_it(vault, file):
    assert installed(vault.paths, "/").problems == []
    install(vault.paths)
    settings = json.loads(file.read_text().replace(str(BIN), "/gone"))
    del settings["hooks"]["PreCompact"]
    file.write_text(json.dumps(settings | {"disableAllHooks": True}))
    found = installed(vault.paths, "/")
    assert found.hooks == [str(file)]
    for part in ("disableAllHooks", "no hook for PreCompact", "not registered", "/gone/"):
        assert part in str(found.problems)
    install(vault.paths)
    assert [words[0] for words in commands(file)] == [str(BIN / "notewatch-hook")]


def test_an_install_by_the_first_release_is_noticed_and_gets_the_new_events(vault, file):
    install(vault.paths)
    current = json.loads(file.read_text())
    new = ("PostToolUseFailure", "SubagentStart")
    file.write_text(
        json.dumps({"hooks": {e: h for e, h in current["hooks"].items() if e not in new}})
    )
    assert f"no hook for {', '.join(new)}, as in an install by an older" in str(
        installed(vault.paths, "/").problems
    )
    install(vault.paths)
    assert json.loads(file.read_text()) == current


def test_two_vaults_are_installed_beside_another_server(make_vault, claude, file, home):
    def servers():
        return json.loads((home / ".claude.json").read_text())["mcpServers"]

    assert claude.run("mcp", "add", "--scope", "user", "theirs", "--", "true").returncode == 0
    work, diary = make_vault("work"), make_vault("my diary")
    assert claude.notewatch(work, "claude", "install")["server"] == "notewatch"
    second = claude.notewatch(diary, "claude", "install")["server"]
    assert not claude.notewatch(diary, "claude", "install")["server_changed"]
    assert list(servers()) == ["theirs", "notewatch", second]
    assert servers()[second]["env"] == {"NOTEWATCH_HOME": os.environ["NOTEWATCH_HOME"]}
    assert installed(diary.paths, "/").problems == []
    claude.notewatch(work, "claude", "uninstall")
    assert list(servers()) == ["theirs", second]
    assert [words[2] for words in commands(file)] == [str(diary.root)]


def test_another_configuration_folder_and_a_moved_home(vault, claude, home, monkeypatch):
    claude.env["CLAUDE_CONFIG_DIR"] = str(home / "elsewhere")
    claude.notewatch(vault, "claude", "install")
    monkeypatch.setenv("NOTEWATCH_HOME", str(home / "moved"))
    again = claude.notewatch(vault, "claude", "install")
    assert (again["server"], again["server_changed"], again["remaining"]) == ("notewatch", True, [])
    assert [words[-1] for words in commands(home / "elsewhere/settings.json")] == [
        str(home / "moved")
    ]
    assert str(home / "moved") in (home / "elsewhere/.claude.json").read_text()


def test_installing_for_one_project_leaves_the_users_settings_alone(vault, claude, home, tmp_path):
    project = tmp_path / "atlas"
    (project / "src").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", project], check=True)
    claude.notewatch(vault, "claude", "install", "--project", cwd=project / "src")
    assert commands(project / ".claude/settings.local.json")
    assert not (home / ".claude/settings.json").exists()
    assert installed(vault.paths, project / "src").server == "notewatch"
    assert installed(vault.paths, tmp_path).server == ""
    assert "with --project" in str(claude.notewatch(vault, "claude", "uninstall", cwd=project))
    assert claude.notewatch(vault, "claude", "uninstall", "--project", project)["server_changed"]
    assert installed(vault.paths, project).server == ""
    assert [f.read_text() for f in (project / ".claude").iterdir()] == ["{}\n"]


def test_the_switch_covers_the_repository_and_every_vault(make_vault, tmp_path):
    work, diary = make_vault("work"), make_vault("diary")
    work.paths.register()
    diary.paths.register()
    project = tmp_path / 'a, "b"'
    (project / ".git").mkdir(parents=True)
    (project / "src").mkdir()
    command = [BIN / "notewatch", "claude", "disable"]
    exported = os.environ | {"NOTEWATCH_VAULT": str(work.root)}  # only --vault narrows it
    subprocess.run(command, cwd=project / "src", env=exported, check=True)
    assert is_off(work.paths, project) and is_off(diary.paths, project)
    assert not is_off(work.paths, tmp_path)
    assert (
        "inside a folder that is turned off" in work.run("claude", "enable", project / "src").stderr
    )
    work.cli("claude", "enable", cwd=project)
    assert not is_off(work.paths, project) and is_off(diary.paths, project)


def test_the_switch_covers_a_repository_inside_a_worktree(vault, tmp_path):
    project, worktree = tmp_path / "client", tmp_path / "hotfix"
    git(tmp_path, "init", "-q", project)
    git(project, "commit", "--allow-empty", "-m", "First")
    git(project, "worktree", "add", worktree)
    git(worktree, "init", "-q", "vendor/library")
    disable(vault.paths, project)
    assert is_off(vault.paths, worktree) and is_off(vault.paths, worktree / "vendor/library")


def test_the_hooks_and_server_of_a_moved_vault_are_still_its_own(vault, file, home, tmp_path):
    install(vault.paths)
    server = {"command": str(BIN / "notewatch"), "args": ["mcp", "--vault", str(vault.root)]}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"notewatch": server}}))
    moved = VaultPaths(str(vault.root.rename(tmp_path / "Renamed")))
    moved.register()

    found = installed(moved, "/")
    assert (found.hooks, found.server) == ([str(file)], "notewatch")
    install(moved)
    assert [words[2] for words in commands(file)] == [moved.vault]
