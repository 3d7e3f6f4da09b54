"""Outside programs that some tests need."""

import os

import pytest


def require(found, what):
    """Skip without it on a developer's machine. CI installs everything, so there it fails."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}; see .ci/")
    return found
