import os
import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.features.git import guards, repository
from indexers.base.errors import NotewatchError
from tests.support.git import commit_all, committed, git, write_hook


def message(vault):
    return git(vault.root, "log", "-1", "--format=%B")


def test_a_commit_names_the_notes(repo):
    repo.write("Tides.md", "High water is at dusk.\n")
    repo.write("Boats/Bob's [1] *.md", "A dinghy.")
    (repo.root / "Ferry.md").rename(repo.root / "Boats/Crossing.md")

    assert repo.call("commit")["reason"] == "Add Bob's [1] *; move Crossing; update Tides"
    assert "Move Ferry.md -> Boats/Crossing.md" in message(repo)
    assert "at dusk" in repo.read("MEMORY.md")
    assert git(repo.root, "status", "--porcelain") == ""
    again = repo.call("commit")
    assert (again["committed"], again["reason"]) == (False, "Nothing to commit.")


def test_held_back_notes_are_committed_but_never_named(repo):
    repo.set("claude.exclude", "Work")
    repo.write(".notewatchignore", "Diary/\n")
    secrets = {
        "Zebra.md": "---\nprivate: true\n---\nx",
        "Diary/Zebra2.md": "y",
        "Work/Zebra3.md": "z",
    }
    for path, text in secrets.items():
        repo.write(path, text)
    repo.call("commit")
    assert secrets.keys() <= committed(repo.root)
    (repo.root / "Zebra.md").rename(repo.root / "Zebra4.md")
    (repo.root / "Ferry.md").rename(repo.root / "Diary/Zebra5.md")
    repo.call("commit")
    for path in ("Zebra4.md", "Diary/Zebra2.md"):
        (repo.root / path).unlink()

    assert repo.call("commit")["committed"]
    assert "Zebra" not in git(repo.root, "log", "--format=%B")


def test_a_failure_does_not_name_a_private_note(repo):
    repo.write("Zebra.md", "---\nprivate: true\n---\nx")
    write_hook(
        repo.root, "pre-commit", "echo 'error: Zebra.md is untidy' >&2; echo stripes; exit 1"
    )

    assert "is untidy" in repo.call("commit")["reason"]
    assert not {"Zebra", "stripes"} & set(str(repo.call("status")).replace(".", " ").split())
    assert git(repo.root, "status", "--porcelain") == "?? Zebra.md"


@pytest.mark.parametrize("notes", [1, 600])
def test_keys_big_files_and_clutter_are_not_added(repo, notes):
    repo.write(".gitignore", "ignored.md\n.trash/\nnode_modules\n")
    unwanted = [
        *(".env", "App/.env.local", ".obsidian/workspace.json", ".obsidian/plugins/ai/data.json"),
        *(".1f.notewatch-tmp", "A/.2e.notewatch-tmp", ".trash/Old.md", "ignored.md", "Sub/a.md"),
    ]
    for path in (*unwanted, ".obsidian/app.json", *(f"N/{n}.md" for n in range(notes))):
        repo.write(path, "{}")
    git(repo.root / "Sub", "init", "-q")
    os.truncate(repo.write("Film.mp4", ""), 101 * 10**6)

    result = repo.call("commit")

    assert "Film.mp4 is over 50 MB (git.max_file_mb)" in result["left_out"]
    assert {"N/0.md", ".obsidian/app.json"} <= committed(repo.root)
    assert not {*unwanted, "Sub", "Film.mp4"} & committed(repo.root)


def test_staged_work_is_left_and_the_users_next_commit_reverts_nothing(repo):
    repo.write("Tides.md", "Staged.\n")
    git(repo.root, "add", "Tides.md")
    repo.write("Tides.md", "Staged, and more.\n")
    repo.write("Ferry.md", "Ours.\n")
    repo.write("New.md", "Ours too.\n")

    assert repo.call("commit")["left_out"] == ["Tides.md has staged changes"]
    assert git(repo.root, "status", "--porcelain") == "MM Tides.md"
    assert "Staged changes keep Tides.md out" in repo.problems()[""]
    git(repo.root, "commit", "-qm", "Mine")
    assert git(repo.root, "show", "--format=", "--name-only") == "Tides.md"
    assert repo.call("commit")["reason"] == "Update Tides"


@pytest.mark.parametrize("path", [".env", "Sub"])
def test_what_is_staged_while_a_commit_is_prepared_stays_staged(repo, monkeypatch, path):
    repo.write(".env", "KEY=1")
    repo.write("Sub/a.txt", "x")
    git(repo.root / "Sub", "init", "-q")
    commit_all(repo.root / "Sub")
    monkeypatch.setattr(guards, "await_index", lambda _: git(repo.root, "add", path))
    repo.write("Tides.md", "Ours.\n")

    assert repo.call("commit")["committed"]
    assert git(repo.root, "diff", "--cached", "--name-only") == path


