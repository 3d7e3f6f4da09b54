import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from indexers.models.defaults import ENGLISH
from indexers.models.hub import ModelFiles
from tests.support.vault import BIN


def test_commands_work_without_a_daemon(vault):
    vault.write("a.md", "Otters hold hands while they sleep.")
    assert vault.cli("status")["pending"] == 1
    assert not Path(vault.paths.state).exists()

    with ThreadPoolExecutor() as threads:  # they take turns at the writer's lock
        found = list(threads.map(lambda _: vault.cli("search", "otter"), range(2)))
    assert [each["results"][0]["path"] for each in found] == ["a.md", "a.md"]
    status = vault.cli("status", "a")
    assert (status["running"], status["notes"], status["pending"]) == (False, 1, 0)
    assert status["note"] == {"path": "a.md", "indexed": True, "reason": "Indexed."}
    assert vault.cli("reindex") == {"complete": True, "waiting_on": []}


def test_start_search_and_stop(vault):
    vault.write("My notes/a.md", "# Zoo\n\nOtters hold hands.\x1b[31m")
    assert vault.cli("start")["started"]
    assert not vault.cli("start")["started"]
    vault.cli("sync")
    shown = vault.run("search", "otter").stdout
    assert "My notes/a.md:1" in shown
    assert "Otters hold hands.\ufffd[31m" in shown
    assert "obsidian://open?path=%2F" in shown
    assert "My%20notes%2Fa.md" in shown
    assert vault.cli("stop")["stopped"]
    assert not vault.cli("stop")["stopped"]


def test_the_vault_is_the_one_that_holds_the_current_folder(make_vault, tmp_path):
    first, second = make_vault("first"), make_vault("second")
    first.paths.register()
    second.paths.register()

    def chosen(cwd):
        done = subprocess.run([BIN / "notewatch", "status", "--json"], cwd=cwd, capture_output=True)
        return json.loads(done.stdout)["vault"]

    assert chosen(second.write("sub/a.md", "").parent) == second.paths.vault
    assert chosen(tmp_path) == first.paths.vault

    first.cli("claude", "install", env={"PATH": str(tmp_path)})  # never this machine's `claude`
    assert "claude uninstall" in first.run("vaults", "--forget", first.root).stderr
    first.cli("claude", "uninstall", env={"PATH": str(tmp_path)})
    left = first.cli("vaults", "--forget", first.root)["vaults"]
    assert left == [{"path": second.paths.vault, "default": True, "running": False}]
    assert chosen(first.root) == second.paths.vault


def test_config_keeps_comments(vault):
    vault.paths.register()
    file = Path(vault.paths.settings_file)
    file.write_bytes(b"\xef\xbb\xbf# mine\r\n[watch]\r\npoll = true\r\n")
    vault.cli("config", "set", "claude.exclude", "Diary, Health")
    assert vault.cli("config", "get", "claude.exclude")["value"] == ["Diary", "Health"]
    assert vault.run("config", "get", "watch.poll").stdout == "true\n"
    assert file.read_text().startswith("# mine")


def test_restricting_another_folder_keeps_the_first_or_says_so(vault):
    for folder in ("Diary", "Health", "Work"):
        vault.write(f"{folder}/{folder}.md", "Some text.")
    vault.set("embedding.provider", "none")
    vault.set("claude.exclude", "Diary")

    added = vault.cli("config", "add", "claude.exclude", "Health, Diary")
    assert added["value"] == ["Diary", "Health"]
    vault.cli("sync")
    assert (
        vault.cli("status", "Health")["note"]["reason"] == "Indexed. It is held back from Claude."
    )
    replaced = vault.run("config", "set", "claude.exclude", "Work")
    assert "no longer has Diary, Health" in replaced.stderr
    assert (
        "write 'Diary/Diary.md'"
        in vault.run("config", "add", "claude.exclude", "Diary/Diary").stderr
    )
    assert "config set" in vault.run("config", "add", "git.push", "[1]").stderr


def test_a_mistyped_or_missing_command_gets_help(vault):
    assert "Did you mean `search`?" in vault.run("serch", "tides").stderr
    assert "Did you mean `stats`?" in vault.run("graph", "stat").stderr
    assert "Run a read-only Cypher query." in vault.run("graph").stderr


