"""The mirror, on a real Neo4j."""

import os
import signal
from pathlib import Path

import pytest
from hypothesis import find, settings
from hypothesis import strategies as st

from daemon.features.graph import mirror
from daemon.features.graph.mirror import check_neo4j
from daemon.settings.neo4j import Neo4jSettings
from indexers.base.errors import NotewatchError
from indexers.graph.engines import remote, replica
from tests.support.cypher_cases import ANSWERED, DEFUSED, PARAMS, VAULT
from tests.support.graphs import apply_step, steps
from tests.support.loopback import free_port
from tests.support.neo4j import (
    PASSWORD,
    Neo4jServer,
    await_mirror,
    is_installed,
    mirror_health,
    whole_graph,
)
from tests.support.programs import require
from tests.support.vault import eventually


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    require(is_installed(), "Neo4j")
    server = Neo4jServer(tmp_path_factory.mktemp("neo4j"))
    yield server
    server.kill()


@pytest.fixture
def server(running):
    if not running.process:
        running.start()
    running.rows("MATCH (n) DETACH DELETE n")
    return running


def fill(vault, files=VAULT):
    vault.set("embedding.provider", "none")
    for path, text in files.items():
        vault.write(path, text)


@pytest.fixture
def mirrored(vault, server, monkeypatch):
    """In this process, but with the mirror at work as it is in a daemon."""
    monkeypatch.setattr(mirror, "CHECK_SECONDS", 0.3)
    # A server that has just started on a busy machine must not pass for one that is down.
    monkeypatch.setattr(mirror, "_QUERY_WAIT_SECONDS", 120)
    monkeypatch.setattr(remote, "_PROBE_SECONDS", 120)
    fill(vault)
    server.connect(vault)
    with vault.opened() as app:
        vault.sync()
        app.mirror.is_daemon = True
        app.mirror.request()
        await_mirror(vault)
        yield vault


def assert_equal_graphs(vault):
    await_mirror(vault)
    assert whole_graph(vault, "neo4j") == whole_graph(vault, "embedded")


def test_both_engines_give_the_same_answers_beside_other_data(mirrored, make_vault, server):
    other = make_vault("other")
    fill(other)
    server.connect(other)
    assert other.cli("graph", "mirror") == mirrored.call("graph mirror")
    server.rows("CREATE (:Note:Story {name: 'foreign'})-[:BLOQUEADA_POR]->(:Pendencia:Tag)")
    for query, rows in ANSWERED.items():
        there, here = (
            mirrored.call("graph query", query=query, params=PARAMS, engine=engine, timeout=120)
            for engine in ("neo4j", "embedded")
        )
        assert (there["rows"], there["columns"]) == (rows, here["columns"]), query
    for query in (
        "MATCH (a), with = (n {name: 'foreign'}) RETURN count(n)",
        "RETURN COUNT { limit = (n {name: 'foreign'}) }",
    ):
        assert mirrored.call("graph query", query=query, timeout=120)["rows"] == [[0]]
    for query in DEFUSED:
        with pytest.raises(NotewatchError, match="Invalid input"):
            mirrored.call("graph query", query=query, timeout=120)
    assert mirrored.call("graph query", query="RETURN 1", timeout=120)["engine"] == "neo4j"


def test_a_query_keeps_to_its_limits(mirrored):
    many = "UNWIND range(1, 9999) AS n RETURN n"
    capped = mirrored.call("graph query", query=many, limit=1, timeout=120)
    assert (capped["rows"], capped["truncated"], capped["engine"]) == ([[1]], True, "neo4j")
    endless = "UNWIND range(1, 999999) AS a UNWIND range(1, 999999) AS b RETURN sum(a + b)"
    with pytest.raises(NotewatchError, match=r"more than 0\.2 s"):
        mirrored.call("graph query", query=endless, timeout=0.2)
    assert_equal_graphs(mirrored)


def test_an_edit_sends_only_its_difference(mirrored, server):
    # What is written again loses this mark.
    server.rows("MATCH (n) SET n.mark = 1 WITH n MATCH (n)-[e]->() SET e.mark = 1")
    mirrored.write("Stories/Login.md", VAULT["Stories/Login.md"] + "\n## [[Ada]]")
    mirrored.sync()
    await_mirror(mirrored)
    assert server.rows("MATCH (n) WHERE n.mark IS NULL RETURN n.name") == []
    new = server.rows("MATCH (a)-[e]->(b) WHERE e.mark IS NULL RETURN a.name, b.name")
    assert new == [["Login", "Ada Lovelace"]]
    assert server.rows("SHOW CONSTRAINTS YIELD name WHERE name = 'notewatch_Note' RETURN 1")


def test_random_changes_leave_the_engines_equal(mirrored):
    runs = st.lists(steps, min_size=40, max_size=40)
    script = find(runs, lambda run: len(set(run)) > 30, settings=settings(phases=["generate"]))
    for number, step in enumerate(script):
        apply_step(mirrored.app.index, step)
        if number % 8 == 7:
            assert_equal_graphs(mirrored)


