"""`make chaos` runs this with 200 kills."""

import os
from contextlib import suppress
from random import Random

import pytest

from indexers.base.errors import NotewatchError
from tests.support.chaos import LIFE, Chaos
from tests.support.editor import Editor
from tests.support.git import git
from tests.support.installation import Installation
from tests.support.neo4j import Neo4jServer, await_mirror, is_installed, whole_graph
from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import read
from tests.support.programs import require
from tests.support.small_disk import small_disk
from tests.support.snapshot import fresh_snapshot, snapshot
from tests.support.vault import Vault, eventually

KILLS = int(os.environ.get("KILLS", 13))
SEED = int(os.environ.get("SEED", 1))
MODEL = {"parallel": 1, "quiet_seconds": 0.1, "daily_calls": 10**6, "daily_tokens": 10**9}


def configure(vault, api):
    api.serve(vault, **MODEL)
    vault.set("embedding.languages", "english")  # the editor's words are of no one language


@pytest.fixture
def chaos(tmp_path, monkeypatch):
    """Vault, repository and state share one small disk."""
    require(is_installed(), "Neo4j")
    neo4j, disk = Neo4jServer(tmp_path / "neo4j"), tmp_path / "disk"
    with small_disk(disk) as is_mounted, OpenAiMock() as api:
        monkeypatch.setenv("NOTEWATCH_HOME", str(disk / "nw"))
        vault = Vault(disk / "vault")
        editor = Editor(vault.root, Random(SEED))
        editor.begin_history()
        chaos = Chaos(
            vault, editor, neo4j, disk if is_mounted else None, Installation(tmp_path / "env")
        )
        api.answer = chaos.answer
        configure(vault, api)
        monkeypatch.setenv(LIFE, "0")
        vault.set("llm.api_key_env", LIFE)
        vault.set("git.schedule", "1s")
        vault.set("git.quiet_seconds", 0.1)
        try:
            neo4j.start().connect(vault)
            vault.set("llm.background", False)  # this stop is no kill, so no call may be in flight
            chaos.upgrade_from_first_release()
            vault.set("llm.background", True)
            yield chaos
        finally:
            if vault.process:
                vault.kill()
            neo4j.kill()
            (tmp_path / "notewatch.log").write_text(chaos.log())  # the disk is about to go


def test_after_any_faults_nothing_is_lost_or_paid_twice_and_all_equals_a_fresh_build(
    chaos, tmp_path
):
    vault, editor, rounds = chaos.vault, chaos.editor, 0
    while chaos.counts["kills"] < KILLS:
        chaos.round(rounds)
        rounds += 1
        print(rounds, dict(chaos.counts), *chaos.bugs, flush=True)

    chaos.model_is_up = True
    if not chaos.neo4j.process:
        chaos.neo4j.start()
    vault.start().sync()
    vault.call("enrich", retry_failed=True)
    vault.call("commit", confirm=True)
    await_mirror(vault)
    repeats = chaos.paid_twice()
    print(
        f"{editor.edits} edits, {editor.checkouts} checkouts, {len(chaos.paid)} paid calls, "
        f"asked again: {[round(early, 3) for early in repeats.values()]} s before a kill, "
        f"{git(vault.root, 'rev-list', '--count', 'HEAD')} commits, {dict(chaos.counts)}"
    )
    mirrored, embedded = eventually(lambda: _mirrored(vault), 120), whole_graph(vault, "embedded")
    with suppress(AssertionError):  # a stage that failed may be waiting to try again
        eventually(lambda: not vault.problems(), 90)
    problems, memory = vault.problems(), vault.read("MEMORY.md")
    vault.stop()
    with vault.opened():
        survivor = snapshot(vault)
    fresh = Vault(tmp_path / "fresh")
    with OpenAiMock(read) as api:
        configure(fresh, api)
        expected = fresh_snapshot(vault, fresh, enrich=True)

    git(vault.root, "fsck", "--full", "--strict")
    found = {
        "files": editor.on_disk(),
        "uncommitted": git(vault.root, "status", "--porcelain"),
        "paid twice": [pair for pair in repeats.items() if not chaos.was_in_flight(*pair)],
        "problems": problems,
        "bugs": chaos.bugs + chaos.logged_errors(),
        "mirror": mirrored,
        "MEMORY.md": memory,
        **survivor,
    }
    right = {
        "files": editor.notes,
        "uncommitted": "",
        "paid twice": [],
        "problems": {},
        "bugs": [],
        "mirror": embedded,
        "MEMORY.md": fresh.read("MEMORY.md"),
        **expected,
    }
    wrong = [name for name in right if found[name] != right[name]]
    for name in wrong:  # all of them, since a long run is slow to repeat
        print(name, _difference(found[name], right[name]))
    assert not wrong
    assert chaos.paid and any("MENTIONS" in edge for edge in mirrored[1])


def _mirrored(vault):
    with suppress(NotewatchError):  # it is busy with one of its periodic checks
        return whole_graph(vault, "neo4j")
    return None


def _difference(found, right):
    if isinstance(found, dict):
        keys = [key for key in found | right if found.get(key) != right.get(key)]
        return [(key, found.get(key), right.get(key)) for key in keys[:5]]
    if isinstance(found, list):
        extra, missing = [x for x in found if x not in right], [x for x in right if x not in found]
        return f"extra: {extra[:5]}, missing: {missing[:5]}"[:3000]
    return found, right
