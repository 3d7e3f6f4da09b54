import pytest

from daemon.features.git import late_edits
from indexers.base.platform import IS_LINUX
from tests.support.git import commit_all, committed, git, write_hook
from tests.support.two_machines import connect

LINES = "".join(f"Line {number}.\n" for number in range(9))


@pytest.fixture
def machines(make_vault, tmp_path):
    desk = connect(make_vault("desk"), tmp_path / "remote")
    desk.write("Tides.md", LINES)
    with desk.opened():
        assert desk.call("commit")["pushed"]
        with (laptop := connect(make_vault("laptop"), tmp_path / "remote")).opened():
            yield desk, laptop


def change(vault, path, text):
    vault.write(path, text)
    return vault.call("commit")


def test_changes_on_both_machines_are_merged(machines):
    desk, laptop = machines
    for vault, line in ((desk, "Line 0."), (laptop, "Line 8.")):
        vault.sync()
        vault.write("MEMORY.md", f"{vault.read('MEMORY.md')}- own line of {vault.root.name}\n")
        vault.write(f"{vault.root.name}.md", f"Written at the {vault.root.name}.")
        result = change(vault, "Tides.md", LINES.replace(line, "Edited."))
        assert result["pushed"] and not result["problem"]

    assert desk.call("commit")["pulled"] == 3
    for vault in machines:
        assert vault.read("Tides.md").count("Edited.") == 2
        assert sorted(vault.find("written")) == ["desk.md", "laptop.md"]
        assert git(vault.root, "status", "--porcelain") == "" and not vault.problems()
        assert not vault.call("commit")["pushed"]
    assert desk.read("MEMORY.md") == laptop.read("MEMORY.md")
    assert desk.read("MEMORY.md").count("own line of") == 2


def test_a_conflict_changes_nothing_and_its_advice_works(machines):
    desk, laptop = machines
    desk.write("Zebra.md", "---\nprivate: true\n---\nDesk")
    laptop.write("Zebra.md", "---\nprivate: true\n---\nLaptop")
    change(desk, "Tides.md", "At noon.\n")
    problem = change(laptop, "Tides.md", "At dusk.\n")["problem"]

    assert "both changed Tides.md and 1 other file" in problem and "Zebra" not in problem
    assert "git pull --no-rebase" in laptop.problems()[""]
    assert laptop.read("Tides.md") == "At dusk.\n"
    assert git(laptop.root, "status", "--porcelain") == ""
    assert change(laptop, "New.md", "Commits go on.")["committed"]

    git(laptop.root, "pull", "--no-rebase", check=False)
    git(laptop.root, "checkout", "--ours", ".")
    commit_all(laptop.root)
    assert laptop.call("commit")["pushed"] and not laptop.problems()


@pytest.mark.parametrize("kind", ["staged", "ignored"])
def test_what_is_not_committed_is_not_overwritten(machines, kind):
    desk, laptop = machines
    git(laptop.root, "config", "merge.autoStash", "true")
    change(desk, "Plan.md", "Theirs")
    laptop.write("Plan.md", "Mine")
    if kind == "staged":
        git(laptop.root, "add", "Plan.md")
    else:
        laptop.write(".gitignore", "Plan.md")
    laptop.sync()

    assert "overwrite uncommitted changes to Plan.md" in laptop.call("commit")["problem"]
    assert laptop.read("Plan.md") == "Mine"


@pytest.mark.skipif(not IS_LINUX, reason="only Linux tells whether a file is open")
def test_a_save_after_gits_last_look_is_kept(machines, monkeypatch):
    desk, laptop = machines
    change(desk, "Tides.md", "Theirs\n")
    with open(laptop.root / "Tides.md", "a") as editor:

        def save(_):
            editor.write("Mine\n")
            editor.flush()

        monkeypatch.setattr(late_edits, "await_writers", save)
        assert laptop.call("commit")["pulled"] == 1

    (copy,) = laptop.root.glob("Tides (conflicted copy*")
    assert (laptop.read("Tides.md"), copy.read_text()) == ("Theirs\n", LINES + "Mine\n")
    assert copy.name in laptop.problems()


def test_a_push_that_is_overtaken_pulls_again(machines):
    desk, laptop = machines
    desk.write("Desk.md", "x")
    commit_all(desk.root)
    push = f'env -u GIT_DIR git -C "{desk.root}" push -q'
    # Once, just after the laptop's fetch.
    script = f'[ "$1" = committed ] && grep -q incoming && rm "$0" && {push}; true'
    write_hook(laptop.root, "reference-transaction", script)

    result = change(laptop, "Laptop.md", "y")

    assert result["pushed"] and not result["problem"]
    assert {"Desk.md", "Laptop.md"} <= committed(laptop.root)


def test_a_secondary_follows_and_commits_only_if_it_pushes(machines):
    desk, laptop = machines
    laptop.set("role", "secondary")
    laptop.set("git.push", "false")
    change(desk, "Otters.md", "They hold hands.")
    laptop.write("Mine.md", "From the laptop.")
    laptop.sync()
    result = laptop.call("commit")

    assert (result["committed"], result["pulled"]) == (False, 1)
    assert "Mine.md are not committed" in result["problem"]
    assert "hold hands" in laptop.read("MEMORY.md")
    laptop.set("git.push", "true")
    assert laptop.call("commit")["pushed"] and not laptop.problems()


def test_an_empty_repository_is_filled_and_an_unrelated_one_is_not(machines, make_vault, tmp_path):
    for name, outcome in (("empty", ""), ("unrelated", "share no history")):
        vault = connect(make_vault(name), tmp_path / "unused")
        git(vault.root, "remote", "set-url", "origin", tmp_path / "remote")
        if outcome:
            vault.write("Other.md", "x")
        with vault.opened():
            problem = vault.call("commit")["problem"]
        assert outcome in problem and bool(problem) == bool(outcome)
        assert (vault.root / "Tides.md").exists() == (not outcome)


def test_a_memory_file_that_one_machine_removes_and_the_other_changes_is_kept(machines):
    desk, laptop = machines
    laptop.sync()
    assert change(laptop, "MEMORY.md", f"{laptop.read('MEMORY.md')}- my line\n")["pushed"]
    desk.set("memory_index.enabled", False)
    result = desk.call("commit")
    assert result["committed"] and result["pushed"] and not result["problem"]
    assert "- my line" in desk.read("MEMORY.md")
