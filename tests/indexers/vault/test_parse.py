import base64
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from indexers.vault.chunks import CHUNK_BYTES, embedded_text
from indexers.vault.note import Stamp
from indexers.vault.parse import NotANote, parse_note

_CASES = (Path(__file__).parent / "syntax_cases.txt").read_text().split("\n===\n")[1:]
CASES = [case.split("\n.\n") for case in _CASES]


def parse(content, path="note.md"):
    data = content.encode() if isinstance(content, str) else content
    return parse_note(path, Stamp(0, 0, 0, False), data)


def text_of(note):
    return " ".join(" ".join(chunk.text for chunk in note.chunks).split())


@pytest.mark.parametrize(("title", "source", "expected"), CASES, ids=[case[0] for case in CASES])
def test_syntax(title, source, expected):
    note = parse(source)
    read = [f"text: {text_of(note)}"]
    for link in note.links:
        address = f"{link.target}#{link.subpath}" if link.subpath else link.target
        field = f" ({link.field})" if link.field else ""
        read.append(f"{'embed' if link.embed else 'link'}: {address}{field}")
    read += [f"tag: {tag}" for tag in note.tags]
    read += [f"field: {key} = {value}" for key, value in note.properties.items()]
    assert read == expected.strip().split("\n")


def test_values_are_kept_as_written():
    note = parse("---\nzip: 01234\ndraft: no # why\nn: 7\nv: 1.10\n2024: x\ncontent: y\n---\nBody")
    expected = {"zip": "01234", "draft": "no", "n": 7, "v": "1.10", "2024": "x", "content": "y"}
    assert note.properties == expected


@pytest.mark.parametrize(
    ("header", "is_problem"),
    [
        ("---\na: [b\n---\n", True),
        ("---\na: b\n", True),
        ("---\n- a\n- b\n---\n", True),
        ("---\na: " + "[" * 100_000 + "\n---\n", True),
        ("\ufeff---\na: b\n---\n", False),
        ("---\ntitle: [a]\ndate: {{date}}\ntags:\n- \n---\n", False),
        ("---\n---\n", False),
        ("---\n\n", False),
    ],
    ids=range(8),
)
def test_the_body_survives_any_header(header, is_problem):
    note = parse(header + "\nThe body is here.")
    assert "The body is here." in text_of(note)
    assert bool(note.problem) == is_problem


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("summary: Rule: no Friday deploys", "summary", "Rule: no Friday deploys"),
        ('summary: "ok" means go', "summary", '"ok" means go'),
        ("owner: @ada", "owner", "@ada"),
        ("run: `make all`", "run", "`make all`"),
        ("see: [a, b", "see", "[a, b"),
        ("up: [[A]], [[B]]", "up", "[[A]], [[B]]"),
        ("crew:\n\t- Ada\n\t- Bo", "crew", ["Ada", "Bo"]),
        ("crew:\n  - @ada\n  - @bo", "crew", ["@ada", "@bo"]),
        ("count:3", "count", 3),
    ],
)
def test_one_bad_line_does_not_lose_the_header(line, key, value):
    note = parse(f"---\ntype: feedback\n{line}\ntags:\n- a\n---\nBody")
    assert note.properties == {"type": "feedback", key: value, "tags": ["a"]}
    assert (text_of(note), note.chunks[0].line) == ("Body", 7 + line.count("\n"))
    assert "not valid YAML" in note.problem


def test_a_stray_line_in_the_header_is_kept_as_text():
    note = parse("---\ntype: feedback\nask Ada first\nowner: Bo\n---\nBody")
    assert note.type == "feedback"
    assert "ask Ada first" in " ".join((*note.chunks[0].headings, text_of(note)))


def test_aliases_that_expand_a_billionfold_are_refused():
    levels = [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 10)}]" for i in range(1, 10)]
    note = parse("\n".join(["---", "a0: &a0 x", *levels, "---", "Body"]))
    assert "exceed" in note.problem
    assert text_of(note) == "Body"


@pytest.mark.parametrize(
    "header", ["Tags: [a, b]", "tag: a, b", 'tags: "#a #b"', "tags:\n  - A\n  -\n  - '#b'"]
)
def test_tags_however_spelt(header):
    assert parse(f"---\n{header}\n---\n").tags == ("a", "b")


@pytest.mark.parametrize("header", ["alias: x", "Aliases: [x]", "aliases:\n- x\n- "])
def test_aliases_however_spelt(header):
    assert parse(f"---\n{header}\n---\n").aliases == ("x",)


@pytest.mark.parametrize(
    "content",
    [
        *(
            f"---\nprivate: {word}\n---\nx"
            for word in ("true", "yes", '"true"', "True", "sim", "1")
        ),
        "---\nPrivate: true\n---\nx",
        "---\nprivate:true\n---\nx",
        "---\na: [b\nprivate: true\n---\nx",
        "---\nprivate: true\nx",
        "\n---\nprivate: true\n---\nx",
        "---\r\nprivate: true\r\nprivate: false\r\n---\r\nx",
        "---\nmetadata:\n  private: true\n---\nx",
        "private:: true\n\nx",
        *(f"private::{word}\n\nx" for word in ("true", "True", "Yes", "1", "sim", "secret")),
        "---\na: b: c\nmetadata:\n\tprivate: true\n---\nx",
        "---\na: b: c\nmetadata: {x: 1, private: true}\n---\nx",
        "---\na: b: c\nnote: [private:: true]\n---\nx",
    ],
)
def test_private_however_spelt(content):
    assert parse(content) is NotANote.PRIVATE


