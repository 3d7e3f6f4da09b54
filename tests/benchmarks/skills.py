"""Choosing among 50 skills, and what they add to the prompt hook."""

import shutil
from itertools import count

from tests.benchmarks.bench import median
from tests.support.skills import accuracy, ask, names, rows, skill, write_library


def run(bench):
    prompts, sessions = rows("held-out"), map(str, count())
    texts = [row["prompt"] for row in prompts]

    def time_hook(vault, label, suffix):
        # A prompt's vector is remembered, so each round's prompts differ.
        def hook(text):
            vault.hook("UserPromptSubmit", next(sessions), prompt=text + suffix)

        bench.time_row(f"The prompt hook, whole process, {label}", median(hook, texts[::2]), 2.5)
        inside = median(lambda text: ask(vault, text + suffix, next(sessions)), texts[1::2])
        bench.time_row(f"The prompt hook over the socket, {label}", inside)

    with bench.running() as vault:
        assert not (vault.root / "Skills").exists(), "this needs a vault with no Skills folder"
        try:
            time_hook(vault, "no skills", ".")
            write_library(vault)
            _settle(vault)
            _report(bench, "", *accuracy(vault, prompts, "model"), "90%", "5%")
            given = [bool(names(ask(vault, text, next(sessions)))) for text in bench.texts]
            bench.row("Search queries that are given some skill", f"{sum(given) / len(given):.1%}")
            time_hook(vault, "50 skills", "!")
            for number, row in enumerate(rows("skills") * 9):
                name = f"{row['name']}-{number}"
                vault.write(f"Skills/{name}.md", skill(**row | {"name": name}))
            _settle(vault)
            time_hook(vault, "500 skills", "?")
        finally:
            shutil.rmtree(vault.root / "Skills", ignore_errors=True)
            vault.sync()

    plain = type(vault)(bench.scratch / "skills-alone")
    plain.set("embedding.provider", "none")
    write_library(plain)
    with plain.opened():
        plain.sync()
        _report(bench, ", with no model", *accuracy(plain, prompts))


def _settle(vault):
    vault.sync()
    vault.call("skills match")  # returns once the skills have their vectors


def _report(bench, label, right, wrong, right_target="", wrong_target=""):
    bench.row(f"The right skill of 50 is given{label}", f"{right:.1%}", right_target)
    bench.row(f"A wrong skill is given{label}", f"{wrong:.1%}", wrong_target)
