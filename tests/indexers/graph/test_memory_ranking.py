"""`MEMORY.md` takes what is listed, and what is most linked to, from the graph."""

from indexers.memory_index.writer import MemoryWriter
from tests.support.graphs import claude_view, new_index


def written(folder, files, restricted=()):
    MemoryWriter(claude_view(new_index(files, folder), restricted), "Pages").write([], repair=True)
    return (folder / "MEMORY.md").read_text()


def test_a_link_of_the_users_stands_for_one_note_and_not_its_namesake(tmp_path):
    (tmp_path / "MEMORY.md").write_text("- [[a/Plan]]\n")
    text = written(tmp_path, {"a/Plan.md": "Apples.", "b/Plan.md": "Bananas."})
    assert "Bananas" in text
    assert "Apples" not in text


def test_links_from_restricted_folders_make_no_hub(tmp_path):
    files = {f"n{number}.md": f"Nothing much happened on day {number}." for number in range(130)}
    files |= {"z.md": "Zebras.", "Hid/1.md": "[[z]]", "Hid/2.md": "[[z]]"}
    assert "Zebras" in written(tmp_path, files)
    assert "Zebras" not in written(tmp_path, files, ["Hid"])
