#!/usr/bin/env bash
# systemd-analyze checks the unit, and zsh the completion script. No manager is started.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v systemd-analyze >/dev/null || ! command -v zsh >/dev/null; then
  .ci/apt-install systemd zsh
fi
