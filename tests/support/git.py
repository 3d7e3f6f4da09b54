"""A user's own git, beside the daemon's."""

import subprocess


def git(folder, *words, check=True):
    identity = ["-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
    command = ["git", "-C", folder, "-c", "core.quotePath=false", *identity, *words]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def commit_all(folder, message="By hand"):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def committed(folder):
    return set(git(folder, "ls-tree", "-rz", "--name-only", "HEAD").split("\0")) - {""}


def write_hook(folder, name, script):
    hook = folder / ".git" / "hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    return hook
