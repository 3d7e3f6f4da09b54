import pytest

from indexers.base.errors import NotewatchError
from tests.support.git import commit_all, git

LONG = "".join(f"Line {number} of the timetable.\n" for number in range(20))


def save(vault, path, text):
    vault.write(path, text)
    assert vault.call("commit")["committed"]


def changes(vault, note, **params):
    return [
        (v["change"], v["path"]) for v in vault.call("history", note=note, **params)["versions"]
    ]


def test_history_and_restore_follow_renames(repo):
    save(repo, "Bus.md", LONG)
    save(repo, "Bus.md", LONG + "Added.\n")
    (repo.root / "Bus.md").rename(repo.root / "Coach.md")
    assert changes(repo, "Coach") == [("edited", "Bus.md"), ("added", "Bus.md")]
    repo.call("commit")
    assert changes(repo, "coach")[0] == ("renamed", "Coach.md")

    first = repo.call("history", note="Coach")["versions"][-1]["commit"]
    assert repo.call("restore", note="Coach", version=first, preview=True)["text"] == LONG
    assert repo.read("Coach.md") != LONG
    assert repo.call("restore", note="Coach", version=first[:7])["kept"] == []
    assert repo.read("Coach.md") == LONG


def test_a_path_may_be_typed_from_the_current_folder(vault):
    git(vault.root, "init", "-q")
    vault.set("embedding.provider", "none")
    for path in ("Plan.md", "Trips/Plan.md"):
        vault.write(path, path)
    commit_all(vault.root)
    (vault.root / "Trips/Plan.md").unlink()
    assert vault.cli("restore", "./Plan.md", cwd=vault.root / "Trips")["path"] == "Trips/Plan.md"


def test_a_copy_does_not_inherit_its_templates_past(repo):
    save(repo, "Template.md", LONG)
    save(repo, "Monday.md", LONG)
    assert changes(repo, "Monday") == [("added", "Monday.md")]


def test_a_deleted_note_comes_back_by_its_name(repo):
    save(repo, "Trips/Bus [1].md", b"caf\xe9 omnibus\r\n")
    (repo.root / "Trips/Bus [1].md").unlink()
    (repo.root / "Trips").rmdir()
    repo.call("commit")

    assert repo.call("restore", note="bus [1]")["path"] == "Trips/Bus [1].md"
    assert (repo.root / "Trips/Bus [1].md").read_bytes() == b"caf\xe9 omnibus\r\n"
    assert repo.find("omnibus") == ["Trips/Bus [1].md"]


def test_a_restore_keeps_uncommitted_text(repo):
    for text in ("Never committed.", "Nor this."):
        repo.write("Tides.md", text)
        (kept,) = repo.call("restore", note="Tides")["kept"]
        assert repo.read(kept) == text
        assert repo.read("Tides.md") == "High water is at noon.\n"
    assert len(list(repo.root.glob(".trash/*"))) == 2
    assert git(repo.root, "diff", "--cached") == ""


def test_a_restore_by_claude_is_listed_among_its_writes(repo):
    save(repo, "Tides.md", "At dusk.\n")
    for preview in (True, False):
        repo.call("restore", note="Tides", preview=preview, for_claude=True)
    events = repo.call("activity")["events"]
    assert [(e["event"], e["wrote"]) for e in events] == [("restore", True), ("restore", False)]


def test_claude_sees_no_private_or_restricted_version(repo):
    repo.set("claude.exclude", "Work")
    save(repo, "Work/Pay.md", LONG)
    save(repo, "Plan.md", "---\nprivate: true\n---\nSecret")
    private = repo.call("history", note="Plan")["versions"][0]["commit"]
    for note in ("Pay", "Work/Pay.md", "Plan"):
        for method in ("history", "restore"):
            with pytest.raises(NotewatchError, match="There is no note"):
                repo.call(method, note=note, for_claude=True)
    (repo.root / "Work/Pay.md").rename(repo.root / "Pay.md")
    save(repo, "Plan.md", "Public")

    assert changes(repo, "Pay", for_claude=True) == [("renamed", "Pay.md")]
    assert changes(repo, "Plan", for_claude=True) == [("edited", "Plan.md")]
    with pytest.raises(NotewatchError, match="none of the versions"):
        repo.call("restore", note="Plan", version=private, preview=True, for_claude=True)


