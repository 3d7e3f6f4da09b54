#!/usr/bin/env bash
# Debian's redis-server, which the shared cache's tests start on a free loopback port.
set -euo pipefail

if ! command -v redis-server >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends redis-server
fi
