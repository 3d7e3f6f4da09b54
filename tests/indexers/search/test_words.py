"""Keyword search on names, parts of words and other scripts."""

import pytest

from indexers.index.index import Index
from indexers.index.query.search import find
from indexers.privacy.policy import Visibility
from indexers.search.filters import Filters
from indexers.vault.chunks import embedded_text
from tests.support.graphs import note as parse

NOTES = {
    "Customers/Fernhill/Visit.md": "We agreed on a start in May.",
    "Customers/Stonebeck/Visit.md": "We agreed on a start in June.",
    "camel.md": "Call rebuildInvoiceLedgers, then parseHTTPReply.",
    "ledger.md": "A ledger lists what was paid. " + "It has many other lines too. " * 20,
    "snake.md": "Set max_retry_count in src/billing/dunning.py for node4west.",
    "0042-shards.md": "# Split the table",
    "day.md": "On 2026-03-07 at 08:05 it rained.",
    "search.md": "The logs are in Elasticsearch.",
    "band.md": "An elastic band.",
    "planet.md": "A planet has a party.",
    "de.md": "Die Krankenhausrechnung ist noch nicht da.",
    "el.md": "Αύριο φεύγουμε για τη θάλασσα με τους φίλους.",
    "he.md": "הַיֶּלֶד קָרָא סֵפֶר",
    "ar.md": "قَرَأَ الوَلَدُ الكِتَابَ",
    "th.md": "พรุ่งนี้เราจะไปเที่ยวทะเลกับเพื่อน",
    "th2.md": "แมวนอนอยู่บนเก้าอี้",
    "hi.md": "यह विद्यालय बड़ा है",
    "hi2.md": "यह विद् है",
    "Wax skis.md": "---\ndescription: How to wax skis\nwax: Swix blue\n---\n#winter #howto\n\n"
    "[[Home]] | [[Sport]]\nshop:: Nordlys\n```dataview\nLIST FROM #skis\n```\n# Steps\nIron it in.",
}


@pytest.fixture(scope="module")
def search():
    index = Index(parse(*each) for each in NOTES.items())
    return lambda query: find(index, query, "keyword", Filters(), 10, Visibility()).ranked


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Fernhill", ["Customers/Fernhill/Visit"]),
        ("stonebeck visit", ["Customers/Stonebeck/Visit", "Customers/Fernhill/Visit"]),
        ("invoices", ["camel"]),
        ("http", ["camel"]),
        ("ledgers", ["ledger", "camel"]),
        ("maxRetryCount", ["snake"]),
        ("dunning.py", ["snake"]),
        ("west", ["snake"]),
        *((number, ["0042-shards"]) for number in ("42", "ADR-0042", "ADR-042")),
        ("7 5", []),
        ("Elastic", ["band", "search"]),
        ("plane art", []),
        *((part, ["de"]) for part in ("Rechnung", "Rechnungen", "Krankenhaus")),
        *((word, ["el"]) for word in ("θαλασσα", "ΦΙΛΟΥΣ", "φίλος")),
        *((word, ["he"]) for word in ("ספר", "ילד")),
        *((word, ["ar"]) for word in ("الولد", "كتاب")),
        *((word, ["th"]) for word in ("ทะเล", "เพื่อน", "ไป")),
        ("विद्यालय", ["hi"]),
    ],
)
def test_what_keywords_find_and_in_which_order(search, query, expected):
    assert [hit.note.path[:-3] for hit in search(query)] == expected


def test_a_compound_is_split_in_a_note_too_short_to_tell_its_language():
    index = Index([parse("a.md", "Wohnungsbesichtigung um 9")])
    assert find(index, "Besichtigung", "keyword", Filters(), 10, Visibility()).ranked


def test_a_move_changes_no_embedded_text():
    here, there = (parse(f"{folder}/Visit.md", "We agreed.") for folder in ("A", "B/C"))
    assert embedded_text(here, here.chunks[0]) == embedded_text(there, there.chunks[0])


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("how do I wax skis", "Iron it in."),
        ("swix for skis", "wax: Swix blue\nIron it in."),
        ("which shop for skis", "shop:: Nordlys\nIron it in."),
    ],
)
def test_a_passage_has_content_and_the_properties_that_answer(search, query, text):
    best = search(query)[0]
    assert best.text_of(best.chunk) == text
