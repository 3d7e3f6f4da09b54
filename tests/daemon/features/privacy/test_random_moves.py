"""Whatever is renamed, moved or mistyped, with a daemon or without, no marker gets out."""

import json
import os
import random
import shutil
from contextlib import ExitStack

import pytest

from tests.support.openai_mock import OpenAiMock
from tests.support.pictures import canvas
from tests.support.vault import Vault

MARKER = "quillfeather"
PRIVATE = "---\nprivate: true\n---\n"
TYPOS = ["x", "x\n", "# Title\n", "<%* a() %>\n", "<<<<<<< HEAD\n", "-", "\n\n"]
HELD = ("Life/Diary", "Life/Money", "Work/Reviews")
OPEN_NOTES = 2


class World:
    def __init__(self, vault, chance):
        self.vault, self.chance, self.running = vault, chance, ExitStack()
        self.names = (f"n{number}" for number in range(10**6))
        for key in ("claude.exclude", "llm.exclude"):
            vault.set(key, HELD[0])
        vault.write(".notewatchignore", f"/{HELD[1]}/")
        vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": [f"{HELD[2]}/"]}))
        for folder in HELD:
            for name in ("edited", "a", "Old/b"):
                vault.write(f"{folder}/{name}.md", f"The harbour {MARKER} of {folder} {name}.")
        vault.write("Work/private.md", f"{PRIVATE}The harbour {MARKER}. ![[board.canvas]]")
        vault.write("Files/board.canvas", canvas(f"The harbour {MARKER} on a card."))
        for number in range(OPEN_NOTES):
            vault.write(f"Work/open{number}.md", f"The harbour, as anyone may read {number}.")

    def files(self, pattern):
        found = (
            p
            for p in self.vault.root.rglob(pattern)
            if "/." not in str(p)[len(str(self.vault.root)) :]
        )
        return sorted(found)

    def new_place(self, folder):
        """Beside it, at the top or in a new folder."""
        parents = [folder.parent, self.vault.root, self.vault.root / next(self.names)]
        (parent := self.chance.choice(parents)).mkdir(exist_ok=True)
        return parent / next(self.names)

    def move_folder(self):
        folder = self.chance.choice(self.files("*/"))
        if self.chance.random() < 0.3:  # as git and sync programs do
            shutil.copytree(folder, self.new_place(folder))
            shutil.rmtree(folder)
        else:
            folder.rename(self.new_place(folder))

    def rename_file(self):
        file = self.chance.choice(
            self.files("a*.md") + self.files("private*") + self.files("*.canvas")
        )
        file.rename(file.with_stem(file.stem + "x"))

    def mistype(self):
        for file in self.files("private*"):
            file.write_text(self.chance.choice(TYPOS) + file.read_text())

    def save_by_rename(self):
        file = self.chance.choice(self.files("edited.md"))
        file.with_name(".saving").write_text(f"The harbour {MARKER} {next(self.names)}.")
        file.with_name(".saving").replace(file)

    def drop_embed(self):
        for file in self.files("private*"):
            file.write_text(file.read_text().replace("![[board.canvas]]", ""))

    def stop(self):
        self.running.close()

    def move_vault(self):
        self.stop()
        self.vault = Vault(self.vault.root.rename(self.vault.root.with_name(next(self.names))))
        self.vault.paths.register()

    def check(self, endpoint):
        vault = self.vault
        if not vault.app:
            self.running.enter_context(vault.opened())
        vault.sync()
        found = vault.call("search", query="harbour", mode="keyword", k=50, for_claude=True)
        event = {"session_id": next(self.names), "cwd": "/", "prompt": "Tell me of the harbour"}
        given = [
            found,
            *(vault.call(method, for_claude=True) for method in ("list", "status")),
            *(
                vault.call("hook", hook_event_name=name, **event)
                for name in ("SessionStart", "UserPromptSubmit")
            ),
            vault.read("MEMORY.md"),
        ]
        assert MARKER not in str(given) and not endpoint.saw(MARKER)
        assert len(found["results"]) == OPEN_NOTES  # holding everything back would be too easy


@pytest.mark.parametrize("seed", range(int(os.environ.get("NOTEWATCH_TEST_SEEDS", "3"))))
def test_no_marker_gets_out(vault, seed):
    world = World(vault, chance := random.Random(seed))
    acts = [world.move_folder] * 5 + [
        world.rename_file,
        world.mistype,
        world.save_by_rename,
    ] * 2
    acts += [world.drop_embed, world.stop, world.stop, world.move_vault]
    with OpenAiMock() as endpoint, world.running:
        for key, value in (("base_url", endpoint.url), ("model", "small"), ("provider", "openai")):
            vault.set(f"embedding.{key}", value)
        world.check(endpoint)
        for _ in range(10):
            for act in chance.choices(acts, k=chance.randint(1, 4)):
                act()
            world.check(endpoint)
        assert endpoint.saw("anyone may read")
