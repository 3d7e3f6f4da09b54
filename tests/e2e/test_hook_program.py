"""The installed hook, which must never get in Claude Code's way."""

import json
import os
import socket
import subprocess

import pytest

from tests.support.vault import BIN, eventually

PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "hello"}).encode()


def test_a_saved_note_reaches_the_next_prompt(vault):
    vault.start()
    vault.write("Backups.md", "The Postgres database is dumped to tape every night.")
    eventually(lambda: vault.find("backup", "semantic") and not vault.call("status")["pending"])
    output = vault.hook("UserPromptSubmit", prompt="when is postgres backed up? \ud83d")
    assert output["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert "dumped to tape" in output["hookSpecificOutput"]["additionalContext"]
    assert "injected" in vault.run("hook", "explain", "when is postgres backed up?").stdout


def test_the_user_is_told_once_that_the_daemon_is_down(vault):
    vault.paths.register()
    assert "notewatch start" in vault.hook("SessionStart")["systemMessage"]
    assert vault.hook("UserPromptSubmit", prompt="hello") == {}
    assert "systemMessage" in vault.hook("UserPromptSubmit", session="two", prompt="hello")


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [([], PROMPT), ([], b"{nope"), ([], b""), ([], b"[1]"), (["--what", "--vault"], PROMPT)],
)
def test_bad_input_is_passed_over_in_silence(arguments, stdin):
    done = subprocess.run([BIN / "notewatch-hook", *arguments], input=stdin, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("stdin", [PROMPT, b'{"unfinished'])
def test_it_ends_with_stdin_left_open_and_a_daemon_that_never_answers(vault, stdin, monkeypatch):
    monkeypatch.delenv("NOTEWATCH_HOOK_SECONDS")
    vault.paths.register()
    os.makedirs(os.path.dirname(vault.paths.socket), mode=0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(vault.paths.socket)
        mute.listen()
        with subprocess.Popen([BIN / "notewatch-hook"], stdin=subprocess.PIPE) as hook:
            hook.stdin.write(stdin)
            hook.stdin.flush()
            assert hook.wait(60) == 0
    os.unlink(vault.paths.socket)


@pytest.mark.parametrize("padding", ["", "x" * 200_000], ids=["relayed", "parsed"])
def test_a_disabled_project_gets_nothing_after_claude_leaves_its_folder(
    vault, home, monkeypatch, padding
):
    vault.write("Backups.md", "The Postgres database is dumped to tape every night.")
    vault.set("claude.disabled", json.dumps([str(home / 'a "b" \\c\n\té'), str(home / "client")]))
    vault.start().sync()

    def is_answered(project):
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / project))
        fields = {"prompt": "when is postgres backed up?", "cwd": str(home), "padding": padding}
        return "dumped to tape" in str(vault.hook("UserPromptSubmit", ascii(project), **fields))

    for name in ("client", "client/src", 'a "b" \\c\n\té', "client/\udcff"):
        assert not is_answered(name), name
    for name in ("other", 'a "b" \\c\n', "\udcff"):
        assert is_answered(name), name
