import json
from itertools import combinations
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from indexers.base.errors import NotewatchError
from indexers.index.index import Change
from indexers.privacy.audience import Audience
from tests.support.graphs import note

NOTES = {
    "Projects/Atlas.md": (
        '---\ntype: project\ndepends_on: "[[Maps]]"\n---\nLed by [[People/Ada]]. [[Lost]] #geo'
    ),
    "Maps.md": "---\ndepends_on: '[[Tiles]]'\n---\n![[map.png]]",
    "Tiles.md": "Plain.",
    "People/Ada.md": "---\ntype: person\nname: Ada Lovelace\naliases: [Countess]\n---\nAn analyst.",
    "Cats/Ada.md": "---\ntype: cat\n---\n",
    "Diary.md": "Rain.\n\nTea with the COUNTESS. #geo",
    "Noise.md": "Countesses in Canada.",
    "Fix.md": (
        '---\nentities: ["Arthur (Person)", "Zabbix"]\nrelations:\n'
        "  - Arthur -WROTE-> New template\n  - New template -SOLVES-> CPU not monitored\n---\n"
    ),
    "map.png": "x",
}


@pytest.fixture
def notes(vault):
    vault.set("embedding.provider", "none")
    for path, text in NOTES.items():
        vault.write(path, text)
    with vault.opened():
        vault.sync()
        yield vault


def ids(answer):
    return [node["id"] for node in answer["nodes"]]


def test_links(notes):
    found = notes.call("links", note="atlas")
    assert found["outgoing"] == ["Maps.md", "People/Ada.md"]
    assert (found["incoming"], found["unresolved"]) == ([], ["Lost"])
    assert notes.call("links", note="map.png")["incoming"] == ["Maps.md"]


def test_a_note_is_found_as_people_name_it(notes):
    find = notes.app.views[Audience.USER].find
    assert find(str(notes.root / "Maps.md")).path == "Maps.md"
    for name in ("People/Ada", "ada lovelace", "Countess", "[[People/Ada#Life|her]]"):
        assert find(name).path == "People/Ada.md"
    notes.set("claude.exclude", "People")
    assert notes.app.views[Audience.CLAUDE].find("Ada").path == "Cats/Ada.md"
    with pytest.raises(NotewatchError, match="several notes"):
        find("Ada")
    for name in ("../Maps.md", "/elsewhere/Maps.md", "map.png", ""):
        with pytest.raises(NotewatchError, match="no indexed note"):
            find(name)


def test_neighbors_by_depth_type_and_direction(notes):
    def near(name, **params):
        return ids(notes.call("graph neighbors", note=name, **params))

    assert near("Atlas") == ["/tag/geo", "Maps.md", "People/Ada.md"]
    assert "Diary.md" not in near("Atlas", depth=2)
    assert near("Atlas", depth=2, types=["TAGGED"]) == ["/tag/geo", "Diary.md"]
    assert near("Atlas", depth=3, types="depends on") == ["Maps.md", "Tiles.md"]
    assert near("Maps", direction="in") == ["Projects/Atlas.md"]
    assert near("#geo") == ["Diary.md", "Projects/Atlas.md"]
    assert notes.call("graph neighbors", note="Atlas", limit=2)["truncated"]
    assert not notes.call("graph neighbors", note="Atlas", limit=3)["truncated"]


def test_path(notes):
    found = notes.call("graph path", source="Countess", target="Tiles")
    assert ids(found) == ["People/Ada.md", "Projects/Atlas.md", "Maps.md", "Tiles.md"]
    assert not notes.call("graph path", source="Countess", target="Tiles", max_length=2)["found"]
    assert not notes.call("graph path", source="Atlas", target="Diary")["found"]


def test_entity_gathers_links_and_unlinked_mentions(notes):
    assert len(notes.call("graph entity", name="Ada")["entities"]) == 2
    (ada,) = notes.call("graph entity", name="Ada", type="Person")["entities"]
    assert (ada["name"], ada["note"]) == ("Ada Lovelace", "People/Ada.md")
    assert [(m["path"], m["how"], m["quote"]) for m in ada["mentions"]] == [
        ("Projects/Atlas.md", "link", "Led by People/Ada. Lost #geo"),
        ("Diary.md", "unlinked", "Tea with the COUNTESS. #geo"),
    ]
    (rain,) = notes.call("graph entity", name="rain")["entities"]
    assert (rain["labels"], rain["mentions"][0]["path"]) == ([], "Diary.md")
    assert notes.call("graph entity", name="nobody") == {"entities": []}