@pytest.mark.parametrize("most_pathspecs", [500, 0])
def test_a_save_while_git_commits_is_not_left_staged(repo, monkeypatch, most_pathspecs):
    """Git reads a file once for the index and once for the commit. The filter saves in between."""
    monkeypatch.setattr("daemon.features.git.commit._MAX_PATHSPECS", most_pathspecs)
    monkeypatch.setattr("daemon.features.git.commit._faster_mode", lambda _: "--only")
    repo.write(".gitattributes", "Tides.md filter=typing\n")
    git(repo.root, "config", "filter.typing.clean", "cat; echo More. >> %f")
    repo.write("Tides.md", "At dusk.\n")
    assert repo.call("commit")["committed"]

    git(repo.root, "config", "--unset", "filter.typing.clean")
    assert not repo.call("commit")["problem"]
    assert git(repo.root, "status", "--porcelain") == ""


def test_the_commit_is_held_when_most_notes_vanish(repo):
    for number in range(10):
        repo.write(f"Old/{number}.md", f"Note {number}")
    repo.call("commit")
    (repo.root / "Old").rename(repo.root / "New")
    assert repo.call("commit")["committed"]  # moving is not vanishing
    shutil.rmtree(repo.root / "New")

    assert not repo.call("commit")["committed"]
    assert "10 of 12 notes" in repo.problems()[""]
    assert "notewatch commit --confirm" in repo.problems()[""]
    assert repo.call("commit", confirm=True)["committed"]
    assert not repo.problems()


def test_the_advice_for_a_held_commit_keeps_uncommitted_edits(repo):
    names = [f"Old/{number}.md" for number in range(5)] + ["*.md"]
    for name in names:
        repo.write(name, name)
    repo.call("commit")
    for name in names:
        (repo.root / name).unlink()
    repo.write("Tides.md", "Days of work.")

    (advice,) = re.findall("`(git .*?)`", repo.call("commit")["reason"])
    subprocess.run(advice, shell=True, cwd=repo.root, check=True)
    assert [repo.read(name) for name in names] == names
    assert repo.call("commit")["reason"] == "Update Tides"
    assert repo.read("Tides.md") == "Days of work."


def test_a_long_subject_says_what_happened_to_the_note_that_it_names(repo):
    (repo.root / "Ferry.md").unlink()
    for number in range(9):
        repo.write(f"Harbour number {number}.md", f"Berth {number}")
    assert repo.call("commit")["reason"] == "Delete Ferry and change 9 other files"


def test_a_note_that_icloud_evicted_is_not_a_deletion(repo):
    (repo.root / "Ferry.md").rename(repo.root / ".Ferry.md.icloud")
    repo.write("New.md", "x")

    assert repo.call("commit")["committed"]
    assert committed(repo.root) == {"Ferry.md", "Tides.md", "New.md", "MEMORY.md"}


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["merge", "other"], "merge is unfinished"),
        (["rebase", "other"], "rebase is unfinished"),
        (["cherry-pick", "other"], "cherry-pick is unfinished"),
        (["revert", "--no-commit", "HEAD"], "revert is unfinished"),
        (["checkout", "--detach"], "HEAD is detached"),
    ],
)
def test_nothing_is_touched_in_the_middle_of_the_users_work(repo, words, reason):
    for branch in (["-b", "other"], ["main"]):
        git(repo.root, "checkout", *branch)
        repo.write("Tides.md", f"On {branch}.\n")
        commit_all(repo.root)
    git(repo.root, *words, check=False)
    repo.write("New.md", "x")
    before = git(repo.root, "status", "--porcelain=v2", "--branch", "New.md", "Tides.md")

    assert reason in repo.call("commit")["reason"]
    assert git(repo.root, "status", "--porcelain=v2", "--branch", "New.md", "Tides.md") == before


def test_an_unfinished_revert_is_noticed_without_its_file(repo):
    """A reftable has none. Git before 2.45 has no reftables, but it too finds the name in refs/."""
    repo.write("Tides.md", "At dusk.\n")
    commit_all(repo.root)
    git(repo.root, "revert", "--no-commit", "HEAD")
    if (file := repo.root / ".git/REVERT_HEAD").exists():
        file.rename(repo.root / ".git/refs/REVERT_HEAD")
        (repo.root / ".git/reftable").mkdir()
    assert "revert is unfinished" in repo.call("commit")["reason"]


def test_conflict_markers_are_skipped_unless_they_are_an_example(repo):
    conflict = "<<<<<<< HEAD\r\nnoon\r\n=======\r\ndusk\r\n>>>>>>> other\r\n"
    repo.write("Tides.md", conflict)
    result = repo.call("commit")
    assert not result["committed"] and "Tides.md has conflict markers" in result["reason"]

    repo.write("Git.md", f"```\n{conflict}```\n")
    assert repo.call("commit")["reason"] == "Add Git"
    assert "conflict markers" in repo.problems()[""]


