"""A note's status, from its properties or as decision records write it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from indexers.vault.body import Block
from indexers.vault.labelled import FIRST_BLOCKS, LabelledValue
from indexers.vault.names import name_key, name_keys, name_words
from indexers.vault.note import DEPRECATED, REJECTED, SUPERSEDED, Link
from indexers.vault.properties import is_yes, lookup, texts

_LABELS = name_keys("status estado situação statut état stato статус 状态 ステータス")
_RETIRED = {
    word: status
    for status, words in {
        SUPERSEDED: "superseded superceded replaced substituído substituída reemplazado "
        "reemplazada sustituido sustituida ersetzt abgelöst remplacé remplacée заменено 已取代",
        DEPRECATED: "deprecated obsolete obsoleted outdated retired obsoleto obsoleta "
        "descontinuado descontinuada depreciado veraltet obsolète déprécié устарело 已废弃 已弃用",
        REJECTED: "rejected declined withdrawn rejeitado rejeitada rechazado rechazada abgelehnt "
        "verworfen rejeté rejetée отклонено 已拒绝",
    }.items()
    for word in name_keys(words)
}
_CURRENT = name_keys(
    "accepted approved adopted decided proposed pending draft active done partly partially "
    "aceito aceita aceite aprovado aprovada proposto proposta aceptado akzeptiert accepté"
)
_CLAUSE_END = re.compile(
    r"[,;:(]|\.(?!\S)|\s[-–—→>]+\s|\s(?:on|by|in|em|por|supersedes|replaces)\s|\s\d"
)
# The word after a first status, past any date: "Accepted on 2020-01-02, later replaced by X".
_NEXT_WORD = re.compile(
    r"[\W\d_]*[^\W\d_]+((?:[\W\d_]|\b(?:on|in|em|and|but|now|then|later|since)\b)++)([^\W\d_]+)(.*)",
    re.IGNORECASE | re.DOTALL,
)
_NEW_CLAUSE = re.compile(r"[,;.(]|\s[-–—]\s|\band\b")
# What follows a verb that acts on something else: "replaced ADR-3", but not "replaced by ADR-9".
_OBJECT = re.compile(
    r"\s+(?!(?:by|with|on|in|as|at|for|since|after|because|due|now|see|use|por|pel[ao]|em|en|durch"
    r"|par)\b|(?:19|20)\d\d\b|\d+[./-]\d)[\w#\[]",
    re.IGNORECASE,
)
# A line that retires its note: "Superseded by X", "This ADR is deprecated.", "DEPRECATED: use X".
_NOTICE = re.compile(
    r"\W*(?:(?:note|warning|update)\W+)?"
    r"(?:this (?:note|page|adr|decision|document|doc|record) (?:is|was|has been) (?:now )?(\w+)"
    r"|(\w+)(?:( (?:by|por|pel[ao]|durch|par)\b)|[.:!](?!\S)|$))",
    re.IGNORECASE,
)
_LEADING_DATE = re.compile(r"\A[\d./-]{8,10}\W+")  # in a history of statuses
_TITLE_MARK = re.compile(r"[\[(](\w+)[\])]|\A([A-Z]+):")  # `[Deprecated] Old way`
_PARTLY = name_keys("partly partially pending proposed draft")
_MAX_CHARS = 40
# A record's number, as in `ADR-3`, `0003-use-redis` or `3. Use Redis`, but not a date.
_RECORD_NUMBER = re.compile(
    r"\W*(?:(?:adr|rfc|dr)[-_ #]*|(?=00|\d+\. ))0{0,5}(\d{1,3})(?![./-]?\d)", re.IGNORECASE
)
# Templates have a field for the successor, which stays empty while a record holds.
_SUCCESSOR_FIELD = re.compile(r"\W*\w+ (?:by|por|pel[ao]|durch|par)\b[ :|]*(.*)", re.IGNORECASE)
_DENIAL = re.compile(r"\W*\w+: *(?:no|false)\W*", re.IGNORECASE)  # `Deprecated: no`
_NOTHING = {""} | name_keys(
    "none none-yet not-yet nothing n/a not-applicable nil null tbd "
    "nenhum nenhuma ninguno ninguna keine aucun aucune"
)


def read_status(
    properties: dict[str, Any],
    values: list[LabelledValue],
    blocks: list[Block],
    links: Sequence[Link],
    tags: list[str],
    name: str,
) -> tuple[str, str]:
    """The status, and the link to the note that took this one's place.

    `tags` are the header's, and `name` is the file's.
    """
    stated = [(text, 1) for key in ("status", "estado") for text in texts(lookup(properties, key))]
    stated += [
        (text, found.line)
        for found in values
        if found.label in _LABELS
        and _first_word(text := _LEADING_DATE.sub("", found.value)) in (*_CURRENT, *_RETIRED)
        and not _supersedes_earlier(text, name, blocks)
    ]
    stated += _notices(blocks)
    for tag in tags:
        if tag.startswith("status/") or tag in (SUPERSEDED, DEPRECATED, REJECTED):
            stated.append((tag.removeprefix("status/"), 0))
    if lookup(properties, DEPRECATED) is True:
        stated.append((DEPRECATED, 0))
    statuses = [(_status(text), line) for text, line in stated]
    if any(status in _RETIRED for status, _ in statuses):
        unfilled = set(_unfilled_lines(blocks, links))
        statuses = [(status, line) for status, line in statuses if line not in unfilled]
    # A record is often retired by a line added below its old status.
    retired = [(status, line) for status, line in statuses if status in _RETIRED]
    successor = _successor(properties, links, {n for s, n in retired if s == SUPERSEDED})
    return (SUPERSEDED if successor else (retired or statuses or [("", 0)])[0][0]), successor


def _first_word(text: str) -> str:
    return next(iter(name_words(text[:60])), "")


def _status(text: str) -> str:
    clause = _CLAUSE_END.split(text[:200].replace("[[", "").replace("]]", ""))[0]
    word = _first_word(text)
    if word in _CURRENT and word not in _PARTLY:
        word = _later_status(text[:200])
    return _RETIRED.get(word) or " ".join(clause.lower().split())[:_MAX_CHARS]


def _supersedes_earlier(text: str, name: str, blocks: list[Block]) -> bool:
    """Whether it is "Superseded ADR-3" in a later record. In ADR-2, it only lacks a "by"."""
    verb, _, rest = text[:200].partition(" ")
    if _RETIRED.get(name_key(verb)) != SUPERSEDED or not _OBJECT.match(f" {rest}"):
        return False
    titles = (name, *(block.text for block in blocks[:1] if block.kind == "heading"))
    own = next(filter(None, map(_RECORD_NUMBER.match, titles)), None)
    other = _RECORD_NUMBER.match(rest)
    return bool(own and other and int(other[1]) < int(own[1]))


def _later_status(text: str) -> str:
    """Returns the word that may overrule the first, as in `~~Accepted~~ Superseded`."""
    if not (match := _NEXT_WORD.match(text)):
        return ""
    gap, word, rest = match.groups()
    is_about_another = _NEW_CLAUSE.search(gap) and _OBJECT.match(rest)
    field = _SUCCESSOR_FIELD.fullmatch(word + rest)
    is_unfilled = field and name_key(field[1]) in _NOTHING - {""}
    return "" if is_about_another or is_unfilled else name_key(word)


def _notices(blocks: list[Block]) -> list[tuple[str, int]]:
    """Finds notices such as "Superseded by X" in the opening. Lower ones are about a part."""
    found = []
    for number, block in enumerate(blocks[:4]):
        if block.kind == "heading" and number:
            break
        if block.kind == "heading":
            marks = (name_key(a or b) for a, b in _TITLE_MARK.findall(block.text[:200]))
            found += [(word, block.line) for word in marks if word in _RETIRED]
        for line, text in enumerate(block.text[:400].split("\n")[:3], block.line):
            match = _NOTICE.match(text) if block.kind == "paragraph" else None
            word = name_key(match[1] or match[2]) if match else ""
            # "Replaced by hand, the rope held" is prose. A notice links to what replaced it.
            is_prose = match and match[3] and not block.targets and word != SUPERSEDED
            if word in _RETIRED and not is_prose:
                found.append((word, line))
    return found


def _unfilled_lines(blocks: list[Block], links: Sequence[Link]) -> Iterator[int]:
    """Yields the numbers of lines such as `Superseded by: none`, which retire nothing."""
    linked = {link.line for link in links}
    listed = linked | {block.line for block in blocks if block.kind == "item"}
    for block in blocks[:FIRST_BLOCKS]:
        for line, text in enumerate(block.text[:2000].split("\n"), block.line):
            if _DENIAL.fullmatch(text):
                yield line
            elif (field := _SUCCESSOR_FIELD.fullmatch(text)) and name_key(field[1]) in _NOTHING:
                is_below = not field[1] and (line + 1 in listed or line + 2 in listed)
                if line not in linked and not is_below:
                    yield line


def _successor(properties: dict[str, Any], links: Sequence[Link], lines: set[int]) -> str:
    for key in ("superseded_by", "superseded-by", "superseded by", "supersededby", "replaced_by"):
        if target := next((link.target for link in links if link.field == key), ""):
            return target
        names = filter(is_yes, texts(lookup(properties, key)))
        if name := next((name for name in names if name_key(name) not in _NOTHING), ""):
            return name
    beside = (link for link in links if link.line in lines and link.field in ("", "status"))
    return next((link.target for link in beside), "")
