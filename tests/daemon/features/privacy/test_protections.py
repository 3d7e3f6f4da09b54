import json
import os
import shutil
from pathlib import Path

import pytest

from daemon.features.privacy.offline import remember_rules
from daemon.features.status.report import offline_status
from indexers.base.errors import NotewatchError
from indexers.privacy.audience import Audience
from tests.support.git import git
from tests.support.pictures import canvas

PRIVATE = "---\nprivate: true\n---\n"
RULES = {
    "claude.exclude": lambda vault, on: vault.set("claude.exclude", "Life/Diary" if on else "[]"),
    "folder": lambda vault, on: vault.write(".notewatchignore", "/Life/Diary/" if on else "#"),
    "glob": lambda vault, on: vault.write(".notewatchignore", "Life/Diary/*" if on else "#"),
    "obsidian": lambda vault, on: vault.write(
        ".obsidian/app.json", json.dumps({"userIgnoreFilters": ["/^life.diary/"] if on else []})
    ),
}


def seen(vault, word="zebra"):
    vault.sync()
    return set(vault.find(word, for_claude=True))


def move(vault, old, new):
    (vault.root / new).parent.mkdir(parents=True, exist_ok=True)
    (vault.root / old).rename(vault.root / new)


def copy_and_delete(vault, old, new):
    shutil.copytree(vault.root / old, vault.root / new)
    shutil.rmtree(vault.root / old)


@pytest.fixture
def diary(vault):
    for name in ("a", "b", "c", "Old/d"):
        vault.write(f"Life/Diary/{name}.md", f"A zebra, on day {name}.")
    vault.write("Work/Plan.md", "The plan.")
    return vault


@pytest.mark.parametrize("rule", RULES)
def test_a_folder_stays_held_back_until_its_rule_is_removed(diary, rule):
    RULES[rule](diary, True)
    with diary.opened():
        assert not seen(diary) and not diary.problems()
        move(diary, "Life", "Home")
        diary.write("Home/Diary/new.md", "Another zebra.")
        diary.app.pipeline.refresh(["Home/Diary/new.md"])  # its event may be the first
        assert not diary.find("zebra", for_claude=True) and not seen(diary)
        assert list(diary.problems()) == ["Home/Diary"]
    copy_and_delete(diary, "Home/Diary", "Journal")
    diary.write("Journal/a.md", "An edited zebra.")
    offline = offline_status(diary.paths, "Journal/b.md")
    assert [problem.path for problem in offline.problems] == ["Journal"]
    assert ("under another name" in offline.note.reason) == (rule != "claude.exclude")
    with diary.opened():
        assert not seen(diary)
        assert "privacy release Journal" in diary.problems()["Journal"]
        assert not diary.app.views[Audience.CLAUDE].allows("Home/Diary/b.md")  # as git knows it
        move(diary, "Journal/b.md", "Work/b.md")
        assert seen(diary) == {"Work/b.md"}
        if rule != "claude.exclude":
            assert not diary.state_holds("Journal") and not diary.state_holds("edited")
        RULES[rule](diary, False)
        assert len(seen(diary)) == 5 and not diary.problems()


def test_doubtful_moves_are_held_back_until_released(diary):
    diary.set("claude.exclude", "Life/Diary")
    with diary.opened():
        diary.sync()
        move(diary, "Life/Diary/Old", "Work/Old")
        shutil.copy(diary.root / "Life/Diary/c.md", diary.root / "Copy.md")
        for name in "ab":
            move(diary, f"Life/Diary/{name}.md", f"Work/{name}.md")
        assert not seen(diary) and seen(diary, "plan") == {"Work/Plan.md"}
        assert set(diary.problems()) == {"Copy.md", "Work/Old", "Work/a.md", "Work/b.md"}
        held = {file["path"]: file for file in diary.call("privacy")["held"]}
        assert held["Work/Old/d.md"]["from"] == "claude" and len(held) == 5
        for method in ("privacy", "privacy release"):
            with pytest.raises(NotewatchError, match="Only the user"):
                diary.call(method, for_claude=True)
        with pytest.raises(NotewatchError, match=r"in claude\.exclude"):
            diary.call("privacy release", path="Life/Diary")
        assert diary.call("privacy release", path="work/old/d")["released"] == ["Work/Old/d.md"]
        diary.call("privacy release", path="Copy.md")
        diary.write("Work/Old/e.md", "A new zebra.")
    assert diary.run("privacy", "release", "Work/a.md").stdout == "Released 1 file.\n"
    remember_rules(diary.paths)  # it scans without the index, and sees the released copy as new
    held = diary.run("privacy").stdout
    assert "Work/b.md" in held and "Copy.md" not in held
    with diary.opened():
        assert seen(diary) == {"Work/Old/d.md", "Copy.md", "Work/a.md"}
        diary.call("privacy release", path="Work")
        assert len(seen(diary)) == 5 and not diary.problems()


