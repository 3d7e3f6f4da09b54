"""Makes a vault ten times the size of a given one, with no text twice.

    python -m tests.benchmarks.tenfold VAULT NEW_FOLDER

The first part is the vault itself, so that its queries still apply. In each other part the
notes have new names, their links follow them, and some words are exchanged for others.
"""

import random
import re
import sys
from pathlib import Path

_LINK_OR_WORD = re.compile(r"\[\[([^\]|#\n]+)|(?<= )[a-z]{5,}(?=[ .,])")


def make_tenfold(vault, target):
    notes = {file.relative_to(vault): file.read_text() for file in sorted(vault.rglob("*.md"))}
    words = sorted({word for text in notes.values() for word in re.findall(r" ([a-z]{5,}) ", text)})
    chance = random.Random(10)
    for part in range(10):

        def vary(match, part=part):
            if match[1]:
                return f"[[{match[1].rpartition('/')[2]} {part}"
            return chance.choice(words) if chance.random() < 0.3 else match[0]

        for path, text in notes.items():
            file = (
                target / f"Part {part}" / path.with_stem(f"{path.stem} {part}")
                if part
                else target / path
            )
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(_LINK_OR_WORD.sub(vary, text) if part else text)


if __name__ == "__main__":
    make_tenfold(Path(sys.argv[1]), Path(sys.argv[2]))