def test_a_foreign_lock_is_reported_and_left(repo):
    lock = repo.write(".git/index.lock", "")
    repo.write("New.md", "x")

    assert not repo.call("commit")["committed"]
    assert "index.lock" in repo.problems()[""] and "Last commit just now" in repo.problems()[""]
    lock.unlink()
    assert repo.call("commit")["committed"]


@pytest.mark.parametrize("hanging", ["pre-commit", "post-commit", "signer"])
def test_a_hanging_hook_or_signer_is_ended_and_leaves_no_lock(repo, hanging):
    repo.set("git.timeout_seconds", 2)
    hook = write_hook(repo.root, hanging, "sleep 600")
    git(repo.root, "config", "gpg.program", hook)
    git(repo.root, "config", "commit.gpgsign", str(hanging == "signer"))
    repo.write("New.md", "x")

    culprit = "signing program" if hanging == "signer" else f"git hook {hanging}"
    assert f"was stopped after 2 s. The {culprit}" in repo.call("commit")["reason"]
    assert not list(repo.root.glob(".git/*.lock"))
    hook.unlink()
    repo.set("git.timeout_seconds", 120)
    git(repo.root, "config", "commit.gpgsign", "false")
    repo.call("commit")
    assert "New.md" in committed(repo.root)
    assert git(repo.root, "status", "--porcelain") == ""


def test_the_users_identity_is_used_and_a_missing_one_gets_a_default(repo):
    assert git(repo.root, "log", "-1", "--format=%an") == "notewatch"
    git(repo.root, "config", "user.name", "Bea")
    repo.write("New.md", "x")
    repo.call("commit")
    assert git(repo.root, "log", "-1", "--format=%an") == "Bea"


def test_it_is_off_for_obsidian_git_and_on_a_secondary(repo):
    repo.write(".obsidian/community-plugins.json", '["obsidian-git"]')
    assert "obsidian-git" in repo.call("commit")["reason"]
    repo.set("git.enabled", "true")
    repo.set("role", "secondary")
    assert "secondary" in repo.call("commit")["reason"]
    repo.set("role", "primary")
    assert repo.call("commit")["committed"]


def test_inside_a_larger_repository_it_is_opt_in_and_commits_only_the_vault(make_vault):
    vault = make_vault("project/notes")
    project = vault.root.parent
    git(project, "init", "-q")
    vault.set("embedding.provider", "none")
    for name in ("code.py", "staged.py"):
        (project / name).write_text("pass")
    git(project, "add", "staged.py")
    vault.write("A.md", "First")
    with vault.opened():
        assert "larger repository" in vault.call("commit")["reason"]
        vault.set("git.enabled", "true")
        assert vault.call("commit")["reason"] == "Add A"
        vault.write("A.md", "Second")
        assert vault.call("restore", note="A")["kept"]

    assert vault.read("A.md") == "First"
    assert committed(project) == {"notes/A.md", "notes/MEMORY.md"}
    assert git(project, "status", "--porcelain", "*.py") == "A  staged.py\n?? code.py"


