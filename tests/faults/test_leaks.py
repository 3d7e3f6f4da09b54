"""A marker in every kind of excluded note must turn up nowhere."""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from indexers.base.errors import NotewatchError
from tests.support.git import git
from tests.support.mcp import McpClient, ToolError
from tests.support.neo4j import Neo4jServer, await_mirror, is_installed
from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import read
from tests.support.pictures import canvas, text_pdf
from tests.support.programs import require

MARKER = "Xylozqua"
STEM = MARKER[1:-1]  # whatever is done to its case or its ending
PRIVATE = "---\nprivate: true\n"
SECRET = f"""\
description: The {MARKER} affair
aliases: [{MARKER}ing]
tags: [{MARKER}]
---
# {MARKER} plans

Arthur uses {MARKER} at the harbour. See [[Harbour]] and [[{MARKER} elsewhere]]. #{MARKER}

- [ ] Ask about {MARKER}
"""
EXCLUDED = {
    "Diary.md": PRIVATE + SECRET + "![[scan.pdf]] ![[board.canvas]]",
    f"{MARKER} by name.md": PRIVATE + SECRET,
    "Broken.md": "---\nprivate: true\nx: [\n" + SECRET,
    "Inline.md": f"---\n{SECRET}\nprivate:: true\n",
    "Wide.md": (PRIVATE + SECRET).replace("\n", "\r\n").encode("utf-16"),
    "Skills/secret.md": PRIVATE + "triggers: [harbour]\n" + SECRET,
    f"Ignored/{MARKER}.md": "---\n" + SECRET,
    f"Archive/{MARKER}.md": "---\n" + SECRET,
    f".trash/{MARKER}.md": "---\n" + SECRET,
    f"node_modules/{MARKER}.md": "---\n" + SECRET,
    "scan.pdf": text_pdf(f"The {MARKER} contract"),
    "board.canvas": canvas(f"The {MARKER} board"),
}
PUBLIC = {
    ".notewatchignore": "Ignored/\n",
    ".obsidian/app.json": '{"userIgnoreFilters": ["Archive/"]}',
    "Harbour.md": "Arthur uses Zabbix at the harbour. ![[Diary]] ![[Inline#plans]] [[Later]]",
    "Thin.md": "[[Harbour]] ![[Wide]]",
}
QUESTION = "what does Arthur use at the harbour, and what are the plans"
ASKED = [
    *(("search", {"query": QUESTION, "mode": mode}) for mode in ("keyword", "hybrid", "semantic")),
    ("search", {"query": "harbour", "related": True}),
    ("search", {"query": "xylozkua"}),  # a typo must not be corrected to the marker
    ("hook explain", {"prompt": QUESTION}),
    ("graph entity", {"name": "Arthur"}),
    ("graph export", {"format": "graphml"}),
    ("graph query", {"query": "MATCH (n) RETURN n"}),
    ("enrich propose", {"part": "body", "notes": ["Thin"]}),
    *((method, {}) for method in ("status", "doctor", "list", "graph stats", "entities list")),
    *((method, {}) for method in ("enrich audit", "cache status", "skills list", "image list")),
    *(
        (method, {"note": note})
        for method in ("read", "links", "similar", "graph neighbors", "history", "status")
        for note in ("Harbour", "Diary", "Later", "Inline.md", "scan.pdf")
    ),
    ("restore", {"note": "Diary.md", "preview": True, "for_claude": True}),
    ("restore", {"note": "Later.md", "preview": True, "for_claude": True}),
]
TOOLS = [
    ("search", {"query": QUESTION, "related": True}),
    ("entity", {"name": "Arthur", "depth": 2}),
    ("cypher", {"query": "MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN n, e"}),
    *((tool, {}) for tool in ("list", "graph_schema", "status", "tasks")),
    *(
        (tool, {"note": note})
        for tool in ("read", "similar", "neighbors", "history")
        for note in ("Harbour", "Diary", "Later", "Inline.md", "scan.pdf")
    ),
    # Each of these is refused, and says why.
    *(("edit", {"note": note, "old": "nowhere", "new": ""}) for note in ("Diary", "Later")),
    *(("move", {"note": note, "new_path": "../Out.md"}) for note in ("Diary", "Later")),
    *(("forget", {"note": note, "version": "0" * 16}) for note in ("Diary", "Later")),
]