def test_a_private_note_leaves_and_other_data_stays(mirrored, server):
    server.rows("MATCH (n {name: 'Certificado'}) CREATE (:Note {name: 'mine'})-[:MINE]->(n)")
    mirrored.write("Certificado.md", "---\nprivate: true\n---\n")
    (mirrored.root / "Fix.md").unlink()
    mirrored.sync()
    assert_equal_graphs(mirrored)
    assert server.rows("MATCH (n) WHERE n:Entity OR n.path = 'Certificado.md' RETURN n") == []
    assert server.rows("MATCH (a)-[:MINE]->(b) RETURN a.name, keys(b)") == [["mine", []]]


def test_claudes_query_does_not_run_on_neo4j_while_a_folder_is_restricted(mirrored):
    mirrored.set("claude.exclude", '["Stories"]')
    answer = mirrored.call("graph query", query="MATCH (n:Story) RETURN n", for_claude=True)
    assert (answer["rows"], answer["engine"]) == ([], "embedded")


def test_a_wiped_database_gives_no_wrong_answer_and_heals(mirrored, server):
    for wipe in ("MATCH (n) DETACH DELETE n", "MATCH ()-[e:TAGGED]->() DELETE e"):
        server.rows(wipe)
        tags = mirrored.call("graph query", query="MATCH (n:Tag) RETURN count(n)", timeout=120)
        assert tags["rows"] == [[2]]
        eventually(lambda: server.rows("MATCH ()-[e:TAGGED]->() RETURN count(e)") == [[2]])
        assert_equal_graphs(mirrored)


def test_a_server_killed_in_mid_mirror_ends_equal(mirrored, server, monkeypatch):
    monkeypatch.setattr(replica, "_BATCH", 1)
    applied, call = [], replica.Replica.call

    def kill_at_the_second_transaction(self, request, answer):
        if isinstance(request, replica.Apply):
            applied.append(request)
            if len(applied) == 2:
                server.kill()
        return call(self, request, answer)

    monkeypatch.setattr(replica.Replica, "call", kill_at_the_second_transaction)
    for number in range(200):
        mirrored.write(f"n{number}.md", f"[[n{number + 1}]] #bulk")
    mirrored.sync()
    assert "cannot be reached" in eventually(lambda: mirror_health(mirrored)["problem"])
    (mirrored.root / "Fix.md").unlink()
    mirrored.sync()
    answer = mirrored.call("graph query", query="MATCH (n:Entity) RETURN n")
    assert (answer["rows"], answer["engine"]) == ([], "embedded")
    assert "cannot be reached" in answer["warnings"][0]
    server.start()
    assert_equal_graphs(mirrored)


def test_a_frozen_server_holds_up_nothing(mirrored, server, monkeypatch):
    monkeypatch.setattr(mirror, "_QUERY_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(remote, "_PROBE_SECONDS", 0.1)
    os.kill(server.process.pid, signal.SIGSTOP)
    try:
        mirrored.write("New.md", "walrus")
        mirrored.sync()
        assert mirrored.find("walrus") == ["New.md"]
        query = "MATCH (n {name: 'New'}) RETURN n.path"
        assert mirrored.call("graph query", query=query)["rows"] == [["New.md"]]
    finally:
        os.kill(server.process.pid, signal.SIGCONT)
    monkeypatch.setattr(mirror, "_QUERY_WAIT_SECONDS", 120)
    monkeypatch.setattr(remote, "_PROBE_SECONDS", 120)
    assert_equal_graphs(mirrored)


def test_a_daemon_shows_a_wrong_password_and_heals(vault, server):
    fill(vault)
    server.connect(vault, "wrong password")
    vault.start().sync()
    problem = eventually(lambda: vault.problems().get(""))
    assert "refused the password" in problem and "wrong password" not in problem
    Path(vault.paths.config, "neo4j-password").write_text(PASSWORD)
    await_mirror(vault)
    vault.write("New.md", "[[Ada]]")
    eventually(lambda: server.rows("MATCH ({name: 'New'})-->(n) RETURN n.path") == [["Ada.md"]])
    assert {file.name for file in vault.state_holds(PASSWORD)} <= {"neo4j-password"}


def test_the_check_logs_in(vault, server, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    assert check_neo4j(vault.paths, Neo4jSettings(server.uri)).startswith("5.26")
    with pytest.raises(NotewatchError, match="no database"):
        check_neo4j(vault.paths, Neo4jSettings(server.uri, database="absent"))


def test_a_password_that_others_can_read_is_not_used(vault, tmp_path):
    (tmp_path / "secret").write_text("x")
    (tmp_path / "secret").chmod(0o644)
    settings = Neo4jSettings(
        f"bolt://127.0.0.1:{free_port()}", password_file=str(tmp_path / "secret")
    )
    with pytest.raises(NotewatchError, match="chmod 600"):
        check_neo4j(vault.paths, settings)
    with pytest.raises(NotewatchError, match="no password in it"):
        vault.set("neo4j.uri", "bolt://neo4j:secret@127.0.0.1")
