import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from indexers.base.errors import NotewatchError
from tests.support.openai_reader import read
from tests.support.redis_server import PASSWORD, RedisServer

MARKER = "Quokkamarker"
TEXT = f"Arthur uses {MARKER} daily."
WAYS = {
    "private": lambda vault: vault.write("Work/A.md", f"---\nprivate: true\n---\n{TEXT}"),
    "ignored": lambda vault: vault.write(".notewatchignore", "Work/\nVault/"),
    "moved to an ignored folder": lambda vault: (vault.root / "Work").rename(vault.root / "Vault"),
    "llm.exclude": lambda vault: vault.set("llm.exclude", "Work"),
    "deleted": lambda vault: (vault.root / "Work/A.md").unlink(),
}


@pytest.fixture
def redis(tmp_path, vault):
    with RedisServer(tmp_path) as server:
        vault.set("cache.url", server.url)
        yield server


@pytest.fixture
def enriched(api, vault):
    vault.write(".notewatchignore", "Vault/")
    vault.write("Work/A.md", TEXT)
    vault.write("B.md", "Ada uses Grafana daily.")
    with vault.opened():
        vault.call("enrich")
    assert cached(vault)


def cached(vault, marker=MARKER):
    return [file for file in vault.state_holds(marker) if file.name.startswith("answers")]


def kinds(vault):
    return {row["kind"]: row for row in vault.call("cache status")["kinds"]}


@pytest.mark.parametrize("is_down", [False, True], ids=["running", "down"])
@pytest.mark.parametrize("way", WAYS)
def test_a_withdrawn_note_s_answers_are_erased(api, redis, enriched, vault, way, is_down):
    assert redis.holds(MARKER)
    if is_down:
        WAYS[way](vault)
    with vault.opened() as app:
        if not is_down:
            vault.sync()
            WAYS[way](vault)
        vault.sync()
        assert not cached(vault) and not cached(vault, "Work/A.md")
        assert MARKER not in repr(app.index.facts)
    assert not redis.holds(MARKER) and redis.holds("Grafana")


def test_a_moved_note_keeps_its_answers_until_it_turns_private(api, enriched, vault):
    vault.set("llm.provider", "none")  # so that only the cache itself can follow the move
    (vault.root / "Work/A.md").rename(vault.root / "Moved.md")
    with vault.opened():
        vault.sync()
    assert cached(vault)
    vault.write("Moved.md", f"---\nprivate: true\n---\n{TEXT}")
    with vault.opened():
        vault.sync()
    assert not cached(vault)


def test_a_note_moved_and_edited_keeps_the_answers_to_its_other_parts(api, enriched, vault):
    (vault.root / "Work/A.md").unlink()
    vault.write("Moved.md", f"{TEXT}\n# More\nAda uses Redis too.")
    with vault.opened():
        vault.sync()
    with vault.opened():
        vault.call("enrich", describe=False)
    assert MARKER not in api.requests[-1].text and cached(vault)


def rows(vault, query):
    with closing(sqlite3.connect(Path(vault.paths.state) / "answers.sqlite")) as sql, sql:
        return sql.execute(query).fetchall()


def withdraw(vault, way):
    WAYS[way](vault)
    with vault.opened():
        vault.sync()


def calls_on_return(vault):
    # An exact copy of a note that is held back would be held back with it.
    vault.write("Back.md", f"{TEXT}\n\n%% back %%")
    with vault.opened():
        return vault.call("enrich")["calls"]


@pytest.mark.parametrize("way", WAYS)
def test_a_note_that_was_only_gone_costs_nothing_after_a_restart(api, enriched, vault, way):
    withdraw(vault, way)
    is_sealed = way in ("deleted", "moved to an ignored folder")
    assert not cached(vault) and len(rows(vault, "SELECT * FROM sealed")) == is_sealed
    assert calls_on_return(vault) == (not is_sealed)
    assert cached(vault) and not rows(vault, "SELECT * FROM sealed")


def test_the_key_to_a_sealed_answer_is_stored_nowhere(api, redis, enriched, vault):
    [(key,)] = rows(vault, f"SELECT key FROM answers WHERE instr(value, '{MARKER}')")
    assert key.hex() not in str(redis.client.keys())
    redis.stop()  # so that its deletion there stays pending
    withdraw(vault, "deleted")
    assert rows(vault, "SELECT * FROM sealed") and rows(vault, "SELECT * FROM withdrawn")
    files = [file for file in Path(vault.paths.state).rglob("*") if file.is_file()]
    assert not [file for file in files if key in file.read_bytes()]


@pytest.mark.parametrize("end", ["expired", "cleared", "damaged"])
def test_a_sealed_answer_is_not_for_ever(api, enriched, vault, end):
    withdraw(vault, "deleted")
    if end == "damaged":
        rows(vault, "UPDATE sealed SET box = zeroblob(length(box))")
    rows(vault, f"UPDATE sealed SET day = day - {31 if end == 'expired' else 1}")
    with vault.opened() as app:
        app.caching.cache.expire()
        if end == "cleared":
            vault.call("cache clear")
    assert calls_on_return(vault) == 1 and MARKER in api.requests[-1].text


def test_an_answer_that_meets_a_full_disk_is_not_paid_for_again(api, open_vault):
    database = open_vault.app.caching.cache.database

    def allow_writes(allowed):
        with database.transaction() as sql:
            sql.execute(f"PRAGMA query_only = {not allowed}")

    api.answer = lambda request: allow_writes(False) or read(request)
    open_vault.write("A.md", TEXT)
    with pytest.raises(NotewatchError, match="cannot be used"):
        open_vault.call("enrich")
    allow_writes(True)
    assert open_vault.call("enrich")["entities"] == 2 and len(api.requests) == 1


