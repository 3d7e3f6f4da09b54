"""Commands that rewrite the settings must not end a privacy rule without being asked to."""

import json
import os
from pathlib import Path

import pytest

from daemon.settings.file import load_settings
from daemon.setup.claude.project_switch import disable, enable, is_off


@pytest.fixture
def vault(vault):
    vault.write("Diary/Monday.md", "Lunch.")
    vault.set("embedding.provider", "none")
    return vault


@pytest.mark.parametrize("switch", [disable, enable])
def test_switching_one_project_keeps_the_others_off_after_the_file_has_gone(vault, home, switch):
    disable(vault.paths, home / "client")
    os.remove(vault.paths.settings_file)
    switch(vault.paths, home / "other")
    assert is_off(vault.paths, home / "client")


def test_doctor_fails_while_the_settings_file_is_gone(vault):
    vault.set("claude.exclude", "Diary")
    os.remove(vault.paths.settings_file)
    settings, *_ = json.loads(vault.run("doctor", "--json").stdout)["checks"]
    assert settings["status"] == "failed" and "has gone" in settings["message"]


@pytest.mark.parametrize("is_broken", [False, True])
def test_restoring_a_backup_keeps_the_rules_that_were_added_since(vault, home, is_broken):
    vault.set("claude.exclude", "Health")
    vault.cli("backup", home / "old.zip")
    vault.set("claude.exclude", "Diary")
    disable(vault.paths, home / "client")
    if is_broken:
        Path(vault.paths.settings_file).write_text("[oops")

    done = vault.run("backup", "--restore", home / "old.zip")

    assert load_settings(vault.paths).claude.exclude == ["Health", "Diary"]
    assert is_off(vault.paths, home / "client") and "Kept Diary in claude.exclude" in done.stderr


def test_unsetting_a_section_names_the_rules_that_go_with_it(vault):
    vault.set("llm.exclude", "Diary")
    assert "llm.exclude no longer has Diary" in vault.run("config", "unset", "llm").stderr


def test_a_project_can_be_disabled_by_a_relative_path(vault, home):
    (home / "client").mkdir()
    vault.cli("config", "add", "claude.disabled", "client", cwd=home)
    assert is_off(vault.paths, home / "client")