def test_unlinked_mentions_in_any_script(notes):
    notes.write("a.md", "It works for Joao.")
    notes.write("b.md", "Ask IT. 我们明天去北京开会。")
    notes.sync()
    for name, path in (("João", "a.md"), ("IT", "b.md"), ("北京", "b.md")):
        (thing,) = notes.call("graph entity", name=name)["entities"]
        assert [mention["path"] for mention in thing["mentions"]] == [path]


def test_chains_of_relations_come_with_their_evidence(notes):
    (problem,) = notes.call("graph entity", name="cpu not monitored")["entities"]
    assert [(r["source"], r["type"], r["note"], r["quote"]) for r in problem["relations"]] == [
        ("New template", "SOLVES", "Fix.md", "New template -SOLVES-> CPU not monitored"),
        ("Arthur", "WROTE", "Fix.md", "Arthur -WROTE-> New template"),
    ]
    edges = notes.call("graph neighbors", note="Fix")["edges"]
    assert {"SOLVES", "WROTE"} < {edge["type"] for edge in edges if edge.get("quote")}


def test_stats(notes):
    stats = notes.call("graph stats")
    assert stats["orphans"] == ["Cats/Ada.md", "Diary.md", "Fix.md", "Noise.md"]
    assert stats["broken_links"] == [{"target": "Lost", "count": 1, "notes": ["Projects/Atlas.md"]}]
    assert stats["hubs"][0] == {"path": "Maps.md", "incoming": 1}
    labels = {label["name"]: label for label in stats["schema"]["labels"]}
    assert (labels["Note"]["count"], labels["Person"]["count"]) == (8, 2)
    assert "depends_on" in labels["Project"]["properties"]
    patterns = {kind["name"]: kind["patterns"] for kind in stats["schema"]["edge_types"]}
    assert "(:Project)-[:DEPENDS_ON]->(:Note)" in patterns["DEPENDS_ON"]


