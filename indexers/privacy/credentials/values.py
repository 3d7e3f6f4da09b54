"""Judging whether a piece of text could be a credential, or only stands for one."""

import re

from indexers.vault.language import stop_languages

Span = tuple[int, int]

_PLACEHOLDER = re.compile(
    r"""\[masked\].* | \[\[.* | .*(?:\]\(|\]\]).* | --.*
    | [<\[{(][^\d]*[>\]})] | <[\w-]+> | [$\#]?\{.*
    | \$\(.* | <%.* | %\(?[a-z_]+(?:%|\)s)? | \$(?:\d|env:\w+|[a-z_]+|(?-i:[A-Z_][A-Z\d_]*))
    | [\W_]* | .*(?:x{4}|\*{3}|•{3}|…|\.{3})\W* | (?:your|insert|enter|replace)[-_ a-z]+
    | (?:[~.]{0,2}/|[a-z]:\\)[\w.-]{1,20}(?:[/\\].*)? | [a-z+]+://.* | www\..*
    | [\w./-]+\.(?:md|txt|json|ya?ml|toml|env|pem|key|kdbx|png|jpe?g|gif|pdf|[jt]s|py|rb|sh|html)
    | (?:process|os|env|self|this|config|settings|secrets|var|vars|req|params|args)\.[a-z_].*
    | [a-z_][a-z_.:]*(?:\(|\[["':]).* | (?-i:[A-Z]+(?:_[A-Z]+)+) | :[a-z_]+ | \w+(?:::\w+)+
    | [a-z_.-]*(?:password|token|api[_-]?key|[_.]secret)[a-z_.]*
    | \d?(?:password|keepass\w*|lastpass|bitwarden|dashlane|keychain)""",
    re.VERBOSE | re.IGNORECASE,
)
# These have digits and letters, and often stand near the word "password".
_TECHNICAL_TERM = re.compile(
    r"""(?:sha|aes|rsa|utf|base|oauth|argon|pbkdf|md|wpa|ed|x|v|ipv|fido|win|tls|rfc|iso|u?int|hs|rs
        |cve|gpt|auth|log|python|postgres|ubuntu)[-_]?\d[\d.-]*[a-z]{0,3}\d*
    | x?(?:chacha|salsa)20(?:-poly1305)?
    | \d+(?:[.,:/-]\d+)+(?:t[\d:.+z-]+)? | \d+\+?-?(?:[a-z]{1,2}|bits?|bytes?|chars?|digits?|days?)
    | (?:ctrl|cmd|alt|shift|mod)\+.* | [\w.+-]+@[\w-]+\.[a-z.]{2,}
    | [@\#][a-z\d_/-]+ | \w+\#[a-z|-]+ | .*&(?:nbsp|amp|quot)\b.*""",
    re.VERBOSE | re.IGNORECASE,
)
# What people write in a credential's place, or say about one.
_REMARKS = frozenset(
    """none null nil true false yes empty blank unset unknown required optional default string text
    number integer boolean bool varchar hidden redacted secret todo tbd n/a same ask see reset wrong
    correct incorrect invalid valid weak strong long short safe secure insecure good fine lost set
    sent kept written shown below above here there missing case-sensitive mandatory necessary
    sensitive different unique random changed expired stored saved removed rotated needed hashed
    encrypted protected provided generated used accepted rejected entered updated disabled enabled
    done okay failed passed manager managers policy important available undefined value name
    strings minimum maximum characters letters digits
    falsch richtig abgelaufen incorreta errada obrigatória incorrecta obligatoria obligatoire
    errata sbagliata onjuist неверный""".split()  # noqa: SIM905
)
_WORDS = re.compile(r"[^\W\d_]+(?:['’ /_.-][^\W\d_]+)*")
_METHOD = re.compile(r"[a-z]{2,20}(?:[A-Z][a-z]{1,20}){0,5}\.[a-z]{2,20}(?:[A-Z][a-z]{1,20}){1,8}")
_SYMBOL = re.compile(r"[!@#$%^&*+=?~]")
_RUNS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def is_placeholder(value: str) -> bool:
    """Whether it is a variable, a path, a link, code, or a gap for the reader to fill in."""
    return bool(_PLACEHOLDER.fullmatch(value[:300]))


def is_stop_word(word: str) -> bool:
    return word.isalpha() and bool(stop_languages(word.lower()))


def is_remark(word: str) -> bool:
    return word.lower() in _REMARKS or is_stop_word(word)


def could_be_password(value: str) -> bool:
    """The loose test, for a place where only a credential is expected."""
    return len(value) >= 4 and not is_placeholder(value) and not is_remark(value)


def is_password_like(value: str) -> bool:
    """Whether it is no word of any language: `hunter22` or `tide-lamp-otter`, but not `SHA-256`."""
    word = value.rstrip("!?")
    if len(value) < 6 or is_placeholder(value) or _TECHNICAL_TERM.fullmatch(word):
        return False
    if _WORDS.fullmatch(word):
        parts = word.split("-")
        return is_random(word) or (len(parts) > 2 and not any(map(is_remark, parts)))
    return any(map(str.isdigit, word)) or bool(_SYMBOL.search(word))


def is_complex(value: str) -> bool:
    """Whether it meets the usual password rules. Such a value need only be near a label."""
    has_cases = value != value.lower() and value != value.upper()
    has_digit, has_symbol = any(map(str.isdigit, value)), bool(_SYMBOL.search(value))
    is_mixed = has_cases + has_digit + has_symbol >= 2 and any(map(str.isalpha, value))
    return len(value) >= 8 and is_mixed and not re.search("[=/]", value) and is_password_like(value)


def is_random(value: str) -> bool:
    """Whether letters, digits and case alternate far more often than in `getUserById2`."""
    if len(value) < 16 or _METHOD.fullmatch(value):
        return False
    runs = _RUNS.findall(value[:300])
    if all(run.isdigit() for run in runs) or _TECHNICAL_TERM.fullmatch(value[:300]):
        return False
    size = sum(map(len, runs))
    in_words = sum(len(run) for run in runs if _is_wordlike(run))
    parts = len(re.findall(r"[^\W_]+", value[:300]))
    return in_words < 0.55 * size and len(runs) - parts >= max(3, size / 10)


def _is_wordlike(run: str) -> bool:
    letters = set(run.lower())
    return len(run) > 3 and not letters.isdisjoint("aeiouy") and not letters <= set("abcdef")