def test_an_excluded_folder_holds_however_it_is_typed(make_vault):
    vault = make_vault("home/Notes")
    vault.set("embedding.provider", "none")
    for folder in "ABCD":
        vault.write(f"{folder}/{folder}.md", "Otters.")
    done = vault.run("config", "set", "claude.exclude", f"{vault.root}/A/, ~/Notes/B, c/**, Dairy")

    assert done.stderr.count("not in the vault") == 1 and "'Dairy'" in done.stderr
    with vault.opened():
        vault.sync()
        assert vault.find("otters", for_claude=True) == ["D/D.md"]
    assert "FAIL exclude" in vault.run("doctor").stdout
    section = vault.cli("config", "get", "claude")["settings"]
    assert section["claude.exclude"] == ["A", "B", "c", "Dairy"] and "role" not in section


@pytest.mark.parametrize(
    ("key", "value", "advice"),
    [
        ("embeding.model", "x", "no setting embeding.model. Did you mean embedding.model?"),
        ("watch.poll", "perhaps", "watch.poll is wrong"),
        ("role", "boss", "role is wrong: it must be one of primary, secondary"),
        ("memory_index.folder", "../out", "memory_index.folder"),
    ],
)
def test_a_mistyped_setting_is_named(vault, key, value, advice):
    done = vault.run("config", "set", key, value)
    assert (done.returncode, done.stdout) == (1, "")
    assert advice in done.stderr


def test_an_error_cannot_steer_the_terminal(vault):
    error = vault.run("config", "get", "\x1b[2J").stderr
    assert "There is no setting \ufffd[2J" in error


def test_a_daemon_does_not_start_on_wrong_settings(vault):
    vault.paths.register()
    Path(vault.paths.settings_file).write_text("[claude]\nexlude = ['Diary']\n")
    done = vault.run("start")
    assert (done.returncode, "claude.exlude" in done.stderr) == (1, True)


def test_without_the_model_keywords_work_and_vectors_follow(vault, tmp_path):
    vault.write("a.md", "Otters hold hands.")
    vault.set("embedding.model", tmp_path / "model")
    vault.start()
    assert not vault.call("sync")["complete"]
    found = vault.cli("search", "otter")
    assert (found["mode"], len(found["results"])) == ("keyword", 1)
    assert "keywords only" in found["warnings"][0]
    assert "vectors will follow" in vault.problems()[""]

    (tmp_path / "model").symlink_to(ModelFiles(ENGLISH).folder)
    vault.sync()
    assert vault.find("river animals", "semantic") == ["a.md"]


def test_sync_does_not_wait_for_a_vault_that_is_away(vault):
    file = vault.write("a.md", "Otters hold hands.")
    vault.set("memory_index.enabled", False)
    vault.cli("sync")
    file.unlink()
    assert not vault.cli("sync")["complete"]


def test_what_a_killed_writer_left_is_cleared_away(vault):
    vault.write("a.md", "Otters hold hands.")
    left = vault.write("Memory index/.37136d0c86f9.notewatch-tmp", "half")
    vault.cli("sync")
    assert not left.exists()


def test_a_backup_does_not_land_in_a_repository_by_default(vault, home):
    vault.set("embedding.provider", "none")
    (home / "shop/.git").mkdir(parents=True)
    (home / "shop/src").mkdir()
    written = vault.cli("backup", cwd=home / "shop/src")["path"]
    assert [str(file) for file in home.glob("*.zip")] == [written]


def test_one_folder_can_be_taken_out_of_a_list(vault):
    vault.set("embedding.provider", "none")
    for folder in ("Diary", "Health"):
        vault.write(f"{folder}/a.md", f"A zebra in {folder}.")
    vault.start().sync()
    added = vault.run("config", "add", "claude.exclude", "Diary, Health, Helth")
    assert "config remove claude.exclude" in added.stderr
    refused = vault.run("config", "remove", "claude.exclude", "Diary, Money")
    assert refused.returncode == 1 and "does not have 'Money'" in refused.stderr
    removed = vault.run("config", "remove", "claude.exclude", "Helth, health/")
    assert (removed.stdout, removed.stderr) == ('["Diary"]\n', "")
    vault.sync()
    assert vault.find("zebra", for_claude=True) == ["Health/a.md"]


def test_a_slip_gets_a_message_that_helps(vault, home):
    vault.set("embedding.provider", "none")
    vault.set("claude.exclude", "Diary")
    vault.write("Diary/a.md", "Dear diary.")
    unknown = vault.run("graph", "stats", "--top", "3")
    assert unknown.returncode == 2 and "`notewatch graph stats --help`" in unknown.stderr
    missing = vault.run("backup", "--restore", home / "gone.zip").stderr
    assert missing == f"notewatch: {home}/gone.zip: No such file or directory.\n"
    assert "It is a folder. It is held back from Claude." in vault.run("status", "Diary").stdout
