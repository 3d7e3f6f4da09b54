"""A Python environment of its own, in which notewatch is upgraded as an installer does it."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
FIRST_RELEASE = "9e4eaf45de09d8aeed799659c74c26be6518a955"
PACKAGES = ("daemon", "indexers")
SCRIPTS = {"notewatch": "daemon.cli.main", "notewatch-hook": "daemon.hook"}


def has_first_release():
    """A shallow clone or a source archive has not."""
    command = ["git", "cat-file", "-e", FIRST_RELEASE]
    return subprocess.run(command, cwd=ROOT, capture_output=True).returncode == 0


class Installation:
    """It shares the libraries of the environment that runs the tests."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        self.site = folder / f"lib/python3.{sys.version_info.minor}/site-packages"
        (self.site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        for name, module in SCRIPTS.items():
            (self.bin / name).write_text(
                f"#!{self.bin}/python\nfrom {module} import main\nmain()\n"
            )
            (self.bin / name).chmod(0o755)

    def install(self, commit=None):
        """The code of that commit, or else of the checkout."""
        for package in PACKAGES:
            shutil.rmtree(self.site / package, ignore_errors=True)
        if commit:
            tree = self.site.parent / commit  # whole, since the packages link to files beside them
            archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
            tree.mkdir(exist_ok=True)
            subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        for package in PACKAGES:  # with their times, so that the bytecode stays valid
            source = (tree if commit else ROOT) / package
            # A running daemon may have made a folder for bytecode meanwhile.
            shutil.copytree(source, self.site / package, dirs_exist_ok=True)
        if not commit:
            (self.site / "daemon/runtime/installed_code.py").touch()
        return self

    def cli(self, vault, *words):
        command = [self.bin / "notewatch", *words, "--json", "--vault", vault.root]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr + done.stdout
        return json.loads(done.stdout)
