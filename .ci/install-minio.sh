#!/usr/bin/env bash
# conda-forge's build of the MinIO server, which the object storage tests run, under .tools/minio.
set -euo pipefail
cd "$(dirname "$0")/.."
target="$PWD/.tools/minio"
package="minio-server=2025.01.20.14.49.07"

if [ -x "$target/bin/minio" ]; then exit; fi
rm -rf "$target"
if command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$target" --override-channels -c conda-forge "$package"
else
  # conda's own installer as a Python library.
  .venv/bin/uv run --quiet --no-project --with py-rattler python - "$package" "$target" <<'PYTHON'
import asyncio, os, sys
import rattler

async def install(package, target):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(records, target, show_progress=False)

asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # its threads can crash an orderly shutdown
PYTHON
fi
