"""A small tmpfs that can be filled to the last byte. Mounting it needs root, on Linux."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress


@contextmanager
def small_disk(folder):
    """Yields whether it is mounted. If not, `folder` is an ordinary folder."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder]
    may = sys.platform == "linux" and os.getuid() == 0
    is_mounted = may and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    assert folder.is_mount()
    with open(folder / "ballast", "wb", buffering=0) as ballast:
        with suppress(OSError):
            while True:
                ballast.write(bytes(1 << 20))
        try:
            yield
        finally:
            os.unlink(ballast.name)
