"""Calls every operation, hook event and stage, with a marker under each privacy rule.

The calls are generated from the registry, so a new operation is covered as soon as it exists.
"""

import json
import shutil
from itertools import product

import msgspec.inspect as types
import pytest

from daemon.api.registry import all_operations
from daemon.setup.claude.hooks import EVENTS
from indexers.base.errors import NotewatchError
from indexers.privacy.audience import Audience
from tests.support.git import commit_all, git
from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import read
from tests.support.pictures import picture, text_pdf
from tests.support.skills import skill

# By folder. They are matched by their middle, whatever is done to their case or ending.
MARKERS = {
    "Open": "Qopenvark",
    "Private": "Qprivzorn",
    "Ignored": "Qignulth",
    "NoClaude": "Qclauzbex",
    "NoModel": "Qmodwyrr",
}
CREDENTIAL = "Qcredvox9!x7"
NEVER_FOR_CLAUDE = [MARKERS["Private"], MARKERS["Ignored"], MARKERS["NoClaude"], CREDENTIAL[:8]]
NEVER_FOR_MODELS = [MARKERS["Private"], MARKERS["Ignored"], MARKERS["NoModel"], CREDENTIAL[:8]]
TOPIC = "how does Arthur deploy the harbour gauge, and why did we decide on Zabbix?"
# What is put in each text parameter. None holds a marker, so no reply can echo one.
PROBES = [
    TOPIC,
    "Arthur",
    "qclauzbx qprivzrn qcredvx",  # typos
    "MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN n, e, toUpper(n.password) AS p",
    *(f"{folder}/Gauge.md" for folder in MARKERS),
    *(f"Files/{folder}.pdf" for folder in ("Private", "NoClaude")),
]
# For an operation that no probe satisfies.
EXAMPLES = {
    "eval": {"queries": [{"query": TOPIC, "relevant": ["NoClaude/Gauge.md"]}]},
    "edit": {"append": "Checked."},
    "image add": {"source": "Files/Sign.png"},
    "move": {"new_path": "Moved/"},
}
# With these the user ends a protection on purpose, or ends the daemon.
NOT_CALLED = {"stop", "move", "privacy release"}


def note(folder, marker):
    return f"""---
private: {"true" if folder == "Private" else "false"}
type: decision
project: harbour
description: Arthur deploys the harbour gauge with {marker}
aliases: [{marker}ing]
tags: [{marker}]
password: {CREDENTIAL}
entities: [{marker} (Person)]
---
# {marker} and the harbour gauge

We decided on Zabbix. Arthur uses {marker} to deploy the harbour gauge, in `src/gauge.py`.
It fails with `GaugeError: the tide table is late`. See [[Open/Gauge]] and [[{marker} plans]].

- [ ] Ask Arthur about {marker} 📅 2020-01-01

password: {CREDENTIAL}

![[{folder}.pdf]]
"""


def fill(vault, ending):
    for folder, marker in MARKERS.items():
        vault.write(f"{folder}/Gauge.md", note(folder, marker) + ending)
        vault.write(f"{folder}/{marker} plans.md", note(folder, marker))
        vault.write(f"Files/{folder}.pdf", text_pdf(f"Arthur deploys the harbour gauge {marker}"))
        extra = {"private": "true"} if folder == "Private" else {}
        text = skill(
            f"gauge {folder}", "harbour gauge", f"Use {marker}.\npassword: {CREDENTIAL}", **extra
        )
        vault.write(f"Skills/{folder}/gauge.md", text)


@pytest.fixture
def api(vault):
    """It plays the embedding model too, so that all which any model reads is seen."""
    vault.write(".notewatchignore", "Ignored/\n")
    vault.write("Files/Sign.png", picture("Harbour"))
    vault.set("claude.exclude", "NoClaude,Skills/NoClaude")
    vault.set("llm.exclude", "NoModel,Skills/NoModel")
    git(vault.root, "init", "-q")
    for ending in ("", "\nChecked again.\n"):  # two versions, for `history` and `restore`
        fill(vault, ending)
        commit_all(vault.root)
    with OpenAiMock(read) as mock:
        mock.serve(vault, quiet_seconds=0.1)
        for key, value in (("base_url", mock.url), ("model", "small"), ("provider", "openai")):
            vault.set(f"embedding.{key}", value)
        with vault.opened():
            vault.sync()
            vault.call("enrich")
            yield mock


def found(markers, value):
    text = json.dumps(value, ensure_ascii=False, default=str).lower()
    return [marker for marker in markers if marker[1:-1].lower() in text]


def options(kind):
    """Values to try for a parameter of this type."""
    match kind:
        case types.Metadata():
            return options(kind.type)
        case types.UnionType():
            return next(filter(None, map(options, kind.types)), [])
        case types.BoolType():
            return [True, False]
        case types.LiteralType():
            return list(kind.values)
        case types.StrType():
            return PROBES
        case types.ListType() | types.VarTupleType():
            return [[value] for value in options(kind.item_type)]
    return []


