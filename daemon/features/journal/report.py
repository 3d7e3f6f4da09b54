"""Splitting Claude's final report into what was done and what is left to do."""

import re

from daemon.features.journal.prose import lines, sentences
from indexers.base.patterns import lazy_pattern

_LEFT_TO_DO = lazy_pattern(
    r"\b(?:still (?:to|open|needs?|needed|fail\w*|missing|broken|has to|have to|left|pending)"
    r"|(?:what|that|which) remains|remains? (?:to|open|broken)|remaining(?: work| steps?| tasks?|:)"
    r"|not yet|yet to|todos?:|to do:|follow-ups?|next steps?|(?:left|remains?) to do|what's left"
    r"|open (?:questions?|items?|points?|issues?)|unfinished|untested|blocked (?:on|by)"
    r"|(?:have|has)(?:n't| not) (?!changed|touched)\w+"
    r"|(?:did|could)(?:n't| not) (?:get to|run|test)|tomorrow|you(?:'ll| will| still) need to"
    r"|falta\w*|pendentes?|ainda (?:não|precisa|falha)|próximos? passos?|amanhã)(?!\w)"
    r"|(?:n't|\bnot) \w+(?: \w+){0,3} yet\b|^(?:next\b|(?:open|left|not done|known issues?):)",
    re.IGNORECASE,
)
_NOTHING_LEFT = lazy_pattern(
    r"\b(?:no|nothing|none|nada)\b[\w ]{0,20}\b(?:remain|left|open|pend|follow)", re.IGNORECASE
)
_COURTESY = lazy_pattern(
    r"(?:perfect|great|excellent|ok|okay|sure|perfeito|ótimo)\W*$|let me know if|here(?:'s| is) "
    r"(?:a|the|what)\b.*:$|.*\banything else\b",
    re.IGNORECASE,
)
_LABEL_CHARS = 40  # a longer sentence that ends in a colon says something itself


def split_report(reply: str) -> tuple[str, list[str]]:
    """What it reports, on one line, and its sentences and items that say what is left."""
    report: list[str] = []
    left: list[str] = []
    found, is_list_of_left = list(lines(reply)), False
    for number, (line, is_item) in enumerate(found, 1):
        if is_list_of_left and (is_item or found[number - 2][0].endswith(":")):
            left.append(line)
            continue
        is_list_of_left, parts = False, sentences(line)
        for sentence in (part for part in parts if not _COURTESY.match(part)):
            is_asked = number == len(found) and line.endswith(("?", "？")) and sentence[-1] in "?？"
            says_left = _LEFT_TO_DO.search(sentence.replace("’", "'"))
            if is_asked or (says_left and not _NOTHING_LEFT.search(sentence)):
                is_list_of_left = sentence.endswith(":")
                if not is_list_of_left:
                    left.append(sentence)
            elif not sentence.endswith(":") or len(sentence) > _LABEL_CHARS:
                report.append(re.sub(r"(?<![.!?。！？…:;,])[:;,]?$", ".", sentence, count=1))
    return " ".join(report), left
