"""Fits recall's weights, and scores each world and vault with weights fitted without it."""

import argparse
import json
import os
import shutil
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from daemon.features.recall import relevance
from daemon.features.recall.cues import prompt_cue
from daemon.features.recall.turns import Turns
from indexers.models.defaults import ENGLISH, MULTILINGUAL
from indexers.models.local import LocalEmbedder
from tests.support.vault import Vault
from tests.tuning import examples
from tests.tuning.recall_models import add_prompt_needs, fit_all
from tests.tuning.replay import Score, replay
from tests.tuning.sets import named_queries
from tests.tuning.world import HELD_OUT, read_worlds

FAMILIES = {"english": ENGLISH, "multilingual": MULTILINGUAL, "keyword": ""}
# Vaults without projects: their queries, and prompts that they do not answer.
REFERENCES = {
    "english": {
        "help-en": (["help-en"], ["offtopic"]),
        "hub": (["hub"], ["offtopic"]),
        "memories": (["memories"], []),
    },
    "multilingual": {
        "help-pt": (["help-pt"], ["offtopic-pt", "offtopic"]),
        "help-en": (["help-en", "cross-pt-en"], ["offtopic-pt", "offtopic"]),
        "memories": (["memories"], []),
    },
    "keyword": {"help-en": (["help-en"], ["offtopic"]), "memories": (["memories"], [])},
}


class Bench:
    """Each world's vault alone and among half of `til`, and the vaults without projects."""

    def __init__(self, family, vaults, scratch, stack):
        self.family, self.scratch, self._stack = family, scratch, stack
        # The English model is never chosen for the bilingual world.
        self.worlds = [w for w in read_worlds() if family != "english" or w.name != "cooperative"]
        self.alone, self.crowded, self.references = {}, {}, {}
        self.held_out = read_worlds(HELD_OUT)
        for world in (*self.worlds, *self.held_out):
            world.write_repos(scratch / "code" / world.name)
            alone, crowded = (scratch / f"{family}-{v}" / world.name for v in ("alone", "til"))
            for file in sorted((vaults / "til").rglob("*.md"))[::2]:
                (crowded / "Library" / file.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, crowded / "Library" / file.parent.name)
            for apps, root in ((self.alone, alone), (self.crowded, crowded)):
                world.write_vault(root)
                apps[world.name] = self._open(root)
        for name in REFERENCES[family]:
            root = scratch / f"{family}-real" / name
            source = Path(__file__).with_name(name) if name == "memories" else vaults / name
            if not root.exists():
                pictures = shutil.ignore_patterns("*.png", "*.jp*g", "*.gif", "*.webp")
                shutil.copytree(source, root, ignore=pictures)
            self.references[name] = self._open(root)

    def examples(self):
        """By the world or vault that they come from."""
        found = defaultdict(list)
        for world in self.worlds:
            rows, nowhere = found[world.name], examples.selection_at(self.alone[world.name], "")
            for repo in world.repos:
                talks = [talk for talk in world.conversations if talk["repo"] == repo]
                alone, crowded = (
                    examples.selection_at(apps[world.name], self._repo(world, repo))
                    for apps in (self.alone, self.crowded)
                )
                rows += examples.statement_examples(alone, talks)
                for talk in talks:
                    rows += examples.conversation_examples(alone, talk)
                    rows += examples.conversation_examples(crowded, talk)
                    rows += examples.unscoped_examples(nowhere, talk)
            rows += examples.foreign_examples(nowhere, self._prompts(but=world)[::25])
        for name, (on_topic, off_topic) in REFERENCES[self.family].items():
            selection = examples.selection_at(self.references[name], "")
            prompts = [row["query"] for row in named_queries(off_topic)] + self._prompts()[::12]
            found[name] += examples.query_examples(selection, named_queries(on_topic))
            found[name] += examples.foreign_examples(selection, prompts)
        found["help-en"] += self._documentation_examples()
        add_prompt_needs(found)
        return found

    def _documentation_examples(self):
        """With `help-en` as a repository's documentation. No world has so many long notes."""
        app = self.references["help-en"]
        repository = self.scratch / f"{self.family}-real"
        (repository / ".git").mkdir(exist_ok=True)
        selection = examples.selection_at(app, repository)
        yield from examples.query_examples(selection, named_queries(["help-en"]))
        for talk in [talk for world in self.worlds for talk in world.conversations][::3]:
            yield from examples.foreign_conversation_examples(selection, talk)

    def score(self, world, apps):
        app, transcript = apps[world.name], self.scratch / "transcript.jsonl"
        talks = world.conversations
        return sum(
            (replay(app, t, self._repo(world, t["repo"]), transcript) for t in talks), Score()
        )

    def speaks(self, name, queries):
        """The share of these queries that get an answer in a vault without projects."""
        rows, spoken = named_queries(queries), 0
        for row in rows:
            selection = examples.selection_at(self.references[name], "")
            selection.given = set()
            selection.answer(prompt_cue(row["query"], Turns()))
            spoken += bool(selection.context.notes)
        return spoken / max(1, len(rows))

    def _prompts(self, but=None):
        talks = (talk for w in self.worlds if w is not but for talk in w.conversations)
        return [event["prompt"] for talk in talks for event in talk["events"] if "prompt" in event]

    def _repo(self, world, name):
        return self.scratch / "code" / world.name / name

    def _open(self, root):
        vault, model = Vault(root), FAMILIES[self.family]
        vault.set(*(("embedding.model", model) if model else ("embedding.provider", "none")))
        app = self._stack.enter_context(vault.opened())
        vault.sync()
        return app


