import json
import socket
from pathlib import Path

import pytest

from tests.support.git import git
from tests.support.openai_mock import OpenAiMock
from tests.support.vault import BIN, eventually


def doctor(vault):
    done = vault.run("doctor", "--json")
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    failed = {name: c["message"] for name, c in checks.items() if c["status"] == "failed"}
    assert done.returncode == bool(failed)
    return checks, failed


@pytest.fixture
def plain_vault(vault):
    vault.write("A.md", "x")
    vault.set("embedding.provider", "none")
    return vault


def test_missing_options_are_no_failure_but_a_stopped_daemon_is(plain_vault):
    assert doctor(plain_vault)[1] == {"daemon": "It is not running. Run `notewatch start`."}
    checks, failed = doctor(plain_vault.start())

    assert not failed and checks["hook"]["status"] == "ok"
    assert {checks[name]["status"] for name in ("service", "claude", "neo4j", "git")} == {"off"}


def test_each_broken_part_is_named_with_its_fix(plain_vault, tmp_path, home):
    vault = plain_vault
    git(vault.root, "init", "-q")
    vault.cli("claude", "install", env={"PATH": str(tmp_path)})  # never this machine's `claude`
    settings = home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace(str(BIN), "/gone"))
    vault.set("embedding.provider", "local")
    vault.set("embedding.model", tmp_path / "no-model")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        vault.set("neo4j.uri", f"bolt://127.0.0.1:{deaf.getsockname()[1]}")
        vault.start({"PATH": str(tmp_path)})  # the terminal has git, and the daemon has not
        _, failed = doctor(vault)

    assert failed.keys() == {"git", "embedding", "neo4j", "claude", "hook"}
    assert "Install git" in failed["git"] and "claude install" in failed["hook"]


def test_doctor_fails_for_a_file_or_a_setting_that_does_not_work(plain_vault, tmp_path):
    vault = plain_vault
    vault.write("Broken.md", "---\na: [b\n---\n")
    wrong = {
        "git": ("git.push", True),
        "capture": ("llm.capture", True),
        "llm": ("llm.fallback_provider", "openai"),
        "drop folder": ("images.drop_folder", "Scans"),
        "folders": ("memories.folder", "A.md/New"),
        "deep search": ("embedding.reranker", tmp_path / "no-model"),
        "disabled": ("claude.disabled", tmp_path / "renamed"),
    }
    for setting in wrong.values():
        vault.set(*setting)
    assert doctor(vault)[1].keys() == {"daemon", "files", *wrong}


def test_the_language_model_is_tried(plain_vault):
    with OpenAiMock(answer=lambda request: {"ready": True}) as api:
        api.serve(plain_vault, background=False)
        assert doctor(plain_vault)[0]["llm"]["status"] == "ok" and api.saw("Are you ready?")


def test_an_edited_settings_file_takes_effect_and_a_wrong_one_is_reported(plain_vault):
    git(plain_vault.root, "init", "-q")
    plain_vault.start()
    file = Path(plain_vault.paths.settings_file)
    good = file.read_text() + '\n[git]\nschedule = "7m"\n'
    file.write_text(good)
    eventually(lambda: "every 7m" in str(plain_vault.call("status")))
    file.write_text(good.replace("7m", "soon"))

    eventually(lambda: "earlier settings still apply" in str(plain_vault.problems()))
    assert doctor(plain_vault)[1].keys() == {"settings"}
    screen = plain_vault.run("status").stdout
    assert "every 7m" in screen and screen.count("neo4j") == 1