def test_a_canvas_has_no_card_on_another(notes):
    canvas = json.loads(notes.call("graph export", note="Maps", depth=3)["content"])
    cards = {card["id"]: card for card in canvas["nodes"]}
    assert len(cards) == 6
    for a, b in combinations(cards.values(), 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > a["height"]
    assert all({edge["fromNode"], edge["toNode"]} < cards.keys() for edge in canvas["edges"])
    across = {card.get("file"): card["x"] for card in cards.values()}
    assert across["Projects/Atlas.md"] < across["Maps.md"] < across["Tiles.md"]


def test_names_stay_text_in_exports(notes):
    notes.write("Odd.md", '---\nname: "a\\"] --> <b>\\x01"\n---\n[[Tiles]]')
    notes.sync()
    chart = notes.call("graph export", note="Odd", format="mermaid")["content"]
    assert chart.count("-->") == 1
    assert "<" not in chart
    whole = notes.call("graph export", format="graphml")
    root = ElementTree.fromstring(whole["content"])
    assert len(root.findall(".//{*}node")) == notes.call("graph stats")["nodes"]
    assert 'a"] --> <b>\ufffd' in [data.text for data in root.findall(".//{*}data")]


def test_an_attachment_never_takes_an_entitys_name(notes):
    def exported():
        return notes.call("graph export", note="Zabbix")["content"]

    before = exported()
    notes.write("Zabbix.canvas", before)
    notes.sync()
    assert "Zabbix.canvas" in notes.find("Zabbix")
    query = "MATCH (e:Entity) WHERE e.name STARTS WITH 'Zabbix' RETURN e.name"
    assert notes.call("graph query", query=query)["rows"] == [["Zabbix"]]
    assert exported() == before


def test_an_indexed_attachment_is_an_attachment_with_backlinks(notes):
    notes.app.pipeline.stop()  # or a scan could find that the board is not on disk
    index = notes.app.index
    canvas = replace(note("b.md", "[[Tiles]]"), path="b.canvas", name="")
    index.apply(Change(put=[canvas], attached={"b.canvas"}))
    query = "MATCH (a)-[:LINKS_TO]->({name: 'Tiles'}) WHERE a:Attachment RETURN labels(a), a.path"
    assert notes.call("graph query", query=query)["rows"] == [[["Attachment"], "b.canvas"]]
    index.apply(Change(dropped={"b.canvas"}))
    assert notes.call("links", note="b.canvas")["outgoing"] == []


@pytest.mark.parametrize("how", ["claude.exclude", "private"])
def test_what_only_a_held_back_note_states_is_absent(notes, how):
    text = (
        "---\ntype: hush\nhushed: 1\naliases: [Zabbix]\nrelations: [Arthur -HUSHES-> Hush Corp]\n"
        "{}---\n[[Tiles]] [[Hush nowhere]] [[Diary]] #hush Arthur"
    )
    notes.write("Hush/Hush plan.md", text.format(""))
    notes.sync()
    calls = [
        ("links", {"note": "Tiles"}),
        ("graph neighbors", {"note": "Tiles", "depth": 4}),
        ("graph path", {"source": "Tiles", "target": "Diary"}),
        ("graph entity", {"name": "Arthur"}),
        ("graph entity", {"name": "Zabbix"}),
        ("graph stats", {}),
        ("graph export", {"format": "graphml"}),
        ("graph query", {"query": "MATCH (n) OPTIONAL MATCH (n)-[e]-() RETURN n, e"}),
        ("graph query", {"query": "CALL db.labels()"}),
        ("graph query", {"query": "CALL db.propertyKeys()"}),
    ]

    def reveals(for_claude):
        answers = (notes.call(name, **params, for_claude=for_claude) for name, params in calls)
        return {"hush" in json.dumps(answer).lower() for answer in answers}

    assert reveals(for_claude=True) == {True}
    if how == "private":
        notes.write("Hush/Hush plan.md", text.format("private: true\n"))
        notes.sync()
    else:
        notes.set("claude.exclude", '["Hush"]')
    assert reveals(for_claude=True) == {False}
    assert reveals(for_claude=False) == {how != "private"}
    # kglite suggests names that it has met.
    typo = notes.call(
        "graph query", query="MATCH (n:Hus)-[:HUSHE]-() RETURN n.hushe", for_claude=True
    )
    assert "'Hush'" not in str(typo) and "HUSHES" not in str(typo) and "hushed" not in str(typo)


def test_a_link_to_a_restricted_note_is_neither_broken_nor_led_to_a_namesake(notes):
    notes.write("People/Team.md", "")
    notes.write("Cats/Far/Team.md", "")
    notes.write("n.md", "[[Team]]")
    notes.sync()
    notes.set("claude.exclude", '["People"]')
    found = notes.call("links", note="n", for_claude=True)
    assert (found["outgoing"], found["unresolved"]) == ([], [])


def test_the_commands_print_for_people(vault, tmp_path):
    vault.set("embedding.provider", "none")
    for path, text in NOTES.items():
        vault.write(path, text)
    vault.start().sync()
    file = tmp_path / "Atlas.canvas"
    for words, shown in [
        (["links", "Atlas"], "Unresolved\n  Lost"),
        (["graph", "neighbors", "Fix"], "Arthur (Person) -WROTE-> New template"),
        (["graph", "path", "Tiles", "Atlas"], "<-DEPENDS_ON- Maps"),
        (["graph", "entity", "Countess"], "Unlinked mentions\n  Diary.md:"),
        (["graph", "stats"], "Broken links (1)"),
        (["graph", "query", "RETURN $n + 1, $s", "--param", "n=1", "--param", "s=a"], "2       a"),
        (["graph", "export", "Atlas", "-o", file], "Wrote 4 nodes"),
        (["graph", "export", "Maps", "-o", file, "--force"], "Wrote 4 nodes"),
    ]:
        done = vault.run(*words)
        assert shown in done.stdout, done.stdout + done.stderr
    assert "--force" in vault.run("graph", "export", "Atlas", "-o", file).stderr
    assert "Tiles.md" in file.read_text()
    assert "--format" in vault.run("graph", "export", "Atlas", "-o", tmp_path / "a.png").stderr
    assert vault.cli("graph", "query", "-", input="\ufeffRETURN 1\r\n")["rows"] == [[1]]
