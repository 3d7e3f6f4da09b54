import json
import os

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from daemon.mcp.replies import MAX_REPLY_BYTES
from daemon.runtime.locks import daemon_exists
from daemon.setup.control import stop_daemon
from tests.support.claude_api import AnthropicMock
from tests.support.mcp import McpClient, ToolError
from tests.support.pictures import picture
from tests.support.vault import BIN

KEY = "sk-ant-api03-Zq8w7Lm2Xv9Kd4Rt6Yp1"


@pytest.fixture
def client(vault, tmp_path):
    vault.set("embedding.provider", "none")
    vault.write("Tides.md", "# Tides\n\nHigh tide at the [[Harbour]] is at noon.\n")
    vault.write("Harbour.md", "The harbour closes on Tuesdays.\n")
    (tmp_path / "atlas" / ".git").mkdir(parents=True)
    with McpClient(vault, cwd=tmp_path / "atlas") as client:
        yield client


def paths(client, query):
    return [hit["path"] for hit in client.call("search", query=query)["results"]]


def test_a_memory_from_writing_to_forgetting(client, vault):
    assert not daemon_exists(vault.paths)
    assert paths(client, "noon") == ["Tides.md"]
    path = client.call("remember", text="Ferries wait for slack water.", name="Ferry")["path"]
    assert path == "Memories/atlas/Ferry.md"
    assert [note["path"] for note in client.call("list", project="atlas")["notes"]] == [path]
    version = client.call("read", note="Ferry", section=None)["version"]
    client.call("edit", note=path, old="slack water", new="daylight", version=version)
    assert paths(client, "daylight") == [path]
    with pytest.raises(ToolError, match="has changed since"):
        client.call("forget", note=path, version=version)
    client.call("forget", note=path)
    assert paths(client, "daylight") == []
    assert client.call("reindex")["complete"]
    assert client.call("status")["notes"] == 2
    mapped = " ".join(m.path for m in psutil.Process(client.process.pid).memory_maps())
    assert not [name for name in ("onnxruntime", "lancedb", "tantivy") if name in mapped]


def test_the_handshake_works_after_a_probe_for_the_newer_protocol(vault):
    client = McpClient(vault)
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    with pytest.raises(ToolError, match="Method not found"):
        client.request("server/discover", _meta=envelope)
    with client:
        assert "search" in [tool["name"] for tool in client.request("tools/list")["tools"]]


def test_the_graph_has_what_was_just_remembered(client, vault):
    vault.write("Login.md", "---\ntype: story\npassword: swordfish\n---\nSign in.")
    assert "SOLVES" not in client.text("graph_schema")
    client.call(
        "remember",
        text="A new template fixed the monitoring.",
        links=["Harbour"],
        entities=["Arthur (Person)"],
        relations=["Arthur -SOLVES-> CPU not monitored"],
    )
    schema = client.call("graph_schema")
    assert {"Story", "Person"} <= {label["name"] for label in schema["labels"]}
    assert "SOLVES" in [edge["name"] for edge in schema["edge_types"]]
    query = "MATCH (:Person {name: $who})-[:SOLVES]->(b) RETURN b.name"
    rows = client.call("cypher", query=query, params={"who": "Arthur"})["rows"]
    assert rows == [["CPU not monitored"]]
    assert "CPU not monitored" in client.text("entity", name="arthur")
    assert len(client.call("neighbors", note="Harbour", direction="in")["nodes"]) == 2
    seen = client.text("cypher", query="MATCH (n:Story) RETURN n, n.password")
    assert "Login" in seen and "swordfish" not in seen + client.text("entity", name="Login")
    with pytest.raises(ToolError):
        client.call("cypher", query="MATCH (n) DETACH DELETE n")


def test_an_image_is_added_from_a_file_and_never_from_a_url(client, vault, home):
    (home / "sign.png").write_bytes(picture("Slipway closed"))
    added = client.call("add_image", source=str(home / "sign.png"))
    assert (vault.root / added["image"]).read_bytes() == (home / "sign.png").read_bytes()
    with AnthropicMock() as server, pytest.raises(ToolError, match="URL"):
        client.call("add_image", source=f"{server.url}/sign.png")


def test_it_outlives_the_daemon(client, vault):
    vault.start()
    assert paths(client, "noon") == ["Tides.md"]
    vault.kill()
    vault.write("Later.md", "Written at noon, while it was down.")
    assert sorted(paths(client, "noon")) == ["Later.md", "Tides.md"]
    stop_daemon(vault.paths)
    assert client.call("status")["running"]


