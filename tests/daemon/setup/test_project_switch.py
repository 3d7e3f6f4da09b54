"""`claude disable` with several vaults, of which one is in trouble."""

import subprocess
from pathlib import Path

import pytest

from daemon.setup.claude.project_switch import is_off
from tests.support.vault import BIN


@pytest.fixture
def vaults(make_vault):
    made = [make_vault(name) for name in "abc"]
    for vault in made:
        vault.set("embedding.provider", "none")
    return made


def disable_everywhere(project):
    command = [BIN / "notewatch", "claude", "disable", project]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("content", [b"[oops", b"[claude]\ndisabled = 3", b"no_such = 1", None])
def test_broken_settings_do_not_leave_the_other_vaults_on(vaults, home, content):
    first, second, last = vaults
    for vault in (first, second):
        (file := Path(vault.paths.settings_file)).unlink()
        file.write_bytes(content) if content else file.mkdir()

    done = disable_everywhere(home)

    assert is_off(last.paths, home) and done.returncode == 1
    assert f"{first.root}:" in done.stderr and f"{second.root}:" in done.stderr
    assert f"{last.root}:" not in done.stderr


def test_a_vault_that_is_away_is_off_when_it_comes_back(vaults, home):
    vaults[0].root.rename(home / "unmounted")
    done = disable_everywhere(home)
    (home / "unmounted").rename(vaults[0].root)
    assert done.returncode == 0, done.stderr
    assert all(is_off(vault.paths, home) for vault in vaults)


def test_switching_one_vault_works_although_another_is_broken(vaults, home):
    Path(vaults[0].paths.settings_file).write_text("[oops")
    for switch, expected in (("disable", [True, False, True]), ("enable", [True, True, True])):
        listed = vaults[1].cli("claude", switch, home)["vaults"]
        assert [vault["enabled"] for vault in listed] == expected
