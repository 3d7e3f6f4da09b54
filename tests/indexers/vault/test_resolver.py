import pytest

from indexers.vault.resolver import Resolver
from tests.support.graphs import apply_step, new_index

FILES = [
    *("Root.md", "a/Root.md", "a/Twin.md", "b/Twin.md", "b/deep/Twin.md", "a/sub/Only.md"),
    *("v1.2.md", "pic.png", "pic.png.md", "UPPER.MD", "De\u0301cisa\u0303o.md", "c/x.md", "c/X.md"),
]


@pytest.mark.parametrize(
    ("link", "source", "expected"),
    [
        ("only", "n.md", "a/sub/Only.md"),
        ("Only.md", "n.md", "a/sub/Only.md"),
        ("sub/Only", "n.md", "a/sub/Only.md"),
        ("other/Only", "n.md", None),
        ("Root", "a/n.md", "Root.md"),  # an exact path beats a sibling
        ("./Root", "a/n.md", "a/Root.md"),
        ("Twin", "b/n.md", "b/Twin.md"),
        ("Twin", "b/deep/n.md", "b/deep/Twin.md"),
        ("Twin", "z/n.md", "a/Twin.md"),
        ("../Twin", "b/deep/n.md", "b/Twin.md"),
        ("../../a/Twin.md", "b/deep/n.md", "a/Twin.md"),
        ("/b/Twin", "a/n.md", "b/Twin.md"),
        ("/Twin", "a/n.md", None),
        ("v1.2", "n.md", "v1.2.md"),
        ("pic.png", "n.md", "pic.png"),
        ("pic", "n.md", None),
        ("upper", "n.md", "UPPER.MD"),
        ("décisão", "n.md", "De\u0301cisa\u0303o.md"),
        ("x", "n.md", "c/x.md"),
        ("X", "n.md", "c/X.md"),
        ("a/", "n.md", None),
    ],
)
def test_links_resolve_as_in_obsidian(link, source, expected):
    resolver = Resolver()
    for path in FILES:
        resolver.add(path)
    assert resolver.resolve(link, source) == expected


def test_every_kind_of_link_counts_and_code_does_not():
    text = (
        '---\nup: "[[A]]"\n---\n[[B#Part|label]] ![[C#^id]] [d](My%20D.md#x) [[#Own]] [[n]]\n\n'
        "| x |\n|---|\n| [[E\\|e]] |\n\n`[[F]]` [[Alias]] [[Gone]] [[Gone#again]]"
    )
    others = dict.fromkeys(["A.md", "B.md", "C.md", "My D.md", "E.md"], "")
    graph = new_index({"n.md": text, "F.md": "---\naliases: [Alias]\n---", **others}).graph
    assert graph.outgoing("n.md") == list(others)
    assert graph.unresolved("n.md") == ["Alias", "Gone"]


def test_links_follow_their_target_without_a_new_parse():
    index = new_index({"a/n.md": "[[T]]"})
    parsed = index.notes["a/n.md"]
    for action, path, leads_to in [
        ("put", "z/T.md", ["z/T.md"]),
        ("put", "a/T.md", ["a/T.md"]),
        ("drop", "a/T.md", ["z/T.md"]),
        ("drop", "z/T.md", []),
    ]:
        apply_step(index, (action, path, ""))
        assert index.graph.outgoing("a/n.md") == leads_to
    assert index.graph.notes["a/n.md"] is parsed


def test_a_link_finds_a_name_property_if_no_file_has_that_name():
    index = new_index({"m/n.md": "[[rope-audit]]"})
    named = "---\nname: Rope-Audit\n---\n"
    for action, path, text, leads_to in [
        ("put", "a.md", named, ["a.md"]),
        ("put", "m/project_x.md", named, ["m/project_x.md"]),
        ("put", "z/rope-audit.md", "", ["z/rope-audit.md"]),
        ("drop", "z/rope-audit.md", "", ["m/project_x.md"]),
        ("put", "m/project_x.md", "---\nname: other\n---\n", ["a.md"]),
        ("drop", "a.md", "", []),
    ]:
        apply_step(index, (action, path, text))
        assert index.graph.outgoing("m/n.md") == leads_to
    assert index.graph.unresolved("m/n.md") == ["rope-audit"]


def test_a_save_touches_no_note_that_only_links_to_it():
    index = new_index({"Hub.md": "", **{f"{n}.md": "[[Hub]] #all" for n in range(50)}})
    touched = index.graph.watch()
    apply_step(index, ("put", "Hub.md", "new text #all"))
    assert touched == {"Hub.md", "/tag/all"}
