import datetime
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexers.base.errors import NotewatchError
from indexers.vault.properties import read_header

FACT = "We deploy the tide service on Tuesdays, because the harbour is closed then."


@pytest.fixture
def notes(vault):
    vault.set("embedding.provider", "none")
    vault.set("memory_index.enabled", False)  # so that only the test writes in the vault
    with vault.opened():
        yield vault


def remember(vault, text=FACT, **params):
    return vault.call("remember", text=text, **params)


def properties(vault, path):
    return read_header(vault.read(path)).properties


def files(vault):
    return {f: f.read_bytes() for f in vault.root.rglob("*") if f.is_file()}


def test_a_memory_is_a_well_formed_note(notes):
    result = remember(
        notes,
        name="Deploy day",
        type="decision",
        project="Atlas",
        tags=["#ops, release train"],
        links=["Harbour.md", "[[Tides]]"],
        entities=["Arthur (Person)", "Zabbix"],
        relations=["New template -SOLVES-> CPU not monitored"],
        extract=False,
    )
    assert result["path"] == "Memories/Atlas/Deploy day.md"
    assert notes.read(result["path"]) == (
        f"---\nname: Deploy day\ndescription: {FACT}\ntype: decision\nproject: Atlas\n"
        f"created: {datetime.date.today()}\n"
        'tags: ["ops", "release-train"]\nlinks: ["[[Harbour]]", "[[Tides]]"]\n'
        'entities: ["Arthur (Person)", "Zabbix"]\n'
        'relations: ["New template -SOLVES-> CPU not monitored"]\n'
        f"extract: false\n---\n\n{FACT}\n"
    )
    assert notes.find("harbour", project="atlas", tag="ops") == [result["path"]]


def test_text_alone_is_enough(notes):
    found = properties(notes, remember(notes)["path"])
    assert found["name"] == "We deploy the tide service on Tuesdays, because the harbour"
    assert (found["description"], found["type"], found["project"]) == (FACT, "memory", "")


def test_a_header_in_the_text_is_kept(notes):
    text = "\ufeff---\r\nname: Own\r\nzip: 01234 # c\r\ntags: [a]\r\n---\r\nThe body is here.\r\n"
    path = remember(notes, text, tags=["b"])["path"]
    assert path == "Memories/Own.md"
    assert notes.read(path).startswith('---\nname: Own\nzip: 01234 # c\ntags: ["a", "b"]\n')


def test_the_repository_is_the_default_project(notes, tmp_path):
    (tmp_path / "atlas" / ".git").mkdir(parents=True)
    cwd = str(tmp_path / "atlas")
    assert remember(notes, name="a", cwd=cwd)["path"] == "Memories/atlas/a.md"
    assert remember(notes, name="b", project="ATLAS")["path"] == "Memories/atlas/b.md"
    assert remember(notes, name="c", cwd=cwd, type="user")["path"] == "Memories/c.md"
    assert remember(notes, name="d", cwd=cwd, project="")["path"] == "Memories/d.md"
    own = "---\ntype: user\n---\nTabs."
    assert remember(notes, own, name="e", cwd=cwd)["path"] == "Memories/e.md"


def test_it_never_overwrites_or_captures_a_link(notes):
    notes.write("Memories/plan.md", "---\nprivate: true\n---\nMine")
    notes.write("Tools/Zabbix.md", "Mine")
    notes.sync()
    before = files(notes)
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: remember(notes, name="Plan")["path"], range(4)))
    assert paths == {f"Memories/Plan {n}.md" for n in range(2, 6)}
    assert remember(notes, name="zabbix")["path"] == "Memories/zabbix 2.md"
    assert remember(notes, name="CLAUDE.md")["path"] == "Memories/CLAUDE 2.md"
    assert before.items() <= files(notes).items()


@settings(max_examples=40)
@given(
    st.text(max_size=300) | st.sampled_from(["../../x", ".git/config", "/etc/x", "a: [b", "nul"])
)
def test_any_name_gives_an_indexed_note_in_the_folder(notes, name):
    path = remember(notes, name=name, project=name)["path"]
    assert (notes.root / path).resolve().is_relative_to(notes.root / "Memories")
    assert not notes.app.index.notes[path].problem


def test_bad_input_writes_nothing(notes, home):
    notes.write(".notewatchignore", "Ignored/\n")
    notes.write("Broken.md", "---\na: [\n---\n")
    (notes.root / "Link").symlink_to(home)
    notes.set("claude.exclude", "Diary")
    before = files(notes)
    for params, message in [
        ({"text": " \n"}, "empty"),
        ({"text": "a\0b"}, "binary"),
        ({"text": "---\nprivate: yes\n---\nx"}, "would not be indexed"),
        ({"relations": ["A solves B"]}, "not a relation"),
        ({"tags": ["a!"]}, "not a tag"),
        ({"folder": "../out"}, "not a visible folder"),
        ({"folder": "Ignored"}, "notewatchignore"),
        ({"folder": "Link"}, "symbolic link"),
        ({"folder": "diary", "for_claude": True}, "claude.exclude"),
        ({"supersedes": "Absent"}, "no indexed note"),
        ({"supersedes": "Broken"}, "not valid YAML"),
    ]:
        with pytest.raises(NotewatchError, match=message):
            remember(notes, **params)
        assert files(notes) == before
        assert not list(home.iterdir())


