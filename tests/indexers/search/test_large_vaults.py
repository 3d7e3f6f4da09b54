"""What only a large vault does, tried on a small one: it must change no answer."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexers.index import reading
from indexers.index.index import Index
from indexers.search import layout, vectors
from indexers.search.packing import PackedTuple
from indexers.search.vector_keys import among
from tests.support.graphs import note

NOTES = {
    "Tides.md": "---\naliases: [Ebb]\n---\nSee [[Gauges#Log]].\n\n## Läufe\n\nTwice a day 🌊.",
    "Gauges.md": "They measure the sea.\n\n## Log\n\npassword: Xk29fjq1Lmz8 for [[Tides]]",
    "Empty.md": "",
}


def test_packed_notes_stay_equal(monkeypatch):
    ranks = (1, 1.0, "true", 1, "[a]")
    texts = [f"---\nrank: {rank}\naliases: [a]\n---\n## Log\n[[Hub#Log]] #a" for rank in ranks]
    plain, packed = ([note(f"{n}.md", text) for n, text in enumerate(texts)] for _ in range(2))
    monkeypatch.setattr(layout, "_PACKING_FROM", 0)
    Index(packed)
    assert all(isinstance(each.chunks, PackedTuple) for each in packed)
    assert packed == plain and plain == packed
    assert repr([each.properties for each in packed]) == repr([each.properties for each in plain])
    assert packed[0].properties is packed[3].properties


def test_a_vault_that_grows_large_answers_the_same_and_is_saved_whole(vault, monkeypatch):
    def answers():
        vault.sync()
        searches = [
            vault.call("search", query=query, for_claude=for_claude, related=True)
            for query in ("how often does the sea rise", "log", "laufe")
            for for_claude in (False, True)
        ]
        return searches, vault.call("links", note="Tides")

    # A file that was written just now would be read again at the next start, and so be unsaved.
    monkeypatch.setattr(reading, "_distrust_if_recent", lambda stamp: stamp)
    for path, text in NOTES.items():
        vault.write(path, text)
    with vault.opened():
        expected = answers()
    with monkeypatch.context() as patch:
        patch.setattr(layout, "_PACKING_FROM", len(NOTES))
        patch.setattr(vectors, "_SHARED_SCAN_FROM", 2)
        with vault.opened() as app:
            vault.write("One more.md", "It makes the vault large.")
            vault.sync()
            assert isinstance(app.index.notes["Gauges.md"].links, PackedTuple)
            (vault.root / "One more.md").unlink()
            for path, text in NOTES.items():  # so that they are saved again
                vault.write(path, text)
            vault.sync()
            app.pipeline.tidy()
            assert answers() == expected
    with vault.opened() as app:
        assert not app.store.was_damaged and not app.store.unsaved(app.index.notes)
        assert answers() == expected


@given(*[st.lists(st.sampled_from([-(2**63), -1, 0, 5, 2**63 - 1]))] * 2)
def test_keys_are_found_among_others(keys, others):
    found = among(np.array(keys, np.int64), np.array(others, np.int64))
    assert found.tolist() == [key in others for key in keys]
