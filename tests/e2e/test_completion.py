import shutil
import subprocess

from daemon.cli.parser import summaries
from tests.support.programs import require


def test_bash_completes_commands_and_options(vault, tmp_path):
    (tmp_path / "script").write_text(vault.cli("completion", "bash")["script"])

    def complete(*words):
        script = f"""source ./script; COMP_WORDS=(notewatch "$@"); COMP_CWORD={len(words)}
            _shtab_notewatch; echo "${{COMPREPLY[@]}}" """
        command = ["bash", "-c", script, "bash", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split()

    assert set(summaries()) <= set(complete(""))
    assert complete("service", "un") == ["uninstall"]
    assert complete("optimize", "--d") == ["--dry-run"]


def test_zsh_can_read_its_script(vault):
    script = vault.cli("completion", "zsh")["script"]
    subprocess.run([require(shutil.which("zsh"), "zsh"), "-n"], input=script.encode(), check=True)
