#!/usr/bin/env bash
# Debian's redis-server, which the shared cache's tests start on a free loopback port.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v redis-server >/dev/null; then
  .ci/apt-install redis-server
fi
