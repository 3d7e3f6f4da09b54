"""Inputs so large that work worse than linear would run into the suite's timeout."""

import json
import resource
import subprocess
import sys
from contextlib import suppress

import pytest

from daemon.api.server import answer
from indexers.base.errors import NotewatchError
from indexers.graph.cypher.statement import Statement
from indexers.privacy.masking import mask_secrets
from indexers.search.query import parse_query
from indexers.vault.parse import parse_note
from indexers.vault.syntax.parser import MAX_LINES
from indexers.vault.text import MAX_NOTE_BYTES

MARKUP = [
    *("[", "![[", "[a](", "[a](<", "*a ", "`a``", "==a", "%% a\n\n", "<a ", "a <!--", "&#"),
    *(" ^a", "a:: ", "(a:: (b) ", "\\", "> ", "- ", " ", "|-", "a" * 199 + " ", "{{", "潮"),
]


def parsed(text):
    return parse_note("a.md", None, text.encode())


def words(note):
    return " ".join(chunk.text for chunk in note.chunks)


@pytest.mark.parametrize("unit", MARKUP, ids=lambda unit: ascii(unit[:12]))
def test_the_prose_after_heaps_of_markup_is_read(unit):
    assert "lighthouse" in words(
        parsed(f"x {unit * (100_000 // len(unit))}\n\n%% %%\n\nlighthouse")
    )


def test_a_heap_of_accents_is_dropped():
    note = parsed("cafe\u0301 a" + "\u0301\u0316" * 1_000_000 + " lighthouse " + "─" * 300)
    assert words(note) == "café a lighthouse " + "─" * 300


def test_links_are_found_among_plain_brackets():
    note = parsed("[[[1]], " * 20_000 + "\n- [ ] [a *b* [c]](One.md) ![*d*](<t w o.png>) [e]")
    assert [link.target for link in note.links][-2:] == ["One.md", "t w o.png"]
    assert words(note).endswith("[e]")


@pytest.mark.parametrize("unit", ["[", "{", "- ", "? ", "&a ", '"', " \n", "private "])
@pytest.mark.parametrize("end", ["\n---\n", "\n"], ids=["closed", "open"])
def test_the_body_survives_heaps_of_yaml(unit, end):
    assert "lighthouse" in words(parsed(f"---\nk: {unit * 30_000}{end}\nlighthouse"))


@pytest.mark.parametrize(
    "unit", ["PRIVATE KEY ", "-----BEGIN ", "eyJa-", "SG.", "://a:", "Bearer ", "token", " "]
)
def test_a_key_is_masked_after_heaps_of_near_misses(unit):
    text = f"-----BEGIN {unit * (500_000 // len(unit))}!\npassword = hunter2"
    assert "hunter2" not in mask_secrets(text)


@pytest.mark.parametrize("unit", ['"', "“a", "a.", "a-.", "潮", "A "])
def test_the_longest_query_is_read(unit):
    assert "otter" in parse_query("otter " + unit * (199_000 // len(unit)), ["portuguese"]).words


@pytest.mark.parametrize(
    "unit", ["a.", "(", "()", "/*", "`", ";", "CALL ", "{a:1}", ":a|", "'\\n' "]
)
def test_a_write_is_refused_after_heaps_of_cypher(unit):
    with pytest.raises(NotewatchError):
        Statement(f"RETURN {unit * (49_000 // len(unit))} x CREATE (n)", {})


@pytest.mark.parametrize("unit", [b"[", b'{"a":', b"1", b'"\\', b"[1],"])
def test_the_longest_socket_message_gets_an_error(unit):
    assert "error" in answer(unit * (7_900_000 // len(unit)), lambda *_: {})


def test_a_reply_that_json_cannot_hold_becomes_an_error():
    def refuse(*_):
        raise NotewatchError("No caf\udce9.md.")

    for call in (refuse, lambda *_: "caf\udce9.md"):
        reply = answer(b'{"id": 1, "method": "read"}', call)
        assert json.dumps(reply["error"], ensure_ascii=False).encode()


_PARSE = """
import sys
from indexers.base.errors import NotewatchError
from indexers.vault.parse import parse_note
try:
    print(len(parse_note("a.md", None, sys.stdin.buffer.read()).chunks), "chunks")
except NotewatchError as error:
    print(error)
"""


def cap_memory():
    with suppress(ValueError):  # macOS has no such cap
        resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)


@pytest.mark.parametrize(
    ("unit", "outcome"),
    [
        ("word ", "chunks"),
        ("*a ", "pieces of markup"),
        ("- " * 40 + "a\n\n", "pieces of markup"),
        ("\n", f"{MAX_LINES:,} lines"),
    ],
    ids=["one line", "emphasis", "nested lists", "empty lines"],
)
def test_the_largest_note_is_read_or_refused_within_bounded_memory(unit, outcome):
    text = unit * (MAX_NOTE_BYTES // len(unit))
    done = subprocess.run(
        [sys.executable, "-c", _PARSE],
        input=text,
        capture_output=True,
        text=True,
        preexec_fn=cap_memory,
    )
    assert outcome in done.stdout, done.stderr
