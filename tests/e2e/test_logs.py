import subprocess
from pathlib import Path

from tests.support.vault import BIN


def test_logs_follow_across_a_rotation(vault):
    vault.paths.register()
    log = Path(vault.paths.log_file)
    Path(f"{log}.1").write_text("one\ntwo\n")
    log.write_text("three\n")
    assert vault.cli("logs", "-n", 2)["lines"] == ["two", "three"]

    command = [BIN / "notewatch", "logs", "-f", "-n", "1", "--vault", vault.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "three\n"
            with log.open("a") as file:
                print("four", file=file, flush=True)
                assert process.stdout.readline() == "four\n"
                print("five", file=file)
            log.rename(f"{log}.1")
            log.write_text("six\n")
            assert [process.stdout.readline() for _ in range(2)] == ["five\n", "six\n"]
        finally:
            process.kill()