@pytest.mark.parametrize("index_is_lost", [False, True])
def test_a_vault_that_is_away_loses_nothing(api, enriched, vault, tmp_path, index_is_lost):
    vault.root.rename(tmp_path / "away")
    vault.root.mkdir()
    if index_is_lost:
        shutil.rmtree(Path(vault.paths.state) / "index")
    with vault.opened():
        vault.call("sync")
    shutil.copytree(tmp_path / "away", vault.root, dirs_exist_ok=True)
    with vault.opened():
        assert vault.call("enrich")["calls"] == 0


def test_any_kind_follows_a_file_that_is_no_note(open_vault):
    open_vault.write("Keep.md", "")
    file = open_vault.write("a.bin", b"bytes")
    open_vault.sync()
    cache = open_vault.app.caching.cache
    cache.put("embedding", b"key", MARKER.encode() * 2000, ["a.bin"])
    file.rename(open_vault.root / "b.bin")
    open_vault.sync()
    assert list(cache.sources()) == ["b.bin"]
    open_vault.write(".notewatchignore", "*.bin")
    open_vault.sync()
    assert cache.get("embedding", b"key") is None and not cached(open_vault)


def test_answers_about_edited_text_expire_and_current_ones_do_not(api, enriched, open_vault):
    cache = open_vault.app.caching.cache
    with cache.database.transaction() as sql:
        sql.execute("UPDATE claims SET day = day - 365")  # their age does not count
    open_vault.write("Work/A.md", "Nobody uses anything now.")
    open_vault.call("enrich")
    cache.expire()
    assert cached(open_vault)
    with cache.database.transaction() as sql:
        sql.execute("UPDATE claims SET day = day - 31")
    cache.expire()
    assert not cached(open_vault) and kinds(open_vault)["entities"]["entries"] == 2


def test_a_second_machine_pays_nothing(api, redis, enriched, vault, make_vault):
    copy = make_vault("copy")
    shutil.copytree(vault.root, copy.root, dirs_exist_ok=True)
    api.serve(copy)
    copy.set("embedding.provider", "none")
    copy.set("cache.url", redis.url)
    with copy.opened():
        result = copy.call("enrich")
        assert (result["calls"], result["entities"]) == (0, 4)
        assert kinds(copy)["entities"]["hit_rate"] == 1


def test_the_local_cache_serves_in_an_outage_and_redis_catches_up(api, redis, enriched, vault):
    redis.stop()
    WAYS["private"](vault)
    vault.write("C.md", "Ada uses Kafka daily.")
    with vault.opened():
        assert vault.call("enrich", describe=False)["notes"] == 1
        status = vault.call("status")
        assert "local cache serves" in str(status["problems"]) and PASSWORD not in str(status)
        assert "not cleared" in vault.call("cache clear", kind="proposals")["problem"]
    redis.start()
    assert redis.holds(MARKER)
    with vault.opened():
        assert vault.call("cache status")["problem"] == ""
    assert redis.holds("Kafka") and not redis.holds(MARKER)


def test_clearing_touches_one_kind_and_only_our_keys(api, redis, enriched, open_vault):
    others = {b"other", b"notewatch:work:entities:00", b"notewatch:defaults:entities:00"}
    redis.client.mset(dict.fromkeys(others, b"theirs"))
    open_vault.app.caching.cache.put("embedding", b"key", b"vector", ["B.md"])
    assert [kinds(open_vault)["entities"][n] for n in ("entries", "shared_entries")] == [2, 2]
    with pytest.raises(NotewatchError, match="no kind"):
        open_vault.call("cache clear", kind="*")
    cleared = open_vault.call("cache clear", kind="entities")
    assert (cleared["cleared"], cleared["shared_cleared"]) == (2, 2)
    assert list(kinds(open_vault)) == ["embedding"] and not cached(open_vault)
    assert open_vault.call("entities list")["total"] == 0
    open_vault.call("cache clear")
    assert set(redis.client.keys()) == others
    assert open_vault.app.extraction.llm.budget.today().calls == 1


@pytest.mark.parametrize("cause", ["newer notewatch", "delete it"])
def test_a_newer_or_damaged_file_is_left_alone_and_search_works(api, enriched, vault, cause):
    file = Path(vault.paths.state) / "answers.sqlite"
    if cause == "delete it":
        file.write_bytes(b"garbage" * 1000)
    else:
        (sql := sqlite3.connect(file)).execute("PRAGMA user_version = 99")
        sql.close()
    before = file.read_bytes()
    with vault.opened():
        with pytest.raises(NotewatchError, match=cause):
            vault.call("enrich")
        assert vault.find("Grafana") == ["B.md"] and cause in str(vault.problems())
    assert file.read_bytes() == before and len(api.requests) == 1


def test_nothing_is_imported_while_nothing_is_set(vault):
    script = f"""
import sys, pathlib
from tests.support.vault import Vault
vault = Vault(pathlib.Path({str(vault.root)!r}))
vault.set("embedding.provider", "none")
vault.write("A.md", "Words enough for a passage.")
with vault.opened():
    vault.sync()
    vault.call("status")
heavy = ("httpx2", "redis", "nacl")
print([name for name in heavy if name in sys.modules])
"""
    root = Path(__file__).parents[4]
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=root)
    assert done.stdout.strip() == "[]", done.stderr
