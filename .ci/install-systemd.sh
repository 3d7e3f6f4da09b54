#!/usr/bin/env bash
# systemd-analyze checks the unit, and zsh the completion script. No manager is started.
set -euo pipefail
if command -v systemd-analyze >/dev/null && command -v zsh >/dev/null; then exit 0; fi
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends systemd zsh