def test_a_rename_that_is_replayed_file_by_file_ends_held_back(diary):
    diary.set("claude.exclude", "Life/Diary")
    shutil.rmtree(diary.root / "Life/Diary/Old")
    with diary.opened():
        for name in "abc":
            diary.sync()
            move(diary, f"Life/Diary/{name}.md", f"Journal/{name}.md")
        assert not seen(diary)


def test_a_rule_holds_if_the_folder_is_renamed_before_the_next_scan(diary):
    diary.set("claude.exclude", "Life/Diary/Old")
    remember_rules(diary.paths)  # as `config set` does
    move(diary, "Life/Diary/Old", "Older")
    with diary.opened():
        assert len(seen(diary)) == 3
    diary.write(".notewatchignore", "Diary/")
    move(diary, "Life/Diary", "Journal")
    with diary.opened():
        assert not seen(diary)


def test_a_rule_that_names_one_note_follows_it(open_vault):
    open_vault.write(".notewatchignore", "Secret.md")
    open_vault.write("Secret.md", "A zebra.")
    open_vault.sync()
    move(open_vault, "Secret.md", "Work/Other.md")
    open_vault.write("Work/Other.md", "The zebra, edited.")
    assert not seen(open_vault)


def test_a_reused_inode_or_a_template_is_not_taken_for_a_held_back_note(open_vault):
    vault = open_vault
    vault.set("claude.exclude", "Diary")
    vault.write("Diary/a.md", "Secret.")
    for path in ("Template.md", "Diary/blank.md"):
        vault.write(path, "# Zebra of the day")
    vault.sync()
    (vault.root / "Diary/a.md").unlink()
    vault.write("New.md", "A zebra.")
    vault.write("Today.md", "# Zebra of the day")
    assert seen(vault) == {"New.md", "Template.md", "Today.md"}


@pytest.mark.parametrize("folder", ["Templates", "Meta/Forms"])
def test_a_note_from_an_excluded_template_is_not_held_back(vault, folder):
    vault.set("claude.exclude", "Diary")
    vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": [f"{folder}/"]}))
    vault.write(".obsidian/templates.json", '{"folder": "Meta/Forms"}')
    for path in (f"{folder}/Day.md", "Diary/blank.md"):
        vault.write(path, "# Zebra of the day")
    with vault.opened():
        vault.sync()
        vault.write("Monday.md", "# Zebra of the day")
        move(vault, "Diary", "Journal")
        assert seen(vault) == {"Monday.md"}
    vault.write("Tuesday.md", "# Zebra of the day")
    shutil.copytree(vault.root / folder, vault.root / "Backup")
    with vault.opened():
        assert seen(vault) == {"Monday.md", "Tuesday.md"}


TYPOS = [
    "x" + PRIVATE,
    "x\n" + PRIVATE,
    "# Title\n\n" + PRIVATE,
    "<%* tp.file.rename('a') -%>\n" + PRIVATE,
    f"<<<<<<< HEAD\n{PRIVATE}=======\n---\nprivate: false\n---\n>>>>>>> other\n",
    "--\ntags:\n  - a\nprivate: true\n---\n",
    "---\nprivate: true\n--\n",
    "\u2014\nprivate: true\n\u2014\n",
    "private: true\n---\n",
    "---\n---\nprivate: true\n---\n",
    "---\ntitle: a\n---\n" + PRIVATE,
    " " + PRIVATE,
    "----\nprivate: true\n---\n",
    "--- private: true\n---\n",
    "# Title\r\n---\r\nprivate:\u00a0on\r\n---\r\n",
    "> ---\n> private: true\n> ---\n",
    "---\nprivate\uff1atrue\n---\n",
]
ONLY_IF_IT_WAS_PRIVATE = [
    "```\n" + PRIVATE + "```\n",
    "---\nxprivate: true\n---\n",
    "---private: true ---",
    "---\nprivate true\n---\n",
]


