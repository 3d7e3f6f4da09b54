import shlex

from hypothesis import given
from hypothesis import strategies as st

from daemon.features.notes.duplicates import overlap
from daemon.features.review.duplicates import _overlapping
from daemon.features.review.page import PAGE

RECIPE = (
    "Soak the salt cod overnight, then bake it with onions, potatoes, olives and plenty of oil."
)
DEPLOY, CHANGE = "Memories/Atlas's deploys.md", "Daily/2026-03-09.md"


def memory(text, day):
    return f"---\ntype: memory\ncreated: 2026-01-{day:02}\n---\n{text}\n"


def test_each_item_is_settled_by_its_command(vault):
    vault.write(DEPLOY, memory("We deploy the Atlas API with Jenkins, every Tuesday.", 1))
    vault.write(
        CHANGE, "- Atlas API deploys moved from Jenkins to Argo; Jenkins is gone.\n- Lunch."
    )
    vault.write("Memories/Tabs.md", memory("Indent Python code with tabs, never with spaces.", 2))
    vault.write("Memories/Indent.md", memory("Use tabs rather than spaces to indent Python.", 3))
    vault.write("Memories/Cat.md", memory("The office cat is called Biscuit.", 4))
    for day, version in ((5, 14), (6, 16)):
        vault.write(f"Memories/{version}.md", memory(f"Staging runs on Postgres {version}.", day))
    for name in ("Cod", "Cod 1"):
        vault.write(f"{name}.md", RECIPE)
    for number in range(8):
        vault.write(f"People/{number}.md", f"{RECIPE[::-1]}\n\nRoom {number}")  # from a template
    vault.start().sync()
    for note in (DEPLOY, "Tabs", "Indent", "14", "16"):
        vault.call("read", note=note, for_claude=True)

    found = vault.cli("review")
    changes = [(DEPLOY, CHANGE), ("Memories/14.md", "Memories/16.md")]
    assert [(item["path"], item["by"]) for item in found["outdated"]] == changes
    copies = [["Cod.md", "Cod 1.md"], ["Memories/Indent.md", "Memories/Tabs.md"]]
    assert (found["duplicates"], found["unused"]) == (copies, ["Memories/Cat.md"])
    assert "$ notewatch forget 'Cod 1.md'" in vault.run("review").stdout
    keep = found["keep"].replace("NOTE", "Cat")
    commands = found["commands"]
    for command in (*commands["outdated"].values(), *commands["duplicates"].values(), keep):
        vault.cli(*shlex.split(command)[1:])
    assert not any(vault.call("review")["commands"].values())


def test_a_change_is_quoted_in_whole_sentences_and_shares_more_than_one_word(open_vault):
    change = (
        "After the outage, Atlas API\ndeploys moved from Jenkins to Argo,\nand Jenkins is gone."
    )
    open_vault.write(DEPLOY, memory("We deploy the Atlas API with Jenkins, every Tuesday.", 1))
    open_vault.write("Memories/Cover.md", memory("Our policy covers theft and fire.", 1))
    open_vault.write(CHANGE, f"{change}\n\n# Car\n\nThe insurance policy has moved to Aviva.")
    open_vault.sync()
    found = [(item["path"], item["change"]) for item in open_vault.call("review")["outdated"]]
    assert found == [(DEPLOY, change.replace("\n", " "))]


def test_no_command_discards_the_later_fact_or_supersedes_a_record_on_a_guess(open_vault):
    vault, record = open_vault, "adr/0001-builds.md"
    vault.write(record, "Date: 2026-01-01\n\nWe build the Atlas API with Jenkins on two agents.")
    vault.write("adr/0002.md", "Date: 2026-02-01\n\nAtlas API builds moved from Jenkins to Argo.")
    vault.write("Plan.md", "The harbour follows [[Old]].")
    vault.call("remember", text="We now deploy on Thursdays.", name="Old")
    new = vault.call("remember", text="We deploy on Mondays.", name="New")
    assert [other["relation"] for other in new["similar"]] == ["contradicts"]
    vault.sync()

    commands = vault.call("review")["commands"]
    assert commands["duplicates"] == {}
    assert "superseded_by=[[Memories/New]]" in commands["outdated"]["Memories/Old.md"]
    assert "--append" in commands["outdated"][record]


def test_the_page_keeps_the_users_text_and_names_nothing_held_back(vault):
    vault.set("embedding.provider", "none")
    vault.set("claude.exclude", "Diary")
    vault.write("Diary/Resign.md", memory("I am leaving.", 1))
    vault.write("Cat.md", memory("The cat is called Biscuit.", 2))
    vault.write("C# [old].md", memory("The dog is called Rex.", 3))
    vault.write("Fish.md", "---\ntype: memory\n---\nWritten today, so not yet unused.")
    vault.write(PAGE, "My own line.\n")
    with vault.opened():
        vault.sync()
        for _ in range(2):
            found = vault.call("review", write=True)
        page = vault.read(PAGE)
        assert len(found["unused"]) == 3 and "restricted" in found["warnings"][-1]
        assert page.startswith("My own line.\n") and page.count("- [ ] [[Cat|Cat]]") == 1
        assert "Resign" not in page
        vault.write("Cat.md", "---\nprivate: true\n---\n")
        vault.sync()
        assert "Cat" not in vault.read(PAGE) and "[old]" in vault.read(PAGE)
        assert vault.find("forget") == [] and vault.call("tasks")["total"] == 0


@given(st.lists(st.sets(st.sampled_from("abcdefg")), max_size=12), st.sampled_from([0.6, 0.8]))
def test_the_prefix_filter_misses_no_pair(sets, least):
    numbers = range(len(sets))
    expected = {(a, b) for b in numbers for a in range(b) if overlap(sets[a], sets[b]) >= least}
    assert set(_overlapping(list(numbers), sets, least)) == expected
