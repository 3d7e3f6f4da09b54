from itertools import permutations

import pytest

from indexers.graph.facts import Entity, Facts, Relation, parse_entity, parse_relations
from indexers.graph.nodes import describe
from tests.support.graphs import apply_step, new_index


def entities(stated, notes=None):
    """In every order of arrival: each entity's name and note, with the notes that mention it."""
    outcomes = []
    for order in permutations(stated):
        index = new_index(dict.fromkeys(stated, "") | (notes or {}))
        for path in order:
            index.set_facts(path, Facts((stated[path],)))
        found = [(describe(index.graph, k).properties, by) for k, by in index.graph.claims.items()]
        outcomes.append({(p["name"], p.get("note", "")): sorted(by) for p, by in found})
    assert all(outcome == outcomes[0] for outcome in outcomes)
    return outcomes[0]


def test_spellings_and_aliases_are_one_entity():
    stated = {
        "1.md": Entity("Acme", aliases=("The Firm",)),
        "2.md": Entity("ACME"),
        "3.md": Entity("the-firm"),
    }
    assert entities(stated) == {("Acme", ""): ["1.md", "2.md", "3.md"]}


def test_names_that_are_each_others_alias_are_one_entity():
    stated = {"1.md": Entity("K8s", aliases=("Kube",)), "2.md": Entity("Kube", aliases=("K8s",))}
    assert entities(stated) == {("Kube", ""): ["1.md", "2.md"]}


def test_a_shared_first_name_merges_nobody():
    stated = {
        "1.md": Entity("Ana Silva", aliases=("Ana",)),
        "2.md": Entity("Ana Costa", aliases=("Ana",)),
        "3.md": Entity("Ana"),
    }
    assert len(entities(stated)) == 3


def test_an_entity_attaches_to_its_note_by_alias():
    notes = {"João.md": "---\naliases: [Jo]\n---"}
    stated = {"1.md": Entity("joao"), "2.md": Entity("Jo")}
    assert entities(stated, notes) == {("João", "João.md"): ["1.md", "2.md"]}


def test_two_notes_for_two_people_of_one_name_are_two_entities():
    stated = dict.fromkeys(["a/Sam.md", "b/Sam.md", "linking.md", "vague.md"], Entity("Sam"))
    assert entities(stated, {"linking.md": "[[b/Sam]]"}) == {
        ("Sam", "a/Sam.md"): ["a/Sam.md"],
        ("Sam", "b/Sam.md"): ["b/Sam.md", "linking.md"],
        ("Sam", ""): ["vague.md"],
    }


def test_facts_go_with_their_note_and_do_not_come_back():
    index = new_index({"n.md": ""})
    facts = Facts(relations=(Relation("A", "depends on", "B", "A needs B"),))
    index.set_facts("n.md", facts)
    (edge,) = index.graph.edges_from("/entity/name/a")
    assert (edge.type, edge.note, edge.quote) == ("DEPENDS_ON", "n.md", "A needs B")
    apply_step(index, ("drop", "n.md", None))
    index.set_facts("n.md", facts)
    assert index.graph.keys() == set()
    apply_step(index, ("put", "n.md", ""))
    assert index.graph.keys() == {"n.md"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Arthur (Person)", Entity("Arthur", "Person")),
        ("Zabbix", Entity("Zabbix")),
        ("[[People/Ada|her]] (Person)", Entity("Ada", "Person")),
        ("[[Mercury (planet)]]", Entity("Mercury (planet)")),
        ("Mercury (planet) (Place)", Entity("Mercury (planet)", "Place")),
    ],
)
def test_written_entities(text, expected):
    assert parse_entity(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("New template -SOLVES-> CPU-bound job", [("New template", "SOLVES", "CPU-bound job")]),
        ("a --depends on--> [[b]] -[:USES]-> c", [("a", "depends on", "b"), ("b", "USES", "c")]),
        ("Q3 - review -BLOCKS-> gcc -O2", [("Q3 - review", "BLOCKS", "gcc -O2")]),
        ("gcc -O2 -CAUSES-> crash", [("gcc -O2", "CAUSES", "crash")]),
        ("no arrow", []),
        ("a -USES-> ", []),
    ],
)
def test_written_relations(text, expected):
    assert [(r.source, r.type, r.target) for r in parse_relations(text)] == expected