def test_a_typo_in_the_header_publishes_nothing_and_is_named(open_vault):
    vault = open_vault
    vault.write("Manual.md", f"Zebra says:\n\n```yaml\n{PRIVATE}```\nUse `private: true`.")
    for number in range(len(ONLY_IF_IT_WAS_PRIVATE)):
        vault.write(f"{number}.md", f"{PRIVATE}A zebra {number}.")
    vault.sync()
    for number, header in enumerate([*ONLY_IF_IT_WAS_PRIVATE, *TYPOS]):
        vault.write(f"{number}.md", f"{header}A zebra {number}.")
    move(vault, "0.md", "Moved.md")
    assert seen(vault) == {"Manual.md"}
    problems = vault.problems()
    assert len(problems) == len(TYPOS) + 4 and all("stays private" in m for m in problems.values())
    vault.write("Manual.md", PRIVATE + vault.read("Manual.md"))
    assert not seen(vault)
    vault.write("Manual.md", vault.read("Manual.md").removeprefix(PRIVATE))
    vault.write("1.md", "---\nprivate: false\n---\nA zebra.")
    vault.call("privacy release", path="Moved.md")
    assert seen(vault) == {"Manual.md", "1.md", "Moved.md"}


@pytest.mark.parametrize("header", [PRIVATE, ""], ids=["private", "restricted"])
def test_an_attachment_stays_held_back_without_its_note(vault, header):
    vault.set("claude.exclude", "Health")
    for name in "abc":
        vault.write(f"{name}.canvas", canvas(f"zebra {name}"))
        vault.write(f"Health/{name}.md", f"{header}![[{name}.canvas]]")
    vault.write("Home.md", "[[a.canvas]]")
    with vault.opened():
        assert not seen(vault)
        move(vault, "b.canvas", "Files/renamed.canvas")
        assert not seen(vault)
    shutil.rmtree(vault.root / "Health")
    with vault.opened():
        assert not seen(vault)
        assert set(vault.problems()) == {"a.canvas", "Files/renamed.canvas", "c.canvas"}
        vault.write("Home.md", "![[a.canvas]]")
        vault.call("privacy release", path="c.canvas")
        assert seen(vault) == {"a.canvas", "c.canvas"}


@pytest.mark.parametrize("header", [PRIVATE, ""], ids=["private", "restricted"])
def test_the_note_of_a_dropped_image_follows_the_notes_that_embed_the_image(vault, header):
    vault.set("claude.exclude", "Health")
    vault.set("images.search_embedded", "false")
    vault.write("scan.png", b"picture")
    vault.write("Images/Scan.md", f"---\nhash: {'a' * 64}\n---\n![[scan.png]]\nA zebra.")
    with vault.opened():
        assert seen(vault) == {"Images/Scan.md"}
        vault.write("Health/Visit.md", f"{header}![[scan.png]]")
        assert not seen(vault)
    (vault.root / "Health/Visit.md").unlink()
    with vault.opened():
        assert not seen(vault) and list(vault.problems()) == ["scan.png"]
        vault.write("Home.md", "![[scan.png]]")
        assert seen(vault) == {"Images/Scan.md"}


def test_the_stricter_rule_holds_among_nested_vaults_and_worktrees(vault, make_vault):
    inner = make_vault("vault/Inner")
    inner.set("embedding.provider", "none")
    inner.set("claude.exclude", "Health")
    inner.write(".notewatchignore", "/Diary")
    inner.write(".obsidian/app.json", '{"userIgnoreFilters": ["Money/"]}')
    for folder in ("Health", "Diary", "Money", "Tax", "Letters", "Open"):
        inner.write(f"{folder}/a.md", f"A zebra in {folder}.")
    vault.set("claude.exclude", "Own, Inner/Tax")
    vault.write(".notewatchignore", "/Secret/\nInner/Letters/")
    vault.write("tree/.git", "gitdir: /elsewhere/.git/worktrees/tree")
    for folder in ("tree/Own", "tree/Secret", "Diary"):
        vault.write(f"{folder}/a.md", f"A zebra in {folder}, outside.")
    with vault.opened(), inner.opened():
        assert seen(vault) == {"Inner/Open/a.md", "Diary/a.md"} and not vault.problems()
        assert seen(inner) == {"Open/a.md"}
    move(inner, "Health", "Body")
    vault.root.rename(vault.root.with_name("moved"))
    vault = make_vault("moved")
    with vault.opened():  # the inner vault is still known by its old path
        assert seen(vault) == {"Inner/Open/a.md", "Diary/a.md"}
    move(vault, "Inner", "Other")
    inner = make_vault("moved/Other")
    with inner.opened(), vault.opened():
        assert seen(vault) == {"Other/Open/a.md", "Diary/a.md"}
        assert seen(inner).isdisjoint({"Tax/a.md", "Body/a.md"})


