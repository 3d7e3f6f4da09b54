#!/usr/bin/env bash
# The upgrade tests install the first release from git, which a shallow clone does not have.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -e .git ] && [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  GIT_TERMINAL_PROMPT=0 git fetch --quiet --unshallow || true
fi
# Nothing can give a plain copy its history, so that is no reason to fail.
if ! .venv/bin/python -c 'from tests.support.installation import has_first_release as has; exit(not has())'; then
  echo "warning: without the project's history, upgrading a running first release is not tested" >&2
fi