def test_pushing_is_opt_in_and_a_diverged_remote_is_reported(repo, tmp_path):
    remote, other = tmp_path / "remote", tmp_path / "other"
    git(tmp_path, "init", "-q", "--bare", "-b", "main", remote)
    git(repo.root, "remote", "add", "origin", remote)
    git(repo.root, "config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
    assert not repo.call("commit")["pushed"] and not git(remote, "branch")
    repo.set("git.push", "true")
    assert repo.call("commit")["pushed"]
    git(tmp_path, "clone", "-q", remote, other)
    (other / "Theirs.md").write_text("x")
    commit_all(other)
    git(other, "push", "-q")
    repo.write("Ours.md", "y")

    result = repo.call("commit")

    assert result["committed"] and not result["pushed"]
    assert "diverged" in repo.problems()[""]
    assert "Theirs.md" in committed(remote)
    assert git(repo.root, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/main"


def test_after_any_edits_the_commit_equals_the_vault(repo):
    names = st.sampled_from(["a.md", "-b.md", ":c.md", "d/é *.md", "d/[e].md", "f\n.md", "g.png"])

    @settings(max_examples=15)
    @given(st.dictionaries(names, st.none() | st.sampled_from(["x", "y"]), min_size=1))
    def check(edits):
        for path, text in edits.items():
            repo.write(path, text) if text else (repo.root / path).unlink(missing_ok=True)
        assert not repo.call("commit", confirm=True)["problem"]
        assert git(repo.root, "status", "--porcelain") == ""

    check()


def test_turning_on_push_says_that_private_notes_go_too(vault):
    assert "private and excluded notes" in vault.run("config", "set", "git.push", "true").stderr


def test_the_attachment_of_a_private_note_is_not_named(repo):
    repo.write("Diary.md", "---\nprivate: true\n---\n![[Zebra.mp4]]")
    os.truncate(repo.write("Zebra.mp4", ""), 101 * 10**6)

    result = repo.call("commit")

    assert result["left_out"] and "Zebra" not in str([result, repo.call("status")])


def test_keys_and_other_tools_data_are_known_by_their_kind(repo):
    key = '{"apiKey": "sk-proj-A1b2C3d4E5f6G7h8I9j0K1l2"}'
    unwanted = {
        ".obsidian/plugins/ai/secrets.json": "{}",
        ".obsidian/plugins/ai/data.json.bak": "{}",
        ".obsidian/plugins/ai/store/0.bin": "x",
        ".obsidian/copilot-index-3f.json": "{}",
        ".obsidian/sync-login.json": key,
        ".tool/auth.json": "{}",
        ".tool/creds.yml": "a: b",
        ".tool/run.sh": "export DB_PASS=Tr0ub4dor3",
        ".tool/login.yaml": "user: ana",
        ".smart-env/multi/Tides_md.ajson": "{}",
        ".other/state.json": "{}",
        "Deploy/config.yml.old": "password: Tr0ub4dor&3",
        "Deploy/id_ed25519": "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXk" * 4,
    }
    wanted = {
        ".obsidian/plugins/ai/main.js": "x",
        ".obsidian/hotkeys.json": '{"a": [{"modifiers": ["Mod"], "key": "ArrowLeft"}]}',
        ".obsidian/snippets/index.css": "a {}",
        ".claude/commands/review.md": "Review.",
        ".github/workflows/pages.yml": "on: push",
        ".notewatchignore": "Secrets/",
        "Secrets/Keys.md": key,
        "Data/tides.json": "[1]",
    }
    for path, text in (unwanted | wanted).items():
        repo.write(path, text)
    for path in (".tool/login.yaml", "Secrets/Keys.md"):
        (repo.root / path).chmod(0o600)

    assert any("seems to hold a key" in remark for remark in repo.call("commit")["left_out"])
    assert committed(repo.root) - {"Tides.md", "Ferry.md", "MEMORY.md"} == wanted.keys()


def test_edits_in_a_submodule_are_a_problem_until_they_are_committed(repo):
    repo.write("Shared/Plan.md", "First")
    git(repo.root / "Shared", "init", "-q")
    commit_all(repo.root / "Shared")
    git(repo.root, "submodule", "add", "./Shared", "Shared")
    commit_all(repo.root)
    repo.write("Shared/Plan.md", "Second")

    repo.sync()
    with pytest.raises(NotewatchError, match="Edits in Shared get no history"):
        repo.app.autocommit.check()
    assert "Edits in Shared" in repo.call("commit")["problem"]
    commit_all(repo.root / "Shared")
    assert not repo.call("commit")["problem"]


def test_a_folder_whose_name_is_not_utf8_is_committed_and_breaks_nothing(repo):
    repo.write(os.fsdecode(b"Caf\xe9/Menu.md"), "Soup")
    repo.write("New.md", "Otters")

    assert repo.call("commit")["files"] == 2
    repo.sync()
    assert repo.find("otters") == ["New.md"]
    assert ["UTF-8" in message for message in repo.problems().values()] == [True]


def test_a_missing_git_lfs_is_named(repo, monkeypatch, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("git", "sh", "awk", "cat", "grep", "mktemp", "rm", "sed", "tr"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(programs))
    repo.write(".gitattributes", "*.mp4 filter=lfs\n")
    repo.write("Film.mp4", "frames")

    assert "`git-lfs` is not on" in repo.call("commit")["problem"]
    assert ".gitattributes" in committed(repo.root) and "Film.mp4" not in committed(repo.root)
    commit_all(repo.root)
    git(repo.root, "config", "filter.lfs.process", "git-lfs filter-process")
    git(repo.root, "config", "filter.lfs.required", "true")
    repo.write("Film.mp4", "FRAMES")
    assert "`git-lfs` is not on" in repo.call("commit")["reason"]


def test_a_commit_that_is_slow_by_its_size_blames_no_hook(repo, monkeypatch, tmp_path):
    def start_stuck(folder, *words, **options):
        if "commit" in words:  # git, with no child, and never done
            words = ("hash-object", str(fifo))
        return start_git(folder, *words, **options)

    os.mkfifo(fifo := tmp_path / "endless")
    start_git = repository.start_git
    repo.set("git.timeout_seconds", 3)
    monkeypatch.setattr(repository, "start_git", start_stuck)
    os.truncate(repo.write("Film.mp4", ""), 2 * 10**6)

    assert "Git itself was still working, on 2.0 MB in 1 file" in repo.call("commit")["reason"]
