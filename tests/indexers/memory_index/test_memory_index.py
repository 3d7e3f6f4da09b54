import re
import shutil
import sys
import threading
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexers.memory_index import block
from indexers.memory_index.markup import escape, link
from indexers.privacy.audience import Audience
from indexers.vault.body import read_body
from tests.support.pictures import text_pdf


@pytest.fixture
def vault(vault):
    vault.set("embedding.provider", "none")
    return vault


def listed(vault):
    return [entry.target for entry in read_body(vault.read("MEMORY.md")).links]


def fill(vault, count):
    for number in range(count):
        description = f"]] ) {block.END} #tag " + "long words " * 50
        vault.write(
            f"Area {number % 7}/Note {number}.md", f"---\ndescription: '{description}'\n---\n"
        )


def test_notes_are_grouped_and_described(open_vault):
    open_vault.write("m/tabs.md", "---\ndescription: Prefers tabs\nmetadata:\n  type: user\n---\n")
    open_vault.write(
        "db.md",
        "---\ntype: decision\nproject: Atlas\n---\nTime ran short. We chose Postgres for it.",
    )
    open_vault.write("Trips/Rome (2024).md", "# Rome\n\nThe password is hunter2! for the wifi")
    open_vault.sync()
    assert open_vault.read("MEMORY.md").split("\n")[1:-2] == [
        "## Preferences",
        "- [tabs](m/tabs.md) — Prefers tabs",
        "## Project: Atlas",
        "- [db](db.md) — We chose Postgres for it.",
        "## Notes",
        r"- [Rome (2024)](<Trips/Rome (2024).md>) — The password is \[masked\] for the wifi",
    ]
    assert open_vault.call("status")["notes"] == 3


def test_text_outside_the_block_is_kept_and_not_listed_again(open_vault):
    own = b"\xef\xbb\xbf# Mine\r\n- [A](a.md) \xe9\r\n"
    file = open_vault.write("MEMORY.md", own)
    open_vault.write("a.md", "Alpha")
    open_vault.write("b.md", "Beta")
    open_vault.sync()
    file.write_bytes(file.read_bytes() + b"- [[c]]")
    open_vault.write("c.md", "Gamma")
    open_vault.write("d.md", "Delta")
    open_vault.sync()
    assert block.split(file.read_bytes()) == (own + b"\r\n", b"\r\n- [[c]]")
    assert re.findall(rb"\((\w).md\)", file.read_bytes()) == [b"a", b"b", b"d"]


def test_it_is_written_only_when_it_differs(open_vault):
    open_vault.write("a.md", "The first sentence stays the same. One")
    open_vault.sync()
    before = (open_vault.root / "MEMORY.md").stat()
    open_vault.write("a.md", "The first sentence stays the same. Two")
    open_vault.sync()
    after = (open_vault.root / "MEMORY.md").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_description_is_masked_once_an_edit_elsewhere_labels_it(open_vault):
    for heading, is_shown in (("Attic", True), ("Password", False)):
        open_vault.write("Router.md", f"# {heading}\n\nGull9wing")
        open_vault.sync()
        assert ("Gull9wing" in open_vault.read("MEMORY.md")) == is_shown


def test_a_broken_pair_of_markers_is_left_alone(open_vault):
    open_vault.write("a.md", "Alpha")
    open_vault.write("MEMORY.md", f"{block.START}\nMy own line\n")
    assert not open_vault.call("sync")["complete"]
    assert open_vault.read("MEMORY.md") == f"{block.START}\nMy own line\n"
    assert "pair" in open_vault.problems()["MEMORY.md"]


def test_a_large_vault_keeps_what_matters_and_reaches_every_note(open_vault):
    fill(open_vault, 500)
    open_vault.write("z/pinned.md", "---\npinned: true\n---\n[[hub]]")
    open_vault.write("z/feedback.md", "---\ntype: feedback\n---\n[[hub]]")
    open_vault.write("z/hub.md", "")
    users = open_vault.write("Memory index/Notes 1.md", "The user's own.")
    open_vault.sync()
    text = open_vault.read("MEMORY.md")
    assert len(text.splitlines()) <= 120
    assert len(text) <= 15_000
    assert (text.count(block.END), read_body(text).tags) == (1, [])
    assert {"z/pinned.md", "z/feedback.md", "z/hub.md"} <= set(listed(open_vault))
    page = open_vault.read(listed(open_vault)[-1])
    assert set(re.findall("`(.+)`", page)) == open_vault.app.index.notes.keys()
    assert read_body(page).links == []
    assert users.read_text() == "The user's own."

    for number in range(7):
        shutil.rmtree(open_vault.root / f"Area {number}")
    open_vault.sync()
    assert list(users.parent.iterdir()) == [users]


def test_the_block_yields_to_a_long_file(open_vault):
    fill(open_vault, 100)
    open_vault.write("MEMORY.md", "- a line of Claude's\n" * 140)
    open_vault.sync()
    assert len(open_vault.read("MEMORY.md").splitlines()) < 190


def test_restricted_folders_are_not_listed(open_vault):
    open_vault.write("Diary/a.md", "Alpha")
    open_vault.write("b.md", "Beta")
    open_vault.set("claude.exclude", "diary")
    open_vault.sync()
    assert listed(open_vault) == ["b.md"]


