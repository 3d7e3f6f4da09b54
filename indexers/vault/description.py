"""One line that says what a note is about, for notes that have no `description`."""

import re

from indexers.vault.body import Block

MAX_DESCRIPTION_CHARS = 300

_LABEL = re.compile(r"[^\s:]+(?: [^\s:]+){0,2}::? ")  # `Status: done` is data, not a sentence
_TASK_BOX = re.compile(r"\A\[.\] ")
_SENTENCE = re.compile(r".{20,}?(?:[.!?](?=\s+[^a-z]|$)|[。！？])")
_NOT_PROSE = re.compile(r"https?://\S+|#\S+|\{\{.*?\}\}")
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W\d_]+")


def first_sentence(blocks: list[Block]) -> str:
    """The first sentence of prose; failing that, the first words of any kind."""
    fallback = ""
    for block in blocks[:30]:
        if block.kind in ("heading", "code") or block.text.startswith("|"):
            continue
        shown = _TASK_BOX.sub("", block.text[: 2 * MAX_DESCRIPTION_CHARS])
        text = " ".join(shown.split())
        words = len(_WORD.findall(_NOT_PROSE.sub("", text)))
        sentence = _SENTENCE.match(text)
        is_data = _LABEL.match(text) and not (sentence and "\n" not in block.text)
        is_links = words <= 6 * len(block.targets) and not sentence
        if words >= 3 and not is_data and not is_links and block.kind == "paragraph":
            return sentence[0] if sentence else text
        if words and not fallback:
            fallback = sentence[0] if sentence else shown.partition("\n")[0]
    return fallback
