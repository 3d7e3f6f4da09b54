#!/usr/bin/env bash
# The `claude` and `codex` programs that tests run against loopback mocks, as .tools/bin/NAME.
set -euo pipefail
cd "$(dirname "$0")/.."

CLAUDE=2.1.358
CODEX=0.177.4
tools="$PWD/.tools"
prefix="$tools/agents-$CLAUDE-$CODEX"

if [ ! -e "$prefix/ready" ]; then
  if ! command -v npm >/dev/null; then
    .ci/apt-install npm
  fi
  mkdir -p "$prefix"
  npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-package-lock \
    --loglevel=error "@anthropic-ai/claude-code@$CLAUDE" "@openai/codex@$CODEX"
  touch "$prefix/ready"
fi

# The native programs, which need neither Node nor the packages' install scripts.
mkdir -p "$tools/bin"
for name in claude codex; do
  program=$(find "$prefix/node_modules" -type f -name "$name" -size +1M | sort | head -n 1)
  ln -sfn "${program:?npm installed no $name for this platform}" "$tools/bin/$name"
done