def test_it_does_not_make_claudes_graph_be_built_again(open_vault):
    open_vault.write("Diary/a.md", "![[Scan.pdf]]")
    open_vault.write("Scan.pdf", text_pdf("Mine"))
    open_vault.set("claude.exclude", "Diary")
    open_vault.sync()
    view = open_vault.app.views[Audience.CLAUDE]
    graph = view.graph()
    open_vault.write("b.md", "Beta")
    open_vault.sync()
    assert not view.allows("Scan.pdf") and view.graph() is graph


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a slow writer goes unseen")
def test_lines_added_while_it_is_rewritten_survive(open_vault, monkeypatch):
    monkeypatch.setattr("indexers.base.files._WRITER_TIMEOUT_SECONDS", 60)
    open_vault.write("0.md", "Zero")
    open_vault.sync()
    done, added = threading.Event(), []

    def append():
        while not done.wait(0.003):
            added.append(f"line {len(added)}")
            with open(open_vault.root / "MEMORY.md", "a") as file:
                file.write(added[-1] + "\n")

    writer = threading.Thread(target=append)
    writer.start()
    for number in range(25):
        open_vault.write(f"{number}.md", "Text")
        open_vault.call("sync")
    done.set()
    writer.join()
    assert sorted(re.findall(r"line \d+", open_vault.read("MEMORY.md"))) == sorted(added)


def test_two_primaries_with_different_settings_come_to_rest(open_vault, make_vault):
    other = make_vault("other")
    other.set("embedding.provider", "none")
    other.set("memory_index.folder", "Elsewhere")
    for each in (open_vault, other):
        fill(each, 130)
    open_vault.sync()
    with other.opened():
        other.sync()
        shutil.copytree(other.root, open_vault.root, dirs_exist_ok=True)
        open_vault.app.pipeline.refresh([""])
        assert open_vault.app.memory_index.run_now()
    assert open_vault.read("MEMORY.md") == other.read("MEMORY.md")
    assert open_vault.call("status")["notes"] == 130


def test_a_secondary_writes_nothing(open_vault):
    open_vault.set("role", "secondary")
    open_vault.write("a.md", "Alpha")
    open_vault.sync()
    assert [file.name for file in open_vault.root.iterdir()] == ["a.md"]


AWKWARD = st.text("[]()<>!#%:`*\\|&=~^$ a2é", min_size=1, max_size=15)


@given(name=AWKWARD, description=AWKWARD)
def test_any_name_gives_one_link_and_any_description_none(name, description):
    body = read_body(f"- {link(name, f'x{name}.md')} — {escape(description, 100)}\n\nAfter")
    targets = [f"{k.target}#{k.subpath}" if k.subpath else k.target for k in body.links]
    assert [unquote(t).removeprefix("./").replace(" ", "") for t in targets] == [
        unquote(f"x{name}.md").replace(" ", "")
    ]
    assert (body.tags, body.blocks[-1].text) == ([], "After")


def test_lasting_knowledge_comes_first_and_every_project_gets_room(open_vault):
    for number in range(130):
        open_vault.write(f"Projects/Big/ADR-{number}.md", "## Decision\n\nUse rope of some kind.")
    for day in range(1, 29):
        open_vault.write(f"2021-02-{day:02}.md", "- rain")
    open_vault.write("Projects/Small/Oars.md", "---\nstatus: rejected\n---\nOars of glass.")
    open_vault.write("z.md", "---\ntype: feedback\ndescription: On tests\n---\nNever mock.")
    open_vault.write("Templates/Bug.md", "Describe the bug here.")
    open_vault.sync()
    text = open_vault.read("MEMORY.md")
    assert text.split("\n")[1:3] == ["## Preferences", "- [z](z.md) — On tests: Never mock."]
    assert "- [Oars](Projects/Small/Oars.md) (rejected) — Oars of glass." in text
    assert (
        len([line for line in text.split("\n") if "2021-02" in line and "Notes 1" not in line]) == 1
    )
    assert "Templates" not in text


def test_a_line_dates_a_decision_and_quotes_no_stranger_or_old_rule(open_vault):
    open_vault.write("ADR-1.md", "Status: superseded\n\nUse hemp for all ropes.")
    open_vault.write("ADR-2.md", "Date: 9 May 2021\n\nA rope broke. Always use nylon.")
    open_vault.write("Clippings/Ropes.md", "Never use nylon for anything.")
    open_vault.write("Moby.md", '---\nauthor: "[[Melville]]"\n---\n')
    open_vault.sync()
    assert re.findall("^- (.*)", open_vault.read("MEMORY.md"), re.MULTILINE) == [
        "[ADR-2](ADR-2.md) (2021-05-09) — Always use nylon.",
        "[ADR-1](ADR-1.md) (superseded)",
        "[Moby](Moby.md) — author: Melville",
        "[Ropes](Clippings/Ropes.md)",
    ]


def test_a_file_longer_than_claude_loads_is_a_problem(open_vault):
    open_vault.write("a.md", "Alpha")
    open_vault.write("MEMORY.md", "- a line\n" * 210)
    open_vault.sync()
    assert "first 200 lines" in open_vault.problems()["MEMORY.md"]
    open_vault.write("MEMORY.md", "- a line\n")
    open_vault.sync()
    assert open_vault.problems() == {}


def test_turning_it_off_removes_our_text_and_no_other(open_vault):
    fill(open_vault, 130)
    open_vault.write("MEMORY.md", "Mine\n")
    open_vault.sync()
    for name in ("MEMORY.md", "Memory index/Notes 1.md"):
        open_vault.write(f"Inner/{name}", open_vault.read(name))
    open_vault.set("memory_index.enabled", "false")
    open_vault.sync()
    assert open_vault.read("MEMORY.md") == "Mine\n"
    assert not (open_vault.root / "Memory index").exists()
    assert (open_vault.root / "Inner/Memory index/Notes 1.md").exists()
    assert "Inner/MEMORY.md" not in open_vault.find("long words", k=200)
