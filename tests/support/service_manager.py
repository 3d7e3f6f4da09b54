"""Stands in for `systemctl` and `launchctl`, so that no test reaches the machine's own manager.

It reads the installed file, and runs the daemon with that file's command and variables alone.
"""

import json
import os
import plistlib
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil


def put_on_path(folder, monkeypatch):
    """Returns a function that gives the calls so far."""
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        command = shlex.join([sys.executable, __file__, str(folder), name])
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    (folder / "calls").touch()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return lambda: [json.loads(line) for line in (folder / "calls").read_text().splitlines()]


def read_unit(file):
    command, variables = [], {}
    for key, _, value in (line.partition("=") for line in file.read_text().splitlines()):
        if key == "ExecStart":
            command = shlex.split(value.replace("%%", "%").replace("$$", "$"))
        elif key == "Environment":
            variables.update([shlex.split(value.replace("%%", "%"))[0].split("=", 1)])
    return command, variables


def main(folder, program, *words):
    with open(folder / "calls", "a") as calls:
        print(json.dumps([program, *words]), file=calls)
    if (folder / "unreachable").exists():
        sys.exit("Failed to connect to bus: No medium found")
    verb, pid_file = words[program == "systemctl"], folder / "pid"

    def running():
        try:
            pid, created = json.loads(pid_file.read_text())
            process = psutil.Process(pid)
            is_same = abs(process.create_time() - created) < 2  # the boot time is not steady
            return is_same and process.status() != "zombie" and pid
        except (FileNotFoundError, psutil.NoSuchProcess):
            return False

    if verb in ("start", "bootstrap") and not running():
        if verb == "start":
            command, variables = read_unit(Path.home() / ".config/systemd/user" / words[-1])
        else:
            agent = plistlib.loads(Path(words[-1]).read_bytes())
            command, variables = agent["ProgramArguments"], agent["EnvironmentVariables"]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        variables["HOME"] = str(Path.home())
        pid = subprocess.Popen(command, env=variables, cwd="/", start_new_session=True, **quiet).pid
        pid_file.write_text(json.dumps([pid, psutil.Process(pid).create_time()]))
    elif verb in ("stop", "bootout") and (pid := running()):
        os.kill(pid, signal.SIGTERM)
        while running():
            time.sleep(0.02)
    elif verb == "show":
        print(f"SubState={'running' if running() else 'dead'}\nJob=")
    elif verb == "print" and words[1].count("/") == 2:
        print(f"\tpid = {running()}") if running() else sys.exit(113)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