@pytest.fixture
def api(vault):
    """Plays the embedding model too, so that all which any model reads is seen."""
    with OpenAiMock(read) as mock:
        mock.serve(vault, quiet_seconds=0.1)
        for key, value in (("base_url", mock.url), ("model", "small"), ("provider", "openai")):
            vault.set(f"embedding.{key}", value)
        git(vault.root, "init", "-q")
        for path, content in PUBLIC.items():
            vault.write(path, content)
        yield mock


def work(vault):
    vault.sync()
    vault.call("enrich")
    assert vault.call("commit", confirm=True)["committed"]


def mcp_replies(vault):
    with McpClient(vault) as mcp:
        listed = mcp.request("tools/list")
        replies = {"MCP greeting": mcp.greeting, "MCP tools": listed}
        for tool, arguments in TOOLS:
            try:
                replies[f"MCP {tool} {arguments}"] = mcp.text(tool, **arguments)
            except ToolError as error:
                replies[f"MCP {tool} {arguments}"] = str(error)
    untried = {tool["name"] for tool in listed["tools"]} - {tool for tool, _ in TOOLS}
    assert untried == {"remember", "daily", "add_image", "reindex"}  # they would change the state
    return replies


def traces(vault):
    """Returns each reply, page and file of the state folder that has the marker."""
    texts = {
        "brief": vault.hook("SessionStart", source="clear"),
        "prompt": vault.hook("UserPromptSubmit", prompt=QUESTION),
        "MEMORY.md": vault.read("MEMORY.md"),
        **mcp_replies(vault),
    }
    for method, params in ASKED:
        try:
            texts[f"{method} {params}"] = vault.call(method, **params)
        except NotewatchError as error:
            assert "Invalid parameters" not in str(error) and "Internal" not in str(error)
            texts[f"{method} {params}"] = str(error)
    assert "Zabbix" in str(texts["search " + str(ASKED[0][1])])
    found = [name for name, text in texts.items() if STEM in json.dumps(text).lower()]
    for folder, _, names in os.walk(Path(vault.paths.state).parents[1]):
        for file in (Path(folder, name) for name in names):
            with suppress(OSError):  # the socket, and what has just been pruned
                found += [str(file)] if STEM.encode() in file.read_bytes().lower() else []
    return found


def test_a_note_that_was_always_excluded_leaves_no_trace(vault, api, tmp_path):
    require(is_installed(), "Neo4j")
    for path, content in EXCLUDED.items():
        vault.write(path, content)
    neo4j = Neo4jServer(tmp_path / "neo4j")
    try:
        neo4j.start().connect(vault)
        work(vault.start())
        for path in ("Diary.md", f"Ignored/{MARKER}.md"):
            vault.write(path, EXCLUDED[path] + "\nEdited while it runs.")
        (vault.root / f"{MARKER} by name.md").unlink()
        work(vault)
        await_mirror(vault)
        mirrored = neo4j.rows("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN n, e")
        assert "Zabbix" in str(mirrored) and STEM not in str(mirrored).lower()
        assert traces(vault) == []
        vault.stop()
    finally:
        neo4j.kill()
    assert api.saw("Zabbix") and not api.saw(STEM)
    assert STEM not in git(vault.root, "log", "--format=%B")
    assert not vault.state_holds(STEM)


@pytest.mark.parametrize(
    ("path", "content"),
    [("Later.md", PRIVATE + SECRET), (".notewatchignore", "Later.md\n")],
    ids=["private", "ignored"],
)
def test_a_note_that_becomes_excluded_leaves_no_trace(vault, api, path, content):
    vault.write("Later.md", "---\n" + SECRET)
    work(vault.start())
    vault.call("reindex")
    before = traces(vault)
    assert {"MEMORY.md", "list {}"} < set(before) and any(".lance" in name for name in before)
    seen_by = {name.split()[1] for name in before if name.startswith("MCP")}
    assert seen_by >= {"search", "entity", "cypher", "list", "read", "neighbors"}

    vault.write(path, content)
    vault.sync()
    api.requests.clear()
    work(vault)
    assert traces(vault) == []
    assert not api.saw(STEM)
