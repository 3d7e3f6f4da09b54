"""One line that says what a note concludes, for notes that have no `description`."""

import re
from collections.abc import Iterator
from itertools import islice, product, takewhile

from msgspec.structs import replace

from indexers.base.patterns import lazy_pattern
from indexers.vault.body import Block
from indexers.vault.kinds import DECISION_HEADINGS
from indexers.vault.names import name_key, name_keys
from indexers.vault.note import Kind
from indexers.vault.words import WORD_OR_LETTER

MAX_DESCRIPTION_CHARS = 300

# The sections that hold a note's conclusion, the most informative first.
_CONCLUSIONS = (
    name_keys("tldr"),
    DECISION_HEADINGS | name_keys("decided chosen-option"),
    name_keys("conclusion conclusions conclusão conclusión fazit verdict takeaway takeaways 结论"),
    name_keys("root-cause cause causa causa-raiz ursache"),
    name_keys("summary resumo resumen zusammenfassung résumé 摘要"),
    name_keys("solution resolution fix solução"),
)
_PROPOSALS = name_keys("proposal proposta")
_ALL_CONCLUSIONS = frozenset().union(_PROPOSALS, *_CONCLUSIONS)
_BOILERPLATE_HEADINGS = name_keys(
    "contents table-of-contents toc índice sumário inhalt 目录 status date"
)
# A description shorter than this is extended by the next sentence.
_CONCLUSION_CHARS, _OPENING_CHARS = 130, 45
_REMARK_CHARS = 30  # a whole paragraph as short as "Lost an afternoon." takes the next one too
_DECIDED = lazy_pattern(
    r"(?:^|(?<=[.!?] ))(?:(?:so,? )?(?:we|i)(?:'ll|'ve)? (?:will|(?:have )?(?:decided|chose|chosen)"
    r"|agreed|went with)|decided|agreed|going with|from now|decidimos|escolhemos)\b",
    re.IGNORECASE,
)
# A record without such words often tells a story, and then gives the rule.
_RULE = lazy_pattern(r"(?:^|(?<=[.!?] ))(?:Every|All|Always|Never|Use|Do not|Don't|Sempre|Nunca) ")

_LABEL = lazy_pattern(r"([^\s:]+(?: [^\s:]+){0,2})(::?) ")  # `Status: done` is data, not a sentence
_METADATA = name_keys("status date author authors deciders tags created updated source owner repo")
_TEMPLATER = lazy_pattern(r"<%.*?%>", re.DOTALL)
_CODE_LINE = lazy_pattern(
    r"\$?= ?[\w(\[]|\[\[?_?toc_?\]|[^\s:][^:]{0,40}::(?: |$)"
    r"|(?-i:INPUT|BUTTON|VIEW)\[",
    re.IGNORECASE,
)
_TASK_BOX = lazy_pattern(r"\A\[.\] ")
_SENTENCE = lazy_pattern(
    r".{20}(?:[^\n.!?。！？]*+.)+?(?:(?<=[。！？])"
    r"|(?<=[.!?])(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\b[DMS]r.)(?<!\b[DS]ra.)(?=\s+[^a-z]|$))"
)
_NOT_PROSE = lazy_pattern(r"https?://\S+|#\S+|\{\{.*?\}\}")


def describe(blocks: list[Block], kind: Kind) -> str:
    """Returns the note's decision or conclusion if it marks one, else its first sentence."""
    is_decision = kind is Kind.DECISION
    block_numbers: dict[str, int] = {}
    for number, block in enumerate(blocks[:200]):
        if block.kind == "heading":
            block_numbers.setdefault(name_key(block.text[:40]), number)
        elif (
            block.kind != "code" and ":" in block.text[:30] and (label := _LABEL.match(block.text))
        ):
            block_numbers.setdefault(name_key(label[1]), number)
    if not _ALL_CONCLUSIONS.isdisjoint(block_numbers):
        for names in (*_CONCLUSIONS, _PROPOSALS) if is_decision else _CONCLUSIONS:
            starts = sorted(block_numbers[name] for name in names & block_numbers.keys())
            if text := next(filter(None, (_conclusion(blocks[n : n + 12]) for n in starts)), ""):
                return text
    if is_decision or kind is Kind.MEETING:
        texts = [" ".join(block.text.split()) for block in _content(blocks[:200])]
        for pattern, text in product((_DECIDED, _RULE) if is_decision else (_DECIDED,), texts):
            if found := pattern.search(text):
                return _sentences(text[found.start() :], _CONCLUSION_CHARS)
    return first_sentence(blocks)


