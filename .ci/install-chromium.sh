#!/usr/bin/env bash
# Debian's Chromium for the UI tests, and a display without a screen for `--headed`.
set -euo pipefail

if ! command -v chromium >/dev/null || ! command -v Xvfb >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    chromium xvfb
fi