def test_superseding_marks_both_notes(notes):
    notes.write("Old.md", "---\r\ntype: decision # c\r\nproject: Atlas\r\n---\r\n" + FACT)
    result = remember(notes, FACT.replace("Tues", "Fri"), name="New", supersedes="Old")
    assert (result["path"], result["superseded"]) == ("Memories/Atlas/New.md", "Old.md")
    assert result["similar"] == []
    assert properties(notes, result["path"])["supersedes"] == "[[Old]]"
    assert properties(notes, result["path"])["type"] == "decision"
    assert (notes.root / "Old.md").read_bytes().decode() == (
        "---\r\ntype: decision # c\r\nproject: Atlas\r\n"
        f'superseded_by: "[[Memories/Atlas/New]]"\r\n---\r\n{FACT}'
    )
    hits = notes.call("search", query="deploy on Tuesdays")["results"]
    assert [(hit["path"], "superseded_by" in hit) for hit in hits] == [
        (result["path"], False),
        ("Old.md", True),
    ]
    with pytest.raises(NotewatchError, match="already superseded by Memories/Atlas/New"):
        remember(notes, supersedes="Old")


def test_a_near_duplicate_is_pointed_out_without_a_model(notes):
    first = remember(notes, project="Atlas")["path"]
    again = 'The "tide service" is deployed on Tuesdays because the harbour is closed.'
    assert remember(notes, again, project="Other")["similar"] == []
    assert [s["path"] for s in remember(notes, again, project="Atlas")["similar"]] == [first]
    assert remember(notes, "The tide service logs to the journal.")["similar"] == []


def test_a_shorter_form_of_a_memory_repeats_it(open_vault):
    open_vault.sync()
    old = "We deploy on Tuesdays, when the harbour is closed."
    remember(open_vault, old, name="Deploy day", type="decision")
    similar = remember(open_vault, "We deploy on Tuesdays.")["similar"]
    assert [(other["relation"], other["text"]) for other in similar] == [("repeats", old)]


def test_the_repeated_sentence_of_a_hard_wrapped_note_is_quoted_whole(open_vault):
    fact = "The tide tables are published as static files from a bucket behind the content network."
    text = f"The harbour masters asked for pages that load on a bad link. {fact} It is cheap."
    open_vault.write("Publishing.md", textwrap.fill(text, 80))
    open_vault.sync()
    [found] = open_vault.call("remember", text=fact)["similar"]
    assert (found["relation"], found["text"]) == ("repeats", fact)


def test_a_rewording_is_told_from_a_contradiction(open_vault):
    open_vault.sync()
    old = "Sessions of the booking portal are kept in Redis and expire after 30 minutes."
    remember(open_vault, old, name="Sessions")
    for text, relation in {
        "In the booking portal, sessions live in Redis and expire after 30 minutes.": "repeats",
        old.replace("30", "90"): "contradicts",
        old.replace("Redis", "Postgres"): "contradicts",
        "We dropped Redis: the portal's sessions are now signed cookies.": "contradicts",
        "The booking confirmation is printed on yellow paper.": None,
    }.items():
        result = remember(open_vault, text)
        found = [(other["relation"], other["text"]) for other in result["similar"]]
        assert found == ([(relation, old)] if relation else []), text
        open_vault.call("forget", note=result["path"])


def test_another_value_for_the_same_subject_is_a_contradiction(notes):
    for old, new, is_contradiction in (
        ("We now deploy on Fridays.", "Deploys happen on Mondays.", True),
        ("Standup is at 9:30.", "We hold the team standup at 10.", True),
        ("Logs are kept for two weeks.", "We delete logs after 90 days.", True),
        ("The audit takes place in March.", "Our security audit is in October.", True),
        ("We use Node 18.", "The frontend runs on Node 22, because of Vite.", True),
        ("We now run our CI on Jenkins.", "CI is on Buildkite.", True),
        ("Our tests use Postgres.", "Tests run in Docker.", False),
        ("We now deploy on Fridays.", "Deploys take 20 minutes.", False),
        ("We now deploy on Fridays.", "The retro happens on Mondays.", False),
        ("Staging deploys are on Fridays.", "We now deploy production on Mondays.", False),
        ("Standup is at 9:30.", "Standup takes 15 minutes.", False),
        ("We ship on Tuesdays. Nothing ships on Fridays.", "Shipping happens on Tuesdays.", False),
    ):
        first, second = remember(notes, old), remember(notes, new)
        found = [other["text"] for other in second["similar"] if other["relation"] == "contradicts"]
        assert found == ([old] if is_contradiction else []), new
        for result in (first, second):
            notes.call("forget", note=result["path"])


def test_a_restricted_duplicate_is_not_named_to_claude(notes):
    notes.write("Diary/Monday.md", FACT)
    notes.set("claude.exclude", "Diary")
    notes.sync()
    assert remember(notes, for_claude=True)["similar"] == []


def test_it_is_found_by_meaning_on_return(open_vault):
    open_vault.sync()
    first = remember(open_vault, "Ada prefers short commit messages.")
    assert first["warnings"] == []
    assert remember(open_vault)["similar"] == []
    assert open_vault.find("how to word version history", mode="semantic")[0] == first["path"]
    again = remember(open_vault, "Ada likes her commit messages to be brief.")
    assert [s["path"] for s in again["similar"]] == [first["path"]]
