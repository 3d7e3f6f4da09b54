"""What the wording of a text says of it, whatever its subject."""

import math
import re
from functools import lru_cache

_PATTERNS = {
    "forbids": r"never|don['’]t|do not|can['’]t|cannot|may not|nunca|jamais|nie|niemals",
    "demands": r"must|has to|have to|needs?|required?|use|goes|stays?|keep|only|always|every|any"
    r"|muss|müssen|nur|immer|deve\w*|tem que|precisa|só|sempre|debe\w*|siempre|toujours|doit",
    "announces": r"now|from|as of|instead|any more|no longer|agreed|moved|new|agora|partir|passa\w*"
    r"|jetzt|ab|ahora|désormais",
    "narrates": r"I|me|my|he|she|his|her|eu|ich|yo|je",
    "doubts": r"maybe|perhaps|idea|propos(?:ed?|al)|suggest\w*|not sure|might|talvez|vielleicht",
}
_WORDING = {name: re.compile(rf"\b(?:{words})\b", re.I) for name, words in _PATTERNS.items()}
_CHANGE_WORD = re.compile(
    r"\b(?:now|from (?:now|today|here|\d+)|as of|since|instead|any ?more|no (?:longer|more)|agreed"
    r"|decided|moved|switched|changed|dropped|retired|replac\w+|gone|stays?|agora|partir|passa\w*"
    r"|jetzt|ab|ahora|désormais)\b"
)


@lru_cache(maxsize=2048)
def wording_signals(text: str) -> dict[str, float]:
    signals = {name: float(bool(pattern.search(text))) for name, pattern in _WORDING.items()}
    return signals | {"change_words": math.log1p(len(set(_CHANGE_WORD.findall(text.lower()))))}