def _conclusion(blocks: list[Block]) -> str:
    """The start of a section, or the paragraph that begins with `Decision:`."""
    first, *rest = blocks
    if first.kind != "heading":
        text = " ".join(first.text[: 2 * MAX_DESCRIPTION_CHARS].split())
        return _sentences(text, _CONCLUSION_CHARS)
    text = ""
    for block in _content(list(takewhile(lambda b: not 0 < b.level <= first.level, rest))):
        if not text and block.targets and block.text.count(" ") < 3:  # a picture's label
            continue
        is_paragraph = " " in text and block.kind != "item" and not text.endswith(":")
        if is_paragraph or (text and _TASK_BOX.match(block.text)):
            break
        text += (" " if text.endswith((":", ".", ";", ",")) or not text else "; ") + block.text
    return _sentences(" ".join(text.split()), _CONCLUSION_CHARS)


def _sentences(text: str, enough: int) -> str:
    end = 0
    while end <= enough and (sentence := _SENTENCE.match(text, end)):
        end = sentence.end()
    return text[:end] if end > enough else text


def first_sentence(blocks: list[Block]) -> str:
    """Returns the first sentence of prose or, failing that, the first words of any kind."""
    fallback = ""
    content = islice(_content(blocks[:200]), 30)
    for block in content:
        shown = _TASK_BOX.sub("", block.text)
        text = " ".join(shown.split())
        words = sum(not w.isdigit() for w in WORD_OR_LETTER.findall(_NOT_PROSE.sub("", text)))
        sentence = _SENTENCE.match(text)
        is_path = text.isascii() and " " not in text
        is_data = is_path or (_LABEL.match(text) and not sentence)
        is_links = words <= 6 * len(block.targets) and not sentence
        is_prose = block.kind == "paragraph" or (words >= 5 and shown == block.text)
        if words >= 3 and is_prose and not is_data and not is_links:
            opening = _opening(text, next((b for b in blocks if b.line > block.line), None))
            is_remark = len(opening) < _REMARK_CHARS and opening.isascii() and opening[-1] in ".!"
            more = next((b.text for b in content if b.text[0].isupper()), "") if is_remark else ""
            return f"{opening} {_opening(' '.join(more.split()), None)}".strip()
        if words and not fallback and not block.text.startswith(("[x]", "[X]")):
            fallback = sentence[0] if sentence else shown.partition("\n")[0]
    return fallback


def _opening(text: str, following: Block | None) -> str:
    """A sentence that ends in a colon is completed by the line that follows it."""
    end = 0
    while end < _OPENING_CHARS and (sentence := _SENTENCE.match(text, end)):
        end = sentence.end()
    if not end and text.endswith(":") and following and following.kind != "heading":
        line = following.text[:MAX_DESCRIPTION_CHARS].partition("\n")[0]
        return text if _is_data(line) or "<%" in line else f"{text} {line}"
    return text[:end] or text


def _content(blocks: list[Block]) -> Iterator[Block]:
    """Yields the prose: no headings, code, tables, fields, scripts or tables of contents."""
    in_script = is_skipping = follows_label = False
    for block in blocks:
        text = block.text[: 4 * MAX_DESCRIPTION_CHARS]
        if in_script or "<%" in text:  # a Templater script can span paragraphs
            text, start, _ = _TEMPLATER.sub("", f"<%{text}" if in_script else text).partition("<%")
            in_script = bool(start) and "%>" not in block.text[4 * MAX_DESCRIPTION_CHARS :]
        if len(text) < 30 and name_key(text) in _BOILERPLATE_HEADINGS:
            is_skipping = follows_label = True  # the short paragraph or the list that follows
            continue
        is_value = follows_label and block.kind != "heading" and len(text) < 80
        is_skipping, follows_label = is_skipping and (is_value or block.kind == "item"), False
        if is_skipping:
            continue
        is_contents = block.targets and all(target.startswith("#") for target in block.targets)
        if block.kind == "paragraph" or (block.kind == "item" and not is_contents):
            lines = [line for line in text.split("\n") if not _is_data(line.strip())]
            if shown := "\n".join(lines).strip():
                yield replace(block, text=shown)


def _is_data(line: str) -> bool:
    label = _LABEL.match(line)
    is_metadata = label and name_key(label[1]) in _METADATA
    return bool(is_metadata or line.startswith("|") or _CODE_LINE.match(line))
