import pytest

from daemon.features.activity import log
from daemon.features.activity.notice import injection_notice
from tests.support.skills import skill

RULE = "---\ntype: user\n---\nAlways answer in British English."


@pytest.fixture
def notes(vault, home):
    vault.set("embedding.provider", "none")
    vault.set("memory_index.enabled", "false")
    vault.write("Spelling.md", RULE)
    vault.write("Zorblat.md", "The harbour closes on Tuesdays.")
    (home / "atlas" / ".git").mkdir(parents=True)
    return vault


def hook(vault, event, **fields):
    cwd = str(vault.root.parent / "atlas")
    return vault.call("hook", hook_event_name=event, session_id="one", cwd=cwd, **fields)


def events(vault, **params):
    return [(e["event"], *e["notes"]) for e in vault.call("activity", **params)["events"]]


def test_an_injection_is_shown_and_recorded(notes):
    notes.write("Skills/Knots/SKILL.md", skill("knots", "bowline", "Tie it twice."))
    with notes.opened():
        notes.sync()
        assert hook(notes, "SessionStart")["systemMessage"] == "notewatch gave Claude: Spelling"
        shown = hook(notes, "UserPromptSubmit", prompt="Tie a bowline")["systemMessage"]
        assert shown == "notewatch gave Claude: Knots/SKILL"
        assert hook(notes, "UserPromptSubmit", prompt="thanks") == {}
        notes.set("claude.show_injections", "false")
        assert list(hook(notes, "SessionStart")) == ["hookSpecificOutput"]
        assert events(notes) == [
            ("brief", "Spelling.md"),
            ("prompt", "Skills/Knots/SKILL.md"),
            ("brief", "Spelling.md"),
        ]
        assert len(events(notes, project="Atlas")) == 3 and not events(notes, project="other")


def test_the_line_is_one_short_line_whatever_the_names():
    line = injection_notice([f"a/{number}\n\x1b[2J{'long ' * 50}.md" for number in range(30)])
    assert line.isprintable() and len(line) < 140 and line.endswith("… and 28 more")


def test_the_line_names_each_note_once():
    assert injection_notice(["Tides.md", "Knots.md", "Tides.md"]).endswith(": Tides, Knots")


def test_what_claude_reads_and_writes_is_recorded_and_the_users_calls_are_not(notes):
    with notes.opened():
        notes.sync()
        notes.find("harbour")
        own = notes.call("remember", text="Buy rope.")["path"]
        notes.find("harbour", for_claude=True)
        path = notes.call("remember", text="Ferries wait.", name="Ferry", for_claude=True)["path"]
        assert "\nwritten_by: Claude\n" in notes.read(path) and "Claude" not in notes.read(own)
        assert notes.find("claude") == []
        for tool in ("Read", "Edit"):
            file = {"file_path": str(notes.root / "Spelling.md")}
            hook(notes, "PostToolUse", tool_name=tool, tool_input=file)
        notes.call("forget", note=path, for_claude=True)
    with notes.opened():
        notes.sync()
        written = [("forget", path), ("edit", "Spelling.md"), ("remember", path)]
        assert events(notes, wrote=True) == written
        assert events(notes, note="Zorblat") == [("search", "Zorblat.md")]
        assert len(events(notes)) == 5
    assert b"harbour" not in (notes.root / notes.paths.state / "records.sqlite").read_bytes()


@pytest.mark.parametrize("is_running", [True, False])
def test_it_follows_a_rename_and_forgets_a_note_that_becomes_private(notes, is_running):
    def make_private():
        (notes.root / "Quay.md").unlink()
        notes.write("Secret.md", "---\nprivate: true\n---\nRewritten.")

    with notes.opened():
        notes.sync()
        notes.call("read", note="Zorblat", for_claude=True)
        (notes.root / "Zorblat.md").rename(notes.root / "Quay.md")
        notes.sync()
        assert events(notes) == [("read", "Quay.md")]
        if is_running:
            make_private()
            notes.sync()
    if not is_running:
        assert notes.state_holds("Quay.md")
        make_private()
    with notes.opened():
        notes.sync()
        assert events(notes) == []
    assert not [file for file in notes.state_holds("Quay.md") if "records" in file.name]


def test_the_record_is_bounded(notes, monkeypatch):
    monkeypatch.setattr(log, "MAX_EVENTS", 3)
    with notes.opened():
        notes.sync()
        for name in ("Zorblat", *["Spelling"] * 5):
            notes.call("read", note=name, for_claude=True)
        assert events(notes) == [("read", "Spelling.md")] * 3