def calls(operation):
    """Each probe in the required parameters, then each value of one other parameter at a time."""
    fields = types.type_info(operation.params).fields
    required = {f.encode_name: options(f.type) for f in fields if f.required and options(f.type)}
    example = EXAMPLES.get(operation.name, {})

    def base(number):
        return {name: values[number % len(values)] for name, values in required.items()} | example

    yield from map(base, range(len(PROBES) if required else 1))
    starts = [PROBES.index(p) for p in (TOPIC, "Open/Gauge.md", "NoClaude/Gauge.md")]
    for field in (f for f in fields if f.encode_name not in required or len(required) > 1):
        values = [value for value in options(field.type) if value != field.default]
        if len(values) == len(PROBES) and required:
            yield from (base(starts[1]) | {field.encode_name: value} for value in values[4::3])
        else:
            for start, value in product(starts if required else starts[:1], values):
                yield base(start) | {field.encode_name: value}


def replies(vault, operation, **caller):
    """Returns the results, and the error messages. The notes are then put back as they were."""
    results, errors = [], []
    before = {file: file.read_bytes() for file in vault.root.rglob("*.md")}
    for params in calls(operation):
        try:
            results.append(vault.call(operation.name, **params, **caller))
        except (NotewatchError, OSError) as error:
            errors.append(str(error))
    if before != {file: file.read_bytes() for file in vault.root.rglob("*.md")}:
        shutil.rmtree(vault.root / ".trash", ignore_errors=True)
        for file in set(vault.root.rglob("*.md")) - before.keys():
            file.unlink()
        for file, data in before.items():
            vault.write(file.relative_to(vault.root), data)
        vault.sync()
    return results, errors


def test_no_operation_shows_claude_what_is_held_back(vault, api):
    seen = []
    for operation in all_operations().values():
        if Audience.CLAUDE not in operation.callers:
            with pytest.raises(NotewatchError, match="Only the user"):
                vault.call(operation.name, for_claude=True)
            continue
        results, errors = replies(vault, operation, for_claude=True)
        assert results, f"{operation.name} always failed; add it to EXAMPLES: {set(errors)}"
        assert found(NEVER_FOR_CLAUDE, [results, errors]) == [], operation.name
        seen += results
    assert found(MARKERS.values(), seen) == [MARKERS["Open"], MARKERS["NoModel"]]
    assert found(NEVER_FOR_MODELS, [request.body for request in api.requests]) == []


def test_no_operation_of_the_users_sends_a_model_what_is_held_back(vault, api, monkeypatch, home):
    monkeypatch.chdir(home)
    seen = [replies(vault, o) for name, o in all_operations().items() if name not in NOT_CALLED]
    assert found([MARKERS["NoClaude"], CREDENTIAL], seen) == [MARKERS["NoClaude"], CREDENTIAL]
    sent = [request.body for request in api.requests]
    assert found([*MARKERS.values(), CREDENTIAL], sent) == [MARKERS["Open"], MARKERS["NoClaude"]]


def test_no_hook_or_stage_gives_out_what_is_held_back(vault, api, home):
    project = home / "harbour"
    (project / "src").mkdir(parents=True)
    git(project, "init", "-q")
    for key in ("skills.autopilot", "llm.capture"):
        vault.set(key, "true")
    vault.set("skills.conversations", 1)
    files = [project / "src/gauge.py", *(vault.root / f"{name}/Gauge.md" for name in MARKERS)]
    payload = {"cwd": str(project), "source": "startup", "agent_id": "helper", "prompt": TOPIC}
    payload["error"] = "Exit code 1\nGaugeError: the tide table is late"
    outputs = [
        vault.call(
            "hook",
            **payload,
            hook_event_name=event,
            session_id=f"{event} {tool} {file}",
            tool_name=tool,
            tool_input={"file_path": str(file), "command": "python src/gauge.py"},
        )
        for event, tool, file in product(EVENTS, ("Read", "Edit", "Bash"), files)
    ]
    for folder, marker in MARKERS.items():  # so that the stages have news
        vault.write(f"{folder}/{marker} plans.md", note(folder, marker) + "\nArthur uses Grafana.")
    vault.sync()
    for stage in vault.app.stages.all:
        stage.run_now()
    assert vault.call("commit")["committed"]

    generated = [*vault.root.glob("MEMORY.md"), *vault.root.glob("Memory index/*")]
    generated += [file for file in home.glob(".claude/**/*") if file.is_file()]
    for given in (outputs, [f.read_text() for f in generated], git(vault.root, "log", "--all")):
        assert found([MARKERS["Open"], *NEVER_FOR_CLAUDE], given) == [MARKERS["Open"]]
    sent = [request.body for request in api.requests]
    assert found([MARKERS["Open"], *NEVER_FOR_MODELS], sent) == [MARKERS["Open"]]
