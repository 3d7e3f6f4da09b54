"""Reading a value at a position in a text: a word, a quotation, digits, codes or a phrase."""

import re
from collections.abc import Iterator

from indexers.privacy.credentials.labels import MASK, LabelKind
from indexers.privacy.credentials.values import (
    Span,
    could_be_password,
    is_password_like,
    is_placeholder,
    is_random,
)
from indexers.vault.words import CJK

# Every repeat in these patterns is bounded, so that the work for one label is too.
WIDE_CHARACTERS = f"{CJK}\u3000-\u303f\uff00-\uffef"
SPACE = r"[ \t\u00a0\u202f\u3000]"
VALUE = re.compile(
    rf"""(?:[*_]{{1,3}}(?=\s))?{SPACE}{{0,40}}(?:<(?:b|i|em|strong|code)>)?
    (?: (?P<mark>\\?"|'|`|\*\*|__|==|\|\||~~|%%|\*|_)(?P<quoted>[^\n]{{1,300}}?)(?P=mark)
        (?![a-zA-Z\d])
      | [“‘«「„]\ ?(?P<curly>[^\n”’»」“]{{1,300}}?)\ ?[”’»」“]
      | (?P<bare>\[masked\]|<[a-zA-Z\ ]{{1,40}}>
          | (?:(?!</|\*\*(?!\S)|\\n)[^\s`"{WIDE_CHARACTERS}]|(?<=\w)"(?=\w)){{1,300}}) )""",
    re.VERBOSE,
)
_NO_SPACE = re.compile(rf"[^\s`\"{WIDE_CHARACTERS}]*")
DIGITS = re.compile(
    r"""(?!\d{4}-\d\d-|\d\d-\d\d-\d{4})[#*]?(?:\d{3,12}|\d\d?[ -]\d\d?(?=[ -]\d))
    (?:[ -]\d{2,6}){0,3}[#*]?(?![\w%]|[.,:/-]\d)""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"[ \t,;|`*]{0,40}(?:\d{1,2}[.)] )?`?(\[masked\]|\d{4}(?: \d{4})+|[\w-]{6,80})`?"
)
PHRASE = re.compile(r"(?:\d{1,2}[.)] )?[^\W_]{1,20}(?:,? {1,4}(?:\d{1,2}[.)] )?[^\W_]{1,20}){0,30}")
POINTS_ELSEWHERE = re.compile(
    r"(?:in|on|at|see|ask|same|stored|kept|saved|written|use|choose|a|an|not|to|if|you)\b", re.I
)
_PAIR = re.compile(r"`?[\w.@+-]{1,80}`?(?: ?/ ?|:|, | \| )(?!/)")
_TOKEN_TEXT = re.compile(r"[\w+/.~-]+=*", re.ASCII)
WORD_VALUED_KINDS = (LabelKind.PASSWORD, LabelKind.AMBIGUOUS, LabelKind.PHRASE)


def is_value_of(kind: LabelKind, value: str, is_certain: bool = False) -> bool:
    """Whether `value` could be a credential of this kind.

    `is_certain` means that nothing but the credential could stand in this place.
    """
    if kind is LabelKind.PIN:
        return bool(DIGITS.fullmatch(value))
    if kind in WORD_VALUED_KINDS:
        return could_be_password(value) if is_certain else is_password_like(value)
    if kind in (LabelKind.TOKEN, LabelKind.CODES):
        return len(value) >= 8 and not value.isdigit() and is_password_like(value)
    return bool(_TOKEN_TEXT.fullmatch(value)) and is_random(value) and not is_placeholder(value)


def value_at(text: str, start: int, end: int) -> Span | None:
    """The one value between two positions, without its quotes or emphasis."""
    value = VALUE.match(text, start, end)
    return value_span(value) if value else None


def value_span(value: re.Match[str]) -> Span:
    start, end = value.span(value.lastgroup or 0)
    if not (word := value["bare"]):
        inner = VALUE.fullmatch(value.string, start, end)  # **`X`**
        return value_span(inner) if inner and not inner["bare"] else (start, end)
    if word == MASK:
        return start, end
    # In a connection string or an address, the next field begins at `;` or `&`.
    word = re.split(r"[;&](?=[\w ]{1,30}=)|\|$", word)[0]
    trimmed = word.rstrip(".,;:'")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in trimmed:
            trimmed = trimmed.rstrip(closing + ".,;'")
    return whole_token(value.string, start, start + len(trimmed or value["bare"]))


def whole_token(text: str, start: int, end: int) -> Span:
    """Extends a span to the token's end, since the patterns stop reading at 300 characters."""
    rest = _NO_SPACE.match(text, end) if end - start >= 290 and is_random(text[start:end]) else None
    return start, rest.end() if rest else end


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position, position + 400)
    return end if end >= 0 else min(len(text), position + 400)


def digits_at(text: str, start: int) -> Iterator[Span]:
    if found := DIGITS.match(text, start):
        yield found.span()


def second_of_pair(text: str, start: int) -> Iterator[Span]:
    """Finds the password in `admin / hunter22`."""
    if (user := _PAIR.match(text, max(0, start))) and (value := VALUE.match(text, user.end())):
        start, end = value_span(value)
        if is_password_like(text[start:end]):
            yield start, end


def codes_at(text: str, position: int) -> Iterator[Span]:
    while code := _CODE.match(text, position):
        word = code[1]
        is_code = any(map(str.isdigit, word)) or re.fullmatch(r"(\w{4,5}-)+\w{4,5}", word)
        if word != MASK and (not is_code or re.fullmatch(r"\d{4}-\d\d-\d\d", word)):
            return
        yield code.span(1)
        position = code.end()
