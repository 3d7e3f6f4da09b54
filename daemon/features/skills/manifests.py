"""What a project is built with, read from its manifests."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from daemon.features.skills.known_tools import BY_SPELLING, NAMES, phrase
from daemon.runtime.project import checkout_top
from indexers.base.errors import NotewatchError
from indexers.vault.text import decode, read_bytes

_REQUIREMENT = re.compile(r"^\s*([A-Za-z][\w.-]*)", re.MULTILINE)
_MARKER_FILES = {  # file names and extensions that show that a tool is used
    "Dockerfile": "Docker",
    "compose.yaml": "Docker",
    "docker-compose.yml": "Docker",
    "Cargo.toml": "Rust",
    "go.mod": "Go",
    "tsconfig.json": "TypeScript",
    "mix.exs": "Elixir",
    "Chart.yaml": "Helm",
    "kustomization.yaml": "Kubernetes",
    "ansible.cfg": "Ansible",
    "manage.py": "Django",
    "project.godot": "Godot",
    "CMakeLists.txt": "CMake",
    "Package.swift": "Swift",
    ".xcodeproj": "Xcode",
    ".tf": "Terraform",
    "flake.nix": "Nix",
}


def _dependencies(table: Any) -> Iterable[str]:
    """Yields the names in a JSON or TOML manifest's dependency lists, at any depth."""
    for key, value in table.items() if isinstance(table, dict) else ():
        if not re.search("(?i)dependenc|^require(-dev)?$|^(dev-)?packages$", key):
            yield from _dependencies(value)
        elif key in ("optional-dependencies", "dependency-groups") and isinstance(value, dict):
            for group in value.values():
                yield from _dependencies({"dependencies": group})
        elif isinstance(value, dict):
            yield from (name if name[:1] == "@" else name.partition("/")[0] for name in value)
        elif isinstance(value, list):
            yield from _REQUIREMENT.findall("\n".join(v for v in value if isinstance(v, str)))


_READERS: dict[str, Callable[[str], Iterable[str]]] = {
    "package.json|composer.json": lambda text: _dependencies(json.loads(text)),
    "pyproject.toml|Cargo.toml|Pipfile": lambda text: _dependencies(tomllib.loads(text)),
    r"requirements[\w-]*\.txt": _REQUIREMENT.findall,
    "Gemfile": re.compile(r"^[ \t]*gem\s+['\"]([\w-]+)", re.MULTILINE).findall,
    "go.mod": re.compile(r"/([\w-]+)(?:/v\d+)? v[\w.+-]+$", re.MULTILINE).findall,
    "mix.exs": re.compile(r"\{:(\w+),").findall,
    "pubspec.yaml": re.compile(r"^  (\w+):", re.MULTILINE).findall,
    "pom.xml": re.compile(r"<(?:groupId|artifactId)>([\w.-]+)<").findall,
    r"build\.gradle(\.kts)?": re.compile(
        r"\b(org\.springframework\.boot|android|kotlin)\b"
    ).findall,
}


def project_tools(cwd: str) -> list[str]:
    """Returns a project's known tools, frameworks first, and then its other dependencies."""
    if not cwd or "\0" in cwd:
        return []
    here = Path(os.path.realpath(cwd))
    top = checkout_top(here)
    folders = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    # A stray manifest in the home folder says nothing about the projects below it.
    found = {n for f in folders if not Path.home().is_relative_to(f) for n in _tools_in(f)}
    usual = {BY_SPELLING.get(phrase(name), name) for name in found}
    return [name for name in NAMES if name in usual] + sorted(usual.difference(NAMES))


def _tools_in(folder: Path) -> list[str]:
    found: list[str] = []
    with suppress(OSError):
        for file in os.listdir(folder):
            if sign := _MARKER_FILES.get(file) or _MARKER_FILES.get(os.path.splitext(file)[1]):
                found.append(sign)
            for read in (read for name, read in _READERS.items() if re.fullmatch(name, file)):
                with suppress(OSError, ValueError, RecursionError, NotewatchError):
                    found += read(decode(read_bytes(folder / file)))
    return found