@pytest.mark.parametrize("new", ["Diary/Other.md", "Ignored/Bus.md", "Private.md"])
def test_a_note_that_is_moved_and_held_back_has_no_history_under_its_old_name(repo, new):
    repo.set("claude.exclude", "Diary, Ignored")
    repo.write(".gitignore", "Ignored/")
    save(repo, "Bus.md", "At the hideout.")
    (repo.root / "Tides.md").unlink()
    assert changes(repo, "Tides.md", for_claude=True) == [("added", "Tides.md")]
    repo.call("commit")
    (repo.root / "Bus.md").unlink()
    repo.write(new, "---\nprivate: true\n---\n" * (new == "Private.md") + LONG)
    for _ in ("before the commit", "after it"):
        repo.sync()
        with pytest.raises(NotewatchError, match="There is no note"):
            repo.call("history", note="Bus.md", for_claude=True)
        repo.call("commit")
    save(repo, "Bus.md", "A new note.")
    assert changes(repo, "Bus.md", for_claude=True) == [("added", "Bus.md")]
    assert len(changes(repo, "Tides.md", for_claude=True)) == 2


def test_claude_gets_no_old_generated_list_and_no_version_with_a_broken_header(repo):
    save(repo, "Bus.md", "---\nprivate: true\n---\nAt the hideout.")
    save(repo, "Bus.md", "---\nxprivate: true\n---\nAt the hideout.")
    block = "<!-- notewatch:start -->\n- [Bus](Bus.md) — At the hideout.\n<!-- notewatch:end -->"
    save(repo, "Bus.md", f"{block}\nAt ten.")
    repo.sync()
    for method, params in (("history", {"diff": True}), ("read", {})):
        reply = str(repo.call(method, note="Bus", for_claude=True, **params))
        assert "At ten" in reply and "hideout" not in reply


def test_a_restore_does_not_publish_a_private_note(repo):
    save(repo, "Tides.md", "---\nprivate: true\n---\nHigh water is at noon.\n")
    with pytest.raises(NotewatchError, match="is private"):
        repo.call("restore", note="Tides")


@pytest.mark.parametrize("note", ["../x", ".git/config", "/etc/hostname", "Out/a.md", "Nothing"])
def test_only_files_of_the_vault_are_reached(repo, tmp_path, note):
    (tmp_path / "a.md").write_text("x")
    (repo.root / "Out").symlink_to(tmp_path)
    with pytest.raises(NotewatchError, match=r"not a note|symbolic link|no note"):
        repo.call("restore", note=note)


@pytest.mark.parametrize(("autocrlf", "commits"), [("true", False), ("false", True)])
def test_each_restore_goes_one_version_back(repo, autocrlf, commits):
    git(repo.root, "config", "core.autocrlf", autocrlf)
    texts = ["one\n", "two\n", "one\n", "three\n"]
    for text in texts:
        save(repo, "Bus.md", text)

    for text in reversed(texts[:-1]):
        assert repo.call("restore", note="Bus")["kept"] == []
        assert (repo.root / "Bus.md").read_bytes() == text.encode()
        if commits:
            repo.call("commit")
    with pytest.raises(NotewatchError, match="no earlier version"):
        repo.call("restore", note="Bus")
    save(repo, "Bus.md", "four\n")
    repo.call("restore", note="Bus")
    assert repo.read("Bus.md") == ("one\n" if commits else "three\n")


def test_a_name_that_git_spells_otherwise_has_its_history(repo):
    save(repo, "Caf\u00e9.md", LONG)
    (repo.root / "Caf\u00e9.md").rename(repo.root / "Cafe\u0301.md")
    repo.write("Cafe\u0301.md", "All new.")
    repo.sync()
    assert [change for change, _ in changes(repo, "café")] == ["added"]
    assert repo.call("history", note="tides")["path"] == "Tides.md"


def test_diffs_for_claude_are_masked_and_skip_private_versions(repo):
    save(repo, "Bus.md", "At nine.\n")
    save(repo, "Bus.md", "---\nprivate: true\n---\nAt the hideout.\n")
    save(repo, "Bus.md", "At ten.\npassword: hunter2\n")

    def diffs(**params):
        return [
            v["diff"] for v in repo.call("history", note="Bus", diff=True, **params)["versions"]
        ]

    assert "-At the hideout.\n" in diffs(limit=1)[0] and "+password: hunter2" in diffs()[0]
    assert diffs(for_claude=True) == [
        "@@ -1 +1,2 @@\n-At nine.\n+At ten.\n+password: [masked]",
        "@@ -0,0 +1 @@\n+At nine.",
    ]
