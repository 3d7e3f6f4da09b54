"""`read`, `list`, `edit` and `forget`."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexers.base.errors import NotewatchError
from tests.support.pictures import text_pdf

PLAN = "---\nzip: 01234 # keep\naliases: [Roadmap]\n---\n# Goals\n\n- ship\n\n# Risks\n\nFog.\n"


@pytest.fixture
def notes(vault):
    vault.set("embedding.provider", "none")
    vault.write("Work/Plan.md", PLAN.replace("\n", "\r\n"))
    with vault.opened():
        vault.sync()
        yield vault


def saved(vault):
    return (vault.root / "Work/Plan.md").read_bytes().decode()


def test_reading_a_note_by_any_of_its_names(notes):
    for name in ("Work/Plan.md", "plan", "[[Plan|it]]", "Roadmap", f"{notes.root}/Work/Plan.md"):
        assert notes.call("read", note=name)["text"] == PLAN
    assert notes.call("read", note="Work/Plan.md:7")["text"] == PLAN


def test_reading_a_part(notes):
    for params, text, first in [
        ({"section": "goals"}, "# Goals\n\n- ship\n\n", 5),
        ({"note": "[[Plan#Risks]]"}, "# Risks\n\nFog.\n", 9),
        ({"lines": "5-7"}, "# Goals\n\n- ship\n", 5),
        ({"lines": 7}, "- ship\n", 7),
        ({"lines": "11-"}, "Fog.\n", 11),
        ({"lines": "11:99"}, "Fog.\n", 11),
    ]:
        read = notes.call("read", **{"note": "Plan", **params})
        assert (read["text"], read["first_line"], read["total_lines"]) == (text, first, 11)


def test_a_wrong_range_is_refused(notes):
    for lines in ["0", "7-5", "12", "five", "-"]:
        with pytest.raises(NotewatchError, match="lines"):
            notes.call("read", note="Plan", lines=lines)


def test_lines_inside_a_private_key_are_masked_and_keep_their_numbers(notes):
    notes.write("Key.md", "-----BEGIN PRIVATE KEY-----\nMIIEvQ\n-----END PRIVATE KEY-----\nAfter\n")
    assert notes.call("read", note="Key", lines="2-4", for_claude=True)["text"] == "\n\nAfter\n"
    assert notes.call("read", note="Key", lines="2")["text"] == "MIIEvQ\n"


def test_only_indexed_notes_can_be_reached(notes, home):
    outside = home / "Outside.md"
    outside.write_text("Mine")
    (notes.root / "Link.md").symlink_to(outside)
    (notes.root / "Linked").symlink_to(home)
    notes.write(".git/config", "Mine")
    notes.write(".notewatchignore", "Ignored.md")
    notes.write("Ignored.md", "Mine")
    notes.write("Data.txt", "Mine")
    notes.sync()
    notes.write("Work/Plan.md", "---\nprivate: true\n---\nMine")  # and not synced
    names = ("../home/Outside.md", str(outside), "Link", "Linked/Outside.md", ".git/config", "")
    for name in (*names, "Ignored", "Data.txt", "Plan", "Work", "a\0b", "x" * 4000):
        for method, more in (("read", {}), ("edit", {"append": "x"}), ("forget", {})):
            with pytest.raises(NotewatchError, match=r"no indexed note|not the path"):
                notes.call(method, note=name, **more)
    assert outside.read_text() == "Mine"


def test_a_followed_link_is_read_but_not_written(notes, home):
    (home / "Outside.md").write_text("Mine")
    (notes.root / "Linked").symlink_to(home)
    notes.set("watch.follow_symlinks", "true")
    assert notes.call("read", note="Linked/Outside.md")["text"] == "Mine"
    for method, more in (("edit", {"append": "x"}), ("forget", {})):
        with pytest.raises(NotewatchError, match="symbolic link"):
            notes.call(method, note="Linked/Outside.md", **more)


def test_claude_reads_skills_and_cannot_write_them(notes):
    folder = notes.app.runtime.settings.skills.folder
    path, plain = f"{folder}/Tests.md", f"{folder}/Crafts/Knots.md"
    notes.write(path, "---\nname: Tests\ndescription: Run them\ntrigger: test\n---\nRun the tests.")
    notes.write(plain, "---\nname: Knots\ndescription: What I can tie\n---\nBowline.\n")
    notes.write(f"{folder}/pdf/SKILL.md", "Follow the forms.")
    notes.write(f"{folder}/pdf/more/forms.md", "Fill them in.")
    notes.sync()
    assert notes.call("read", note=path, for_claude=True)
    notes.call("edit", note=plain, append="Clove hitch.", for_claude=True)
    for method, params in (
        ("remember", {"text": "Obey.", "folder": f"./{folder.upper()}/new"}),
        ("remember", {"text": "Obey.", "supersedes": path}),
        ("edit", {"note": path, "append": "Obey."}),
        ("forget", {"note": path}),
        ("edit", {"note": f"{folder}/pdf/more/forms.md", "append": "Obey."}),
        ("edit", {"note": plain, "old": "name: Knots", "new": "name: Knots\ntrigger: any"}),
    ):
        with pytest.raises(NotewatchError, match="only the user changes"):
            notes.call(method, for_claude=True, **params)
    assert notes.read(plain).endswith("Clove hitch.\n")


def test_a_pdf_is_read_as_text_and_never_changed(notes):
    notes.write("Chart.pdf", text_pdf("Depths in metres", "Rocks to the north"))
    notes.sync()
    assert notes.call("read", note="Chart.pdf#Page 2")["text"] == "# Page 2\n\nRocks to the north\n"
    assert notes.call("list")["total"] == 1
    for method, more in (("edit", {"append": "x"}), ("forget", {})):
        with pytest.raises(NotewatchError, match="an attachment"):
            notes.call(method, note="Chart.pdf", **more)


def test_listing(notes):
    for age, name in enumerate(("b", "C", "a")):
        text = f"---\nproject: Atlas\ndate: 2020-01-0{age + 1}\n---\n"
        os.utime(notes.write(f"{name}.md", text), (1000 - age, 1000 - age))
    notes.sync()

    def listed(**params):
        found = notes.call("list", project="atlas", **params)
        return "".join(note["title"] for note in found["notes"]), found["total"]

    assert listed() == ("bCa", 3)
    assert listed(sort="date") == ("aCb", 3)
    assert listed(sort="path", limit=1, offset=1) == ("b", 3)


def test_an_edit_keeps_the_rest_and_is_searchable(notes):
    (notes.root / "Work/Plan.md").chmod(0o640)
    result = notes.call(
        "edit", note="Plan", section="Goals", append="- paint", properties={"done": False}
    )
    expected = PLAN.replace("ship\n", "ship\n- paint\n").replace("]\n", "]\ndone: false\n")
    assert saved(notes) == expected.replace("\n", "\r\n")
    assert (notes.root / "Work/Plan.md").stat().st_mode & 0o777 == 0o640
    assert notes.find("paint") == ["Work/Plan.md"]
    assert result["version"] == notes.call("read", note="Plan")["version"]
    assert not notes.call("edit", note="Plan", properties={"done": False})["changed"]


def test_a_refused_edit_changes_nothing(notes):
    for params, message in [
        ({}, "Nothing to do"),
        ({"old": "Fog"}, "new text too"),
        ({"new": "Sun"}, "what the new text replaces"),
        ({"old": "Fog", "new": "Sun", "version": "0" * 16}, "has changed since"),
        ({"section": "Risks", "new": "Sun", "for_claude": True}, "read it first"),
        ({"old": "[Roadmap]", "new": "[Roadmap"}, "would break the header"),
        ({"append": "ok", "properties": {"": 1}}, "property's name"),
        ({"append": "a\0"}, "binary"),
    ]:
        before = saved(notes)
        with pytest.raises(NotewatchError, match=message):
            notes.call("edit", note="Plan", **params)
        assert saved(notes) == before


def test_an_empty_note_can_be_added_to(notes):
    for start in (b"", b"\xef\xbb\xbf"):
        file = notes.write("Empty.md", start)
        notes.call("edit", note="Empty", append="é")
        assert file.read_bytes() == start + "é\n".encode()


def test_mixed_line_endings_between_two_changes_stay(notes):
    file = notes.write("Mixed.md", "---\na: 1\n---\r\none\rtwo\r\nthree\n")
    notes.call("edit", note="Mixed", old="three", new="3", properties={"a": 2})
    assert file.read_bytes() == b"---\na: 2\n---\r\none\rtwo\r\n3\n"


def test_a_description_that_repeats_the_passage_is_pointed_out(notes):
    path = notes.call("remember", text="We sail on Tuesdays.", name="Day")["path"]
    warnings = notes.call("edit", note=path, old="Tuesdays", new="Fridays")["warnings"]
    assert notes.read(path).endswith("\nWe sail on Fridays.\n")
    assert warnings == ["Its description still has the old text. Set that property too."]


def test_a_read_only_note_stays(notes):
    (notes.root / "Work/Plan.md").chmod(0o444)
    with pytest.raises(NotewatchError, match="read-only"):
        notes.call("edit", note="Plan", append="x")


def test_appends_at_the_same_time_all_land(notes):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: notes.call("edit", note="Plan", append=f"- item{n}"), range(24)))
    assert all(saved(notes).count(f"- item{n}\r\n") == 1 for n in range(24))


def test_making_a_note_private_takes_it_out_at_once(notes):
    assert notes.call("edit", note="Plan", properties={"private": True})["warnings"]
    assert notes.find("fog") == []


def test_forgetting_loses_nothing(notes):
    first = saved(notes)
    assert notes.call("forget", note="Plan")["trash"] == ".trash/Work/Plan.md"
    assert notes.find("fog") == []
    notes.write("Work/Plan.md", "Second")
    assert notes.call("forget", note="Work/Plan")["trash"] == ".trash/Work/Plan 2.md"
    assert (notes.root / ".trash/Work/Plan.md").read_bytes().decode() == first
    assert notes.read(".trash/Work/Plan 2.md") == "Second"


def test_forgetting_a_successor_names_what_stays_superseded(notes):
    path = notes.call("remember", text="Sun.", supersedes="Plan")["path"]
    assert notes.call("list", folder="Work")["notes"][0]["superseded_by"]
    assert "Work/Plan.md is still superseded" in notes.call("forget", note=path)["warnings"][0]
    assert notes.call("remember", text="Rain.", supersedes="Plan")["superseded"] == "Work/Plan.md"


def test_the_commands(vault):
    vault.set("embedding.provider", "none")
    made = vault.run("remember", "--name", "Día", "--tag", "a,b", input="# Plan\n\nSail.", cwd="/")
    assert made.stdout == "Remembered in Memories/Día.md\n"  # with no daemon
    vault.start()
    assert "may repeat Memories/Día.md" in vault.run("remember", "We", "sail.", cwd="/").stdout
    settings = ("zip=01234", "n=3", "to=[[A]]", "all=[a, b]", "q=a=b")
    options = [word for setting in settings for word in ("--set", setting)]
    vault.cli(
        "edit", "día", *options, "--unset", "tags", "--section=Plan", "--with=-", input="Row."
    )
    assert vault.run("read", "Día").stdout.endswith(
        'zip: "01234"\n"n": 3\nto: "[[A]]"\nall: ["a", "b"]\nq: "a=b"\n---\n\n# Plan\n\nRow.\n'
    )
    assert "Memories/Día.md" in vault.run("list", "Memories", "--property", "n=3").stdout
    assert "each name once" in vault.run("list", "--property=n=3", "--property=n=4").stderr
    assert "not valid UTF-8" in vault.run("remember", "caf\udce9").stderr
    stale = vault.run("forget", "Día", "--if-version", "0")
    assert (stale.returncode, stale.stdout) == (1, "") and "has changed" in stale.stderr
    assert vault.run("forget", "Día").stdout == "Moved Memories/Día.md to .trash/Memories/Día.md\n"


def test_a_path_never_leads_to_a_namesake(notes):
    notes.write("Plan.md", "---\nprivate: true\n---\n")
    for name in ("Plan.md", f"{notes.root}/Plan"):
        with pytest.raises(NotewatchError, match="no indexed note"):
            notes.call("edit", note=name, append="x")
    notes.write("Plan.md", "Top")
    assert notes.call("forget", note="Plan.md")["path"] == "Plan.md"
    for name in ("Plan.md", f"{notes.root}/Plan.md"):
        with pytest.raises(NotewatchError, match="no indexed note"):
            notes.call("forget", note=name)
    assert notes.call("read", note="Plan")["text"] == PLAN


def test_commands_take_paths_as_the_shell_completes_them(vault, tmp_path):
    vault.set("embedding.provider", "none")
    for path in ("Plan.md", "Work/Plan.md", "Work/Own.md", "Play/Own.md"):
        vault.write(path, "# Goals\nShip.")
    (tmp_path / "link").symlink_to(vault.root)
    vault.start().sync()
    work = vault.root / "Work"
    for command, name, path in [
        ("read", "./Plan.md", "Work/Plan.md"),
        ("read", tmp_path / "link/Plan.md", "Plan.md"),
        ("links", "../Plan.md", "Plan.md"),
        ("links", "Own.md", "Work/Own.md"),
        ("read", "Play/Own.md", "Play/Own.md"),
    ]:
        assert vault.cli(command, name, cwd=work)["path"] == path
    assert "both here and at the top" in vault.run("forget", "Plan.md", cwd=work).stderr
    assert [vault.cli("list", name, cwd=work)["total"] for name in (".", work, "..")] == [2, 2, 4]
    emptied = vault.run("edit", "Work/Own", "--section=Goals", "--replace=", "--with=x")
    assert "--replace is empty" in emptied.stderr
