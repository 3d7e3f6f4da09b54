"""A commit that is cut off must not leave the index looking like the user's staged work."""

import os
import time

import pytest

from daemon.features.git import commit, repository
from tests.support.git import commit_all, committed, git, write_hook
from tests.support.vault import eventually

# Each runs after git has read Buoy.md for the index, and before it reads it for the commit.
EDITS = {
    "saved": "echo More. >> Buoy.md",
    "deleted": "rm -f Buoy.md",
    "moved": "mv Buoy.md Beacon.md",
}


def status(vault):
    return git(vault.root, "status", "--porcelain")


def staged(vault):
    return git(vault.root, "diff", "--cached", "--name-only", "--no-renames").split()


@pytest.fixture
def stopped(new_repo):
    """A committed vault with a new note and an edit, and no daemon."""
    commit_all(new_repo.root)
    new_repo.write("Buoy.md", "It is red.\n")
    new_repo.write("Tides.md", "High water is at dusk.\n")
    return new_repo


def kill_during_commit(vault, hook="exit 0", edit=":"):
    """Returns once the killed daemon's git has ended too. `edit` is a shell command."""
    root = vault.root
    vault.write("Anchor.md", "Git reads this one first.\n")
    vault.write(".git/info/attributes", "Anchor.md filter=editing\n")
    is_second_reading = "test -e .git/next-index-*"
    git(root, "config", "filter.editing.clean", f"cat; {is_second_reading} && {edit}; true")
    vault.start().sync()
    write_hook(root, "pre-commit", f"kill -9 {vault.process.pid}; {hook}")
    vault.set("git.quiet_seconds", 0.1)
    vault.run("config", "set", "git.schedule", "1s")
    vault.process.wait(60)
    vault.process = None
    eventually(lambda: not (root / ".git/index.lock").exists())
    (root / ".git/hooks/pre-commit").unlink()
    git(root, "config", "--unset", "filter.editing.clean")
    vault.set("git.schedule", "1d")


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_during_a_killed_commit_is_committed_later(stopped, edit):
    kill_during_commit(stopped, edit=edit)
    assert staged(stopped) == ["Buoy.md"]

    stopped.start()
    eventually(lambda: not staged(stopped))  # at once, or the user's next commit would hold it
    assert not stopped.call("commit")["problem"]
    assert status(stopped) == ""


def test_what_the_user_stages_after_a_killed_commit_stays_staged(stopped):
    kill_during_commit(stopped, edit=EDITS["deleted"])
    time.sleep(0.02)  # file times advance in ticks
    stopped.write("Tides.md", "Staged.\n")
    git(stopped.root, "add", "Tides.md")
    git(stopped.root, "rm", "-q", "--cached", "Ferry.md")
    stopped.write("Tides.md", "Staged, and more.\n")

    with stopped.opened():
        stopped.call("commit")

    assert staged(stopped) == ["Ferry.md", "Tides.md"]
    assert git(stopped.root, "show", ":Tides.md") == "Staged."


def test_a_killed_commit_that_was_refused_leaves_new_files_untracked(stopped):
    stopped.write("Gone.md", "Soon deleted.\n")
    kill_during_commit(stopped, hook="exit 1")
    (stopped.root / "Gone.md").unlink()
    stopped.write(".gitignore", "Buoy.md\n")
    git(stopped.root, "rm", "-qf", "Tides.md")

    with stopped.opened():
        stopped.call("commit")

    assert "Buoy.md" not in committed(stopped.root)
    assert status(stopped) == "D  Tides.md"


@pytest.mark.parametrize("most_pathspecs", [500, 0])
def test_a_git_that_dies_between_the_commit_and_the_index_is_made_good(
    repo, monkeypatch, most_pathspecs
):
    monkeypatch.setattr(commit, "_MAX_PATHSPECS", most_pathspecs)
    repo.write("Mine.md", "Staged.\n")
    repo.write(".env", "KEY=1")
    git(repo.root, "add", "Mine.md", ".env")
    repo.write("Tides.md", "At dusk.\n")
    repo.write("Buoy.md", "It is red.\n")
    (repo.root / "Ferry.md").unlink()
    hook = write_hook(repo.root, "reference-transaction", "test $1 != committed || kill -9 $PPID")
    assert repo.call("commit")["problem"]
    assert "Buoy.md" in committed(repo.root)
    hook.unlink()

    assert "index.lock" in repo.call("commit")["problem"]
    for lock in repo.root.glob(".git/*.lock"):
        lock.unlink()
    repo.call("commit")

    assert status(repo) == "A  .env\nA  Mine.md"


def test_a_save_during_a_commit_is_unstaged_once_another_git_lets_go(repo, monkeypatch):
    monkeypatch.setattr(commit, "_faster_mode", lambda _: "--only")
    repo.write(".gitattributes", "Tides.md filter=typing\n")
    git(repo.root, "config", "filter.typing.clean", "cat; echo More. >> %f")
    hook = write_hook(repo.root, "post-commit", "touch .git/index.lock")
    repo.write("Tides.md", "At dusk.\n")
    assert repo.call("commit")["committed"]
    git(repo.root, "config", "--unset", "filter.typing.clean")
    assert staged(repo) == ["Tides.md"]

    hook.unlink()
    (repo.root / ".git/index.lock").unlink()
    assert not repo.call("commit")["problem"]
    assert status(repo) == ""


def test_git_has_all_its_input_before_it_starts(repo, monkeypatch):
    """If the daemon died while it wrote, half a list of paths could mean all of them."""

    def start(*words, **options):
        sizes.append(os.fstat(options["stdin"].fileno()).st_size)
        return start_git(*words, **options)

    sizes, start_git, opened = [], repository.start_git, repo.app.autocommit.repository()
    monkeypatch.setattr(repository, "start_git", start)

    assert opened.blob_id(b"x" * 200_000, "Tides.md")
    assert sizes[-1] == 200_000
