"""A project means the same to `list`, `search`, `remember` and the graph."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexers.index.index import Change, Index
from indexers.index.projects import Projects
from indexers.index.query.search import find
from indexers.privacy.policy import Visibility
from indexers.search.filters import Filters
from tests.support.graphs import contents
from tests.support.graphs import note as parse

NOTES = {
    "Projects/Tide API/Tide API.md": "Feeds [[Chandlery]]. Repo: git@github.com:port/moon.git",
    "Projects/Tide API/Runbooks/Deploy.md": "status:: live\n\nDeploy the gauge on Mondays.",
    "Projects/Tide API/Moved.md": "---\nproject: chandlery-web\n---\nA gauge.",
    "Chandlery.md": "---\ntype: project\naliases: [the shop]\n---\nSells rope.",
    "Tagged.md": "A gauge. #project/tide-api",
    "Linked.md": "A gauge for [[Chandlery]].",
    "Loose.md": "A gauge.",
    "Work/dredger/Plan.md": "Dig.",
    "Templates/Tide.md": "A gauge. #tide",
    "2021-08-17.md": "- fixed the gauge #tide\n- Chandlery: ordered tar\n- bought bread",
}
TIDE = {
    *("Projects/Tide API/Tide API.md", "Projects/Tide API/Runbooks/Deploy.md"),
    *("Tagged.md", "2021-08-17.md"),
}
CHANDLERY = {"Chandlery.md", "Linked.md", "Projects/Tide API/Moved.md", "2021-08-17.md"}


@pytest.mark.parametrize(
    ("name", "members"),
    [
        *((name, TIDE) for name in ("tide_api", "tide", "moon", "https://github.com/port/moon")),
        *((name, CHANDLERY) for name in ("CHANDLERY", "chandlery-web", "The Shop")),
        ("dredger", {"Work/dredger/Plan.md"}),
        ("tidewater", set()),
    ],
)
def test_members(name, members):
    assert Projects([parse(*note) for note in NOTES.items()]).members_named(name) == members


def test_every_feature_means_the_same(vault):
    vault.set("embedding.provider", "none")
    for path, text in NOTES.items():
        vault.write(path, text)
    with vault.opened() as app:
        vault.sync()
        assert {note["path"] for note in vault.call("list", project="moon")["notes"]} == TIDE
        assert set(vault.find("gauge", project="moon")) == TIDE - {"Projects/Tide API/Tide API.md"}
        assert vault.find("tar bread", project="moon") == []
        assert "Tide API" in vault.call("list", project="nothing")["warnings"][0]
        edges = app.index.graph.edges_to("Chandlery.md")
        assert {e.source for e in edges if e.type == "PROJECT"} == CHANDLERY - {"Chandlery.md"}

        new = vault.call("remember", text="Deploy on Fridays.", supersedes="Deploy")["path"]
        assert new in vault.find("deploy", project="moon")
        assert vault.call("read", note="Deploy")["status"] == "superseded"
        found = vault.call("search", query="Mondays", mode="keyword")["results"]
        assert found[0]["status"] == "superseded"
        assert vault.find("what happened on 17 August 2021", "hybrid")[0] == "2021-08-17.md"
        query = "MATCH (n:Note {status: 'superseded'}) RETURN n.name"
        assert vault.call("graph query", query=query)["rows"] == [["Deploy"]]

        vault.write("Projects/Tide API/Tide API.md", "No repository now.")
        vault.sync()
        assert vault.find("gauge", project="moon") == []


@pytest.mark.parametrize("mode", ["keyword", "hybrid", "semantic"])
def test_a_daily_note_is_found_by_the_projects_own_entries_alone(open_vault, mode):
    open_vault.write("Projects/Kite.md", "")
    open_vault.write("Projects/Oar.md", "")
    open_vault.write("2021-08-17.md", "- filed the tax return #kite\n- ordered varnish #oar")
    own = "- put two coats of varnish on the long spar #kite"
    open_vault.write("2021-08-18.md", f"- varnish #oar\n- more varnish #oar\n{own}")
    open_vault.sync()

    def entries(query):
        results = open_vault.call("search", query=query, mode=mode, project="kite")["results"]
        return [result["text"] for result in results if result["path"].startswith("2021")]

    assert entries("varnish") == [own]
    if mode != "keyword":  # which reads no dates
        assert "- filed the tax return #kite" in entries("varnish on 17 August 2021")


def test_a_note_that_joins_a_project_during_a_search_is_found_by_the_next(monkeypatch):
    index = Index([parse("Projects/Kite.md", "")])
    projects_for = index.projects_for

    def then_add_a_note(visibility):
        monkeypatch.undo()
        projects = projects_for(visibility)
        index.apply(Change(put=[parse("Spar.md", "Varnish it. #kite")]))
        return projects

    def search():
        return find(index, "varnish", "keyword", Filters(project="kite"), 10, Visibility()).ranked

    monkeypatch.setattr(index, "projects_for", then_add_a_note)
    search()
    assert [hit.note.path for hit in search()] == ["Spar.md"]


PATHS = ["Projects/Kite/a.md", "Projects/Kite.md", "Kite.md", "x/kite-web.md", "2021-08-17.md"]
TEXTS = [
    *("", "#kite", "- [[Kite]]", "Repo: port/kite-web", "---\ntype: project\naliases: oar\n---\n"),
    *(f"---\nproject: {name}\n---\n" for name in ("kite", "KITE", "kite-web", "oar")),
]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(PATHS), st.sampled_from([None, *TEXTS])), max_size=9))
def test_projects_and_their_edges_equal_a_fresh_build(script):
    def members(index):
        projects = index.projects_for(everything)
        return [projects.members_named(name) for name in ("kite", "kite-web", "oar", "x")]

    index, everything = Index([]), Visibility()
    for path, text in script:
        members(index)
        if text is not None:
            index.apply(Change(put=[parse(path, text)]))
        elif path in index.notes:
            index.apply(Change(dropped={path}))
    fresh = Index(index.notes.values())
    assert (contents(index.graph), members(index)) == (contents(fresh.graph), members(fresh))


def test_a_meetings_name_and_a_tasks_words_name_a_project_if_nothing_else_does():
    meeting = parse("Meetings/2021-08-18 Tide handover.md", "- [ ] Hand over the keys")
    daily = parse(
        "2021-08-19.md", "- [ ] Paint the chandlery\n- [ ] Chandlery feed #tide\n- [ ] Tidy"
    )
    projects = Projects([meeting, daily, *(parse(*note) for note in NOTES.items())])
    found = [[p.name for p in projects.of(n, task)] for n in (meeting, daily) for task in n.tasks]
    assert found == [["Tide API"], ["Chandlery"], ["Tide API"], []]


@pytest.mark.parametrize("nothing", ["none", "N/A", "TBD", "false"])
def test_an_unfilled_property_names_no_project(nothing):
    unfilled = parse("a.md", f"---\nproject: {nothing}\n---\n")
    projects = Projects([unfilled, parse("Projects/Kite.md", "")])
    assert projects.of(unfilled) == ()
    assert [project.name for project in projects.all()] == ["Kite"]
