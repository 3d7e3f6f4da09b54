"""Fictional vaults with coding conversations, model-written and model-labelled.

A world is a folder of three files: `notes.txt`, `repos.json` and `conversations.jsonl`.
`docs/design/recall.md` explains the labels.
"""

import datetime
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "worlds"
HELD_OUT = FOLDER.with_name("held_out")  # nothing is fitted to these, or chosen by them
_SEPARATOR = re.compile(r"^=== (.+) \| (\d{4}-\d\d-\d\d)\n", re.MULTILINE)


@dataclass
class World:
    name: str
    notes: dict[str, tuple[str, str]]  # by path, the day of its last change and its text
    repos: dict[str, list[str]]
    conversations: list[dict]

    @classmethod
    def read(cls, folder):
        parts = _SEPARATOR.split((folder / "notes.txt").read_text())[1:]
        notes = {parts[i]: (parts[i + 1], parts[i + 2]) for i in range(0, len(parts), 3)}
        lines = (folder / "conversations.jsonl").read_text().splitlines()
        repos = json.loads((folder / "repos.json").read_text())
        return cls(folder.name, notes, repos, [json.loads(line) for line in lines])

    def write_vault(self, root):
        for path, (day, text) in self.notes.items():
            file = root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            noon = datetime.datetime.fromisoformat(f"{day}T12:00").timestamp()
            os.utime(file, (noon, noon))

    def write_repos(self, top):
        for repo, files in self.repos.items():
            (top / repo / ".git").mkdir(parents=True, exist_ok=True)
            for file in (top / repo / name for name in files):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch()


def read_worlds(top=FOLDER):
    return [World.read(folder) for folder in sorted(top.iterdir())]
