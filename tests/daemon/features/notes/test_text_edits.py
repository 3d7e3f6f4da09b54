import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.features.notes.encoding import rewrite
from daemon.features.notes.sections import find_section
from daemon.features.notes.text_edits import append, replace_passage, replace_section
from indexers.base.errors import NotewatchError

NOTE = """\
---
# Setup
a: 1
---
# Setup

Intro.

## Linux

```sh
# Usage
```

## **Mac** and C#

- one

Usage
=====
## Linux
End"""


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("setup", (4, 18)),
        ("## Mac and C#", (14, 18)),
        ("**Mac** and C#", (14, 18)),
        ("Usage", (18, 22)),
        ("Setup#Linux", (8, 14)),
        ("Usage#Linux", (20, 22)),
    ],
)
def test_a_section_runs_to_the_next_heading_of_its_rank(name, lines):
    section = find_section(NOTE, name)
    assert (section.start, section.end) == lines


def test_a_heading_is_told_from_its_namesake_by_its_marks():
    assert [find_section("# A\n## A\n", name).start for name in ("# A", "## A", "A#A")] == [0, 1, 1]


def test_an_ambiguous_heading_is_refused_with_the_choices():
    with pytest.raises(NotewatchError, match="'Setup#Linux' at line 9, 'Usage#Linux' at line 21"):
        find_section(NOTE, "Linux")
    with pytest.raises(NotewatchError, match="The headings are: 'Setup', 'Linux'"):
        find_section(NOTE, "Windows")


@pytest.mark.parametrize(
    ("before", "addition", "after"),
    [
        ("", "b", "b\n"),
        ("a", "b", "a\n\nb\n"),
        ("a  \n", "b\n", "a  \n\nb\n"),
        ("a\n\n\n", "b", "a\n\n\nb\n"),
        ("- a\n", "- b", "- a\n- b\n"),
        ("1. a\n\n", "2. b", "1. a\n2. b\n\n"),
        ("| a |", "| b |", "| a |\n| b |\n"),
    ],
)
def test_appending(before, addition, after):
    assert append(before, addition) == after


def test_appending_to_a_section():
    assert append(NOTE, "- two", "Mac and C#") == NOTE.replace("- one\n", "- one\n- two\n")
    assert append("# A\n# B\n", "a", "A") == "# A\n\na\n# B\n"


def test_replacing_a_section_keeps_its_heading_and_spacing():
    expected = NOTE.replace("```sh\n# Usage\n```", "New.")
    assert replace_section(NOTE, "Setup#Linux", "New.") == expected
    assert replace_section(NOTE, "Setup#Linux", "## Linux\n\nNew.\n") == expected
    assert replace_section(NOTE, "Usage#Linux", "") == NOTE.removesuffix("End")
    assert replace_section("# A", "A", "a") == "# A\na\n"
    assert replace_section("# A\nB\n=\n", "A", "a") == "# A\na\n\nB\n=\n"


def test_a_passage_must_be_there_once():
    assert replace_passage(NOTE, "Linux", "BSD", "Usage").endswith("## BSD\nEnd")
    assert replace_passage(unicodedata.normalize("NFD", "a ação"), "ação", "b") == "a b"
    for text, message in (("aaa", "more than once"), ("b", "not there")):
        with pytest.raises(NotewatchError, match=message):
            replace_passage(text, "aa", "c")


around = st.text("ab é\t\r\n\x0b\x85\u2028#-")


@given(around, around, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_every_byte_around_a_replacement_stays(before, after, encoding):
    changed = rewrite(
        f"{before}OLD{after}".encode(encoding), lambda text: replace_passage(text, "OLD", "NEW")
    )
    assert changed == f"{before}NEW{after}".encode(encoding)
