"""The first release is really run, and upgraded in place while its service is running."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.stored_state.record import NOTES, PROMPT
from tests.support.installation import FIRST_RELEASE, Installation, has_first_release
from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import read
from tests.support.service_manager import put_on_path


def run_installed_hook(home, session):
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    (hook,) = hooks["UserPromptSubmit"][0]["hooks"]
    command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
    payload = json.dumps(PROMPT | {"session_id": session})
    return subprocess.check_output(command, input=payload, text=True)


@pytest.mark.skipif(not has_first_release(), reason="needs git history; see .ci/")
def test_its_daemon_state_backup_hooks_and_service_carry_over(
    vault, make_vault, tmp_path, home, monkeypatch
):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    calls = put_on_path(tmp_path / "manager", monkeypatch)
    (tmp_path / "manager/claude").symlink_to("/bin/true")  # never this machine's own
    installed, backup = Installation(tmp_path / "env").install(FIRST_RELEASE), tmp_path / "b.zip"
    for path, text in NOTES.items():
        vault.write(path, text)
    with OpenAiMock(read) as api:
        api.serve(vault, daily_calls=77)
        unit = Path(installed.cli(vault, "service", "install")["file"])
        installed.cli(vault, "claude", "install")
        installed.cli(vault, "enrich")
        installed.cli(vault, "backup", backup)
        vault.write("Late.md", "Not saved yet.")
        installed.cli(vault, "sync")
        old, unit_text = vault.call("status")["pid"], unit.read_text()
        run_installed_hook(home, "before")  # the old daemon imports this part on first use

        installed.install()
        assert "leaves at nine" in run_installed_hook(home, "new hook, old daemon")
        assert "earlier version" in installed.cli(vault, "status")["problems"][0]["message"]
        vault.set("llm.background", False)
        api.requests.clear()
        assert installed.cli(vault, "start")["running"]
        vault.sync()
        assert vault.call("status")["pid"] != old and unit.read_text() == unit_text
        assert [call[2] for call in calls()].count("start") == 2
        assert "leaves at nine" in run_installed_hook(home, "after") and vault.problems() == {}
        vault.bin = Installation(tmp_path / "old").install(FIRST_RELEASE).bin
        output = vault.hook("UserPromptSubmit", "old hook, new daemon", prompt=PROMPT["prompt"])
        assert "leaves at nine" in str(output)
        installed.cli(vault, "stop")
        with vault.opened() as app:
            assert not app.store.was_damaged and not app.store.damaged_folder.exists()

        restored = make_vault("restored")
        for path, text in NOTES.items():
            restored.write(path, text)
        restored.cli("backup", "--restore", backup)
        with restored.opened() as app:
            assert app.runtime.settings.llm.daily_calls == 77
            restored.sync()
            restored.call("enrich")
            entities = restored.call("entities list")["entities"]
            assert {"Arthur", "Zabbix"} <= {entity["name"] for entity in entities}
        assert api.requests == []
