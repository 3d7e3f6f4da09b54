import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_the_wheel_runs_without_the_checkout(vault, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, *words], cwd=tmp_path, env=environment, text=True
        )

    assert python("-c", "import daemon; print(daemon.__file__)").startswith(str(tmp_path))
    vault.write("a.md", "Otters hold hands.")
    assert "a.md:1" in python("-m", "daemon", "search", "otter", "--vault", vault.root)
    for platform, word in {"systemd": "ExecStart=", "launchd": "ProgramArguments"}.items():
        assert word in python(
            "-m", "daemon", "service", "print", "--platform", platform, "--vault", vault.root
        )