@pytest.mark.parametrize("value", ["false", "no", '"false"', ""])
def test_not_private(value):
    assert text_of(parse(f"---\nprivate: {value}\n---\nx")) == "x"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "windows-1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(encoding, newline):
    source = "---\ntags: [ação]\n---\n# Decisão\n\nO café “forte” custa 5 €.\n"
    saved = parse(source.replace("\n", newline).encode(encoding))
    assert replace(saved, digest=0) == replace(parse(source), digest=0)


def test_links_in_properties_quoted_or_not():
    note = parse('---\nup: "[[A]]"\nsee: [[B, c]]\nproject: "[[Work/Atlas|it]]"\n---\n')
    links = [(link.field, link.target) for link in note.links]
    assert links == [("up", "A"), ("see", "B, c"), ("project", "Work/Atlas")]
    assert note.project == "Atlas"


def test_a_drawing_gives_its_words_and_not_its_data():
    note = parse(
        "---\nexcalidraw-plugin: parsed\n---\n==⚠ Switch to EXCALIDRAW VIEW ⚠==\n\n%%\n"
        '## Text Elements\nLoad balancer ^x1\n\n## Drawing\n```json\n{"type": "rect"}\n```\n%%'
    )
    assert text_of(note) == "Load balancer Drawing"


def test_blobs_are_dropped_and_the_prose_after_them_is_kept():
    data = random.Random(1).randbytes(750_000)
    line, wrapped = base64.b64encode(data).decode(), base64.encodebytes(data[:5700]).decode()
    note = parse(f"Before {line} on\n\n{wrapped}\nAfter")
    assert text_of(note) == "Before on After"


def test_a_huge_log_is_read_to_its_end():
    lines = [f"2026-01-01 12:00:00 [worker_{i}] request {i} took 12 ms" for i in range(90_000)]
    note = parse("\n".join([*lines, "finale"]))
    last = note.chunks[-1]
    assert last.text.endswith("finale")
    assert last.line + last.text.count("\n") == 90_001


def test_chunks_know_their_heading_and_line():
    note = parse("---\na: b\n---\nIntro\n\n# One\n\nText\n\n## Two\n\n```\ncode\n```\n# Three\nEnd")
    places = [(chunk.line, chunk.headings) for chunk in note.chunks]
    assert places == [(4, ()), (6, ("One",)), (10, ("One", "Two")), (15, ("Three",))]


def test_the_model_reads_title_and_headings_but_no_urls():
    note = parse("# Setup\nSee https://example.org/x first", "Deep/Guide.md")
    assert embedded_text(note, note.chunks[0]) == "Guide > Setup\nSee  first"


def test_an_edit_changes_few_chunks_of_a_long_section():
    paragraphs = [f"Paragraph {i} says " + "something more " * 12 for i in range(200)]
    before = {chunk.text for chunk in parse("\n\n".join(paragraphs)).chunks}
    paragraphs[3] += "and a little else"
    after = {chunk.text for chunk in parse("\n\n".join(paragraphs)).chunks}
    assert 1 <= len(after - before) <= 3


def test_the_description_is_the_first_real_sentence():
    source = "# T\n\n![](a.png)\n\n[[Up]]\n\nDue: now\n\nBees dance to give directions. More."
    assert parse(source).description == "Bees dance to give directions."


@given(st.lists(st.tuples(st.integers(1, 400), st.sampled_from([" ", ". ", "\n"])), max_size=6))
def test_every_word_is_in_one_chunk_that_fits(paragraphs):
    words = [[f"w{p}x{i}é" for i in range(count)] for p, (count, _) in enumerate(paragraphs)]
    note = parse(
        "\n\n".join(gap.join(each) for each, (_, gap) in zip(words, paragraphs, strict=True))
    )
    assert text_of(note).replace(".", "").split() == [word for each in words for word in each]
    assert all(len(chunk.text.encode()) <= CHUNK_BYTES + 20 for chunk in note.chunks)


_MARKS = r"[[ ]] [ ] ( ) ! # %% :: | \ ` ``` * _ == ^ < > <!-- --> --- - : & { ' a 1 é 字 private"


@given(
    st.lists(st.sampled_from([*_MARKS.split(), " ", "\n", "\n\n", "\t"]), max_size=60),
    st.booleans(),
)
def test_no_markup_makes_the_parser_fail(pieces, in_header):
    source = "".join(pieces)
    note = parse(f"---\n{source}\n---\nx" if in_header else source)
    assert note is NotANote.PRIVATE or all(chunk.line >= 1 for chunk in note.chunks)
