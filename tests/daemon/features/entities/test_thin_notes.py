import pytest

THIN = b"---\r\nzip: 01234 # kept\r\n---\r\nA monitor, see [[Alerts]].\r\n"
KEPT = "A monitor, see [[Alerts]]."


@pytest.fixture
def propose(api, open_vault):
    open_vault.write("Zabbix.md", THIN)
    open_vault.write("Log.md", "Arthur runs [[Zabbix]] on the build servers.")

    def ask(part, text, **params):
        api.answer = lambda _: {"text": text}
        result = open_vault.call("enrich propose", part=part, **{"notes": ["Zabbix"]} | params)
        return result["proposals"][0]

    return ask


def test_a_body_is_shown_as_a_diff_and_written_only_when_told(api, open_vault, propose):
    file = open_vault.root / "Zabbix.md"
    shown = propose("body", f"{KEPT}\n\nArthur runs it on the build servers.", notes=[])
    assert "+Arthur runs it" in shown["diff"] and file.read_bytes() == THIN
    applied = propose("body", "Another answer, which the cache must not need.", apply=True)
    assert applied["applied"] and applied["diff"] == shown["diff"]
    assert file.read_bytes() == THIN + b"\r\nArthur runs it on the build servers.\r\n"


def test_a_description_changes_one_line_and_never_replaces_one(open_vault, propose):
    assert propose("description", "The monitor that Arthur runs.", apply=True)["applied"]
    added = b"kept\r\ndescription: The monitor that Arthur runs.\r\n"
    assert (open_vault.root / "Zabbix.md").read_bytes() == THIN.replace(b"kept\r\n", added)
    assert "has a description" in propose("description", "A monitor.", apply=True)["rejected"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Arthur runs it on the build servers.", "loses"),
        ("A monitor, see Alerts.\nArthur runs it.", "loses"),
        (KEPT, "adds nothing"),
        (f"{KEPT}\nArthur runs it with Alexei on the servers.", "do not"),
        (f"{KEPT}\nArthur runs ![it](http://localhost/build-servers)", "an address"),
        (f"{KEPT}\nprivate:: true", "a field"),
    ],
)
def test_a_bad_body_is_rejected_even_with_apply(open_vault, propose, text, cause):
    assert cause in propose("body", text, apply=True)["rejected"]
    assert (open_vault.root / "Zabbix.md").read_bytes() == THIN


def test_an_edit_made_during_the_call_is_not_overwritten(api, open_vault, propose):
    def answer(_):
        open_vault.write("Zabbix.md", "The user's new text.")
        return {"text": f"{KEPT}\nArthur runs it."}

    api.answer = answer
    result = open_vault.call("enrich propose", part="body", notes=["Zabbix"], apply=True)
    assert "has changed" in result["proposals"][0]["rejected"]
    assert open_vault.read("Zabbix.md") == "The user's new text."


def test_restricted_notes_are_not_sent_as_material(api, open_vault, propose):
    open_vault.set("llm.exclude", "Diary")
    open_vault.set("claude.exclude", "Own")
    for folder in ("Diary", "Own"):
        open_vault.write(f"{folder}/A.md", "Unsent thoughts about [[Zabbix]] and others.")
    propose("body", KEPT)
    assert api.saw("build servers") and not api.saw("Unsent")