def leave_one_out(bench, by_source, show_faults=False):
    alone = crowded = Score()
    model = FAMILIES[bench.family]
    for world in bench.worlds:
        fit_all(by_source, model, without=world.name)
        score = bench.score(world, bench.alone)
        print(*(score.faults if show_faults else ()), f"{world.name:12}{score}", sep="\n")
        alone, crowded = alone + score, crowded + bench.score(world, bench.crowded)
    print(f"{bench.family}, all worlds: {alone}\n{bench.family}, among til: {crowded}")
    for name, queries in REFERENCES[bench.family].items():
        fit_all(by_source, model, without=name)
        on_topic, off_topic = (bench.speaks(name, names) for names in queries)
        print(f"{name}: speaks on {on_topic:.0%} of its queries, and {off_topic:.0%} off topic")


def score_held_out(bench):
    for where, apps in (("held out", bench.alone), ("held out, among til", bench.crowded)):
        for world in bench.held_out:
            print(f"{where}: {world.name:12}{bench.score(world, apps)}")


def embedding_each_text_once():
    """The vaults share most of their notes, and all of their prompts."""
    embed, known = LocalEmbedder._embed, {}

    def once(model, prefix, text):
        if (key := (model.fingerprint, tuple(prefix), text)) not in known:
            known[key] = embed(model, prefix, text)
        return known[key]

    return patch.object(LocalEmbedder, "_embed", once)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.tuning.recall", description=__doc__)
    parser.add_argument("vaults", type=Path, help="a folder with help-en, help-pt, hub and til")
    parser.add_argument("--only", choices=FAMILIES)
    parser.add_argument("--scratch", type=Path, help="a folder in which to keep the indexes")
    parser.add_argument("--show", action="store_true", help="list each miss and unwelcome note")
    parser.add_argument("--write", action="store_true", help="save weights fitted to everything")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, embedding_each_text_once():
        scratch = (options.scratch or Path(temporary)).resolve()
        os.environ["NOTEWATCH_HOME"] = str(scratch / "home")
        for family in [options.only] if options.only else FAMILIES:
            with ExitStack() as stack:
                bench = Bench(family, options.vaults, scratch, stack)
                by_source = bench.examples()
                leave_one_out(bench, by_source, options.show)
                fit_all(by_source, FAMILIES[family])
                score_held_out(bench)
    if options.write:
        text = json.dumps(relevance.WEIGHTS, indent=2, sort_keys=True)
        relevance.WEIGHTS_FILE.write_text(f"{text}\n")
        relevance.PROMPT_WEIGHTS_FILE.write_text(f"{json.dumps(relevance.PROMPT_WEIGHTS)}\n")


if __name__ == "__main__":
    main()