def test_no_tool_shows_a_restricted_folder(client, vault):
    vault.write("Diary/Monday.md", "---\na: [\n---\nAt noon I resigned. [[Tides]] #quitting")
    vault.set("claude.exclude", "diary/")
    seen = [
        client.text("search", query="noon resigned"),
        client.text("list"),
        client.text("status"),
        client.text("reindex"),
        client.text("search", query="tide", related=True),
        client.text("similar", note="Tides"),
        client.text("neighbors", note="Tides", depth=3),
        client.text("entity", name="Tides"),
        client.text("cypher", query="MATCH (n) RETURN n"),
        client.text("graph_schema"),
        client.text("remember", text="At noon I left."),
    ]
    assert "Diary/Monday.md" in vault.problems()
    # A reply repeats the filter. It must be the same as for a folder or tag that does not exist.
    for tool, more in (("search", {"query": "noon"}), ("list", {}), ("tasks", {})):
        for key, held_back in (("folder", "Diary"), ("tag", "quitting")):
            real, absent = (client.text(tool, **more, **{key: v}) for v in (held_back, "nowhere"))
            assert real.replace(held_back, "nowhere") == absent
    for tool, more in (("read", {}), ("edit", {"append": "x"}), ("forget", {})):
        with pytest.raises(ToolError, match="no indexed note") as refusal:
            client.call(tool, note="Monday", **more)
        assert "Diary" not in str(refusal.value)
    with pytest.raises(ToolError, match="no parameter 'for_claude'"):
        client.call("search", query="resigned", for_claude=False)
    assert not [word for word in ("Diary", "Monday", "resigned", "quitting") if word in str(seen)]


def test_credentials_are_masked_and_never_overwritten(client, vault):
    text = f"# Server\n\nLog in with {KEY} on port 22.\n"
    vault.write("Server.md", text)
    vault.write(f"Key {KEY}.md", "An unwise name.")
    read = client.call("read", note="Server")
    assert read["text"] == text.replace(KEY, "[masked]")
    assert KEY not in client.text("search", query="port unwise") + client.text("list")
    assert client.call("read", note=paths(client, "unwise")[0])["text"] == "An unwise name."
    for change in (
        {"section": "Server", "new": read["text"].replace("22", "2222")},
        {"old": "[masked] on port 22", "new": "it on port 2222"},
    ):
        with pytest.raises(ToolError, match="stands for a credential"):
            client.call("edit", note="Server", version=read["version"], **change)
    client.call("edit", note="Server", old="port 22", new="port 2222")
    assert vault.read("Server.md") == text.replace("22.", "2222.")


def test_results_are_bounded(client, vault):
    long = "".join(f'Line {n} is about "海" and the sea.\n' for n in range(3000))
    vault.write("Long.md", long)
    for number in range(80):
        vault.write(f"Sea {number}.md", "The sea is wide. " * 50)
    vault.start().sync()
    found = client.text("search", query="sea", k=10_000)
    assert len(found.encode()) <= MAX_REPLY_BYTES
    assert json.loads(found)["truncated"] and len(json.loads(found)["results"]) > 20
    parts = [client.call("read", note="Long")]
    while parts[-1]["last_line"] < parts[-1]["total_lines"]:
        parts.append(client.call("read", note="Long", lines=f"{parts[-1]['last_line'] + 1}-"))
    assert len(parts) > 3 and "".join(part["text"] for part in parts) == long


def test_the_off_switch_holds_at_once(client, vault, tmp_path):
    vault.cli("claude", "disable", cwd=tmp_path / "atlas")
    assert client.request("tools/list")["tools"] == []
    with pytest.raises(ToolError, match="turned this vault off"):
        client.call("search", query="noon")
    with McpClient(vault, cwd=tmp_path / "atlas") as later:
        assert "instructions" not in later.greeting
    assert not daemon_exists(vault.paths)
    vault.cli("claude", "enable", tmp_path / "atlas")
    assert paths(client, "noon") == ["Tides.md"]


def test_the_sdk_client_gets_tools_and_clear_errors(vault):
    vault.set("embedding.provider", "none")
    arguments = ["mcp", "--vault", str(vault.root)]
    server = StdioServerParameters(command=str(BIN / "notewatch"), args=arguments, env=os.environ)

    async def talk():
        async with Client(server) as client:
            return await client.list_tools(), await client.call_tool("search", {"query": 7})

    listed, result = anyio.run(talk)
    tools = {tool.name: tool for tool in listed.tools}
    assert tools["search"].input_schema["required"] == ["query"]
    assert tools["search"].annotations.read_only_hint and tools["edit"].annotations.destructive_hint
    assert all(50 < len(tool.description) < 2000 for tool in listed.tools)
    assert "for_claude" not in listed.model_dump_json() and "$ref" not in listed.model_dump_json()
    assert result.is_error and "Expected `str`, got `int` - at `query`" in result.content[0].text
