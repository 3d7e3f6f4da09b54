#!/usr/bin/env bash
# Debian's Chromium for the UI tests, and a display without a screen for `--headed`.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v chromium >/dev/null || ! command -v Xvfb >/dev/null; then
  .ci/apt-install chromium xvfb
fi