def test_a_no_break_space_is_a_space_in_rules_and_links(vault):
    vault.set("claude.exclude", "My diary, My\u202fhealth")
    vault.write(".notewatchignore", "My money/")
    vault.write(".obsidian/app.json", '{"userIgnoreFilters": ["My tax/", "/^My pay/"]}')
    for folder in ("My\xa0diary", "My health", "My\u202fmoney", "My\xa0tax", "My\u202fpay"):
        vault.write(f"{folder}/a.md", f"A zebra in {folder}.")
    vault.write("Scan 9.41\u202fAM.canvas", canvas("A zebra on a card."))
    vault.write("Visit.md", PRIVATE + "![[Scan 9.41 AM.canvas]]")
    vault.write("Open\xa0note.md", "A zebra for all.")
    with vault.opened():
        assert seen(vault) == {"Open\xa0note.md"}
        assert vault.app.views[Audience.CLAUDE].resolve("Open note", "a.md") == "Open\xa0note.md"


def test_no_copy_of_the_memory_index_keeps_a_private_line(open_vault):
    vault = open_vault
    vault.write("Plan.md", "The zebra is to be sold.")
    vault.sync()
    block = vault.read("MEMORY.md")
    copies = {
        "MEMORY 1.md": block.replace("\n", "\r\n"),
        "Inner/MEMORY.md": "---\nupdated: today\n---\n" + block,
        "Quoted.md": "> " + block.replace("\n", "\n> "),
        "Stray.md": "x" + block,
        "No end.md": block.rpartition("<!--")[0],
        "No start.md": block.partition("-->")[2],
    }
    for path, text in copies.items():
        vault.write(path, f"{text}\nMy own okapi.\n")
    vault.write("Plan.md", PRIVATE + vault.read("Plan.md"))
    assert "zebra" in block and not seen(vault) and seen(vault, "okapi") == copies.keys()


def test_claude_codes_nested_tags_and_aliases_are_read(open_vault):
    open_vault.write("a.md", "---\nmetadata:\n  tags: [zoo]\n  aliases: [Zebra]\n---\nStripes.")
    assert seen(open_vault, "tag:zoo") == seen(open_vault) == {"a.md"}


def test_commit_messages_and_history_do_not_give_a_renamed_folder_away(diary):
    diary.set("claude.exclude", "Life/Diary")
    diary.write("Life/Diary/Okapi.md", "An okapi.")
    git(diary.root, "init")
    with diary.opened():
        for old, new in (("Life/Diary", "Journal"), ("Journal", "Log"), ("Log", "Last")):
            diary.sync()
            assert diary.call("commit", confirm=True)["committed"]
            move(diary, old, new)
        diary.set("claude.exclude", "Life/Diary, Last")
        diary.sync()
        diary.set("claude.exclude", "Last")
        diary.sync()
        assert "Okapi" not in git(diary.root, "log", "--format=%B")
        for path in ("Life/Diary/Okapi.md", "Journal/Okapi.md"):
            assert diary.call("history", note=path)["versions"]
            with pytest.raises(NotewatchError, match="no note"):
                diary.call("restore", note=path, preview=True, for_claude=True)
        with pytest.raises(NotewatchError, match="held back where it is"):
            diary.app.views[Audience.CLAUDE].check_move("Last/a.md", "Work/a.md")


def test_turning_on_push_counts_the_held_back_notes_that_git_does_not_ignore(diary):
    diary.set("claude.exclude", "Life")
    diary.write("Work/Pay.md", PRIVATE)
    diary.write(".gitignore", "Old/")
    git(diary.root, "init")
    assert "will get 4 held-back notes" in diary.run("config", "set", "git.push", "true").stderr


@pytest.mark.parametrize("lose", [os.unlink, lambda file: Path(file).write_text("")])
def test_losing_the_settings_file_ends_no_rule(diary, lose):
    diary.set("claude.exclude", "Life/Diary")
    with diary.opened():
        diary.sync()
        move(diary, "Life/Diary", "Journal")
        lose(diary.paths.settings_file)
        with pytest.raises(NotewatchError, match="has gone"):
            diary.find("zebra", for_claude=True)
    diary.set("embedding.provider", "none")
    with diary.opened():
        assert not seen(diary)
        diary.set("claude.exclude", "[]")
        assert len(seen(diary)) == 4


def test_a_file_whose_event_comes_before_its_open_note_s_is_not_held_back(open_vault):
    vault = open_vault
    vault.write("Home.md", "Welcome.")
    vault.sync()
    vault.write("Trip.md", "The route: ![[map.png]]")
    vault.write("map.png", b"not read")
    vault.app.pipeline.refresh(["map.png"])
    assert not vault.app.index.policy.protections.present
    vault.write("Trip.md", "The route is in another file now.")
    vault.sync()
    assert vault.call("privacy")["held"] == []
