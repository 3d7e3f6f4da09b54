import pytest

from indexers.base.errors import NotewatchError


@pytest.fixture
def notes(vault):
    vault.set("embedding.provider", "none")
    vault.write("Ferry.md", "The ferry leaves at noon.")
    vault.write("Diary/Quokka.md", "What the doctor said about the knee.")
    vault.write("MEMORY.md", "My own line. Password: hunter22\n")
    with vault.opened():
        vault.sync()
        yield vault


def read(vault, name="MEMORY.md"):
    return vault.call("read", note=name, for_claude=True)["text"]


def test_claude_reads_it_by_the_path_in_the_brief(notes):
    text = read(notes, str(notes.root / "MEMORY.md"))
    assert text == read(notes) == read(notes, "MEMORY")
    assert "My own line. Password: [masked]" in text and "Ferry.md" in text and "Quokka" in text
    with pytest.raises(NotewatchError, match="no indexed note"):
        notes.call("edit", note="MEMORY.md", append="x", for_claude=True)


def test_an_old_block_does_not_show_what_is_now_held_back(notes):
    old = notes.read("MEMORY.md")
    notes.set("claude.exclude", "Diary")
    notes.sync()
    assert "notewatch:rules" in notes.read("MEMORY.md") and "notewatch:" not in read(notes)
    notes.write("MEMORY.md", old)
    assert "Quokka" in old and "Quokka" not in read(notes) and "Ferry" in read(notes)


def test_the_pages_of_a_large_vault_are_read_too(notes):
    for number in range(130):
        notes.write(f"Tides/Tide {number}.md", f"High water came {number} minutes late.")
    notes.set("claude.exclude", "Diary")
    notes.sync()
    page = read(notes, "Memory index/Notes 1.md")
    assert "Ferry.md" in page and "Quokka" not in page


@pytest.mark.parametrize("how", ["private", "ignored", "restricted", "link", "damaged"])
def test_a_refusal_says_what_to_do(notes, how):
    text = notes.read("MEMORY.md")
    if how == "private":
        notes.write("MEMORY.md", f"---\nprivate: true\n---\n{text}")
    elif how == "ignored":
        notes.write(".notewatchignore", "MEMORY.md")
    elif how == "restricted":
        notes.set("claude.exclude", "MEMORY.md")
    elif how == "link":
        (notes.root / "MEMORY.md").unlink()
        (notes.root / "MEMORY.md").symlink_to("Diary/Quokka.md")
    else:
        notes.write("MEMORY.md", text.replace("<!-- notewatch:end -->", ""))
    with pytest.raises(NotewatchError, match="Use `list` or `search`"):
        read(notes)
