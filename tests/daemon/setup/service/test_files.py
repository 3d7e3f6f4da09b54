import os
import plistlib
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from daemon.setup.service import environment, service_for
from tests.support.programs import require
from tests.support.vault import BIN

ODD = 'My "notes" 100%h $HOME ${x} a\\b it\'s <é>&'


@pytest.mark.parametrize("name", ["plain", ODD, "two\nlines\\"])
@pytest.mark.parametrize("folder", ["bin", "a b%c", "o'b $x"])
def test_systemd_accepts_the_unit_and_reads_the_paths_back(make_vault, tmp_path, name, folder):
    analyze = require(shutil.which("systemd-analyze"), "systemd-analyze")
    service = service_for(make_vault(name).paths, "systemd")
    program = tmp_path / folder / "python"
    program.parent.mkdir()
    program.symlink_to(sys.executable)
    service.command[0] = str(program)
    service.file.parent.mkdir(parents=True)
    service.file.write_text(service.render())
    (tmp_path / "run").mkdir()

    def verify(**variables):
        variables |= {"XDG_RUNTIME_DIR": str(tmp_path / "run")}
        command = [analyze, "--user", "verify", service.file]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    done = verify()
    assert (done.returncode, done.stderr) == (0, "")
    assert service.program() == str(program)
    # Its dump quotes as a shell does, and is from before `$$` becomes `$`.
    dump = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    line = next(line for line in dump.splitlines() if "Command Line:" in line)
    read = line.replace("\\n", "\n").replace("\\$\\$", "$")
    read = read.replace('\\"', '"').replace("\\\\", "\\")
    assert service.paths.vault in read and str(program) in read


def test_the_plist_parses_and_keeps_the_path(make_vault):
    vault = make_vault(ODD)
    agent = plistlib.loads(vault.run("service", "print", "--platform", "launchd").stdout.encode())

    assert agent["ProgramArguments"][-1] == str(vault.root)
    assert agent["KeepAlive"] == {"SuccessfulExit": False} and agent["RunAtLoad"]
    assert shutil.which("git", path=agent["EnvironmentVariables"]["PATH"])


@pytest.mark.parametrize("platform", ["systemd", "launchd"])
def test_no_secret_reaches_the_file(vault, monkeypatch, platform):
    for name in ("OPENAI_API_KEY", "NEO4J_PASSWORD", "ANTHROPIC_API_KEY", "HF_TOKEN"):
        monkeypatch.setenv(name, "swordfish")
    assert "swordfish" not in service_for(vault.paths, platform).render()


def test_the_service_gets_the_proxy_and_its_file_gets_no_password(monkeypatch):
    with_login = "http://ada:made-up@127.0.0.1:3128"
    monkeypatch.setattr(os, "environ", {**os.environ, "https_proxy": with_login, "NO_PROXY": "nas"})
    os.makedirs(os.environ["NOTEWATCH_HOME"], exist_ok=True)
    environment.save_proxy_logins()
    variables = environment.service_environment()
    assert variables["NO_PROXY"] == "nas" and "made-up" not in str(variables)
    assert os.stat(variables["NOTEWATCH_PROXY_FILE"]).st_mode & 0o077 == 0

    monkeypatch.setattr(os, "environ", variables)
    environment.load_proxy_logins()
    assert variables["https_proxy"] == with_login


def test_two_vaults_of_one_name_get_two_services(make_vault):
    assert len({service_for(make_vault(f"{top}/notes").paths).name for top in "ab"}) == 2


def test_the_templates_ship_in_a_wheel_built_from_the_sdist(tmp_path):
    root = Path(__file__).parents[4]
    build = [BIN / "uv", "build", "-q", "--offline", "--no-build-isolation"]
    subprocess.run([*build, "--python", sys.executable, "-o", tmp_path, root], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        for source in (root / "systemd/notewatch.service", root / "launchd/notewatch.plist"):
            assert (
                wheel.read(f"daemon/setup/service/templates/{source.name}") == source.read_bytes()
            )
