"""The value that belongs to a label, on the same line."""

import re
from collections.abc import Iterator

from indexers.privacy.credentials.labels import LabelKind
from indexers.privacy.credentials.reading import (
    DIGITS,
    PHRASE,
    POINTS_ELSEWHERE,
    SPACE,
    VALUE,
    WIDE_CHARACTERS,
    WORD_VALUED_KINDS,
    codes_at,
    digits_at,
    is_value_of,
    line_end,
    second_of_pair,
    value_span,
    whole_token,
)
from indexers.privacy.credentials.values import (
    Span,
    is_complex,
    is_password_like,
    is_placeholder,
    is_remark,
    is_stop_word,
)

# Every repeat in these patterns is bounded, so that the work for one label is too.
_CLOSING = r"""(?:[*_`"'’”\]\\]|==(?=[ :])|~~|</(?:b|i|em|strong|code)>){0,6}"""
_ADVERB = "now|still|currently|always|just|simply|actually|agora|ahora|jetzt|nun|maintenant"
_VERB = r"is|was|are|will\ be|used\ to\ be|remains|é|es|est|ist|lautet|è|är|er|это"
_IS = rf"(?:{_VERB})(?:\ (?:{_ADVERB}))?"
_SPACE_OR_WRAP = r"(?:\ {0,2}\n(?=\ {0,8}[\w`])|(?=\ ))"
_CONNECTOR = re.compile(
    rf"""(?P<qualifier>(?:[^\n:=|<>：,;!?.`"*]|\.(?=\w)){{0,50}}?){_CLOSING}
    (?: {SPACE}{{0,40}}(?P<sign>:[:=]?(?!//)|=>|=(?!=)|：|＝|-?->|→|(?<=\ )[-–—](?=\ )|\t|\|
          | (?<![\ -])>(?=[^<\n]{{1,200}}</) | </td>\s{{0,20}}<td> | </key>\s{{0,20}}<string>
          | (?:\ ?[\w:]{{1,30}}="[^"\n]{{0,200}}"){{1,4}}>(?=[^<\n]{{1,200}}</)
          | (?<=["'])(?:,|\ value=|,\s{{1,40}}"value":)(?=\ ?["']) | \n\ {{1,40}}value:)
      | (?P<verb>\ (?:{_IS})(?::|{_SPACE_OR_WRAP})|คือ|是|为|為|は|는|은)[:：]? )""",
    re.VERBOSE | re.IGNORECASE,
)
# "Changed the password to X", and the Finnish "is". More often these words begin a qualifier.
_WEAK_CONNECTOR = re.compile(
    r"(?P<qualifier>[\w ]{0,40}?)(?P<sign>(?!))?"
    rf"(?P<verb> (?:to|para|auf|naar|on){_SPACE_OR_WRAP})",
    re.IGNORECASE,
)
# Between an old password and the new one: `~~X~~ Y`, `X -> Y`, `Y (was X)`, `X, but is now Y`.
_REPLACEMENT = re.compile(
    r"""[`"'*]{0,3}(?P<struck>~~|</(?:del|s)>)?[ ,]{0,3}
    (?P<word>→|--?>|=>|[.;]?\s?\(?(?:(?:and|but|then|it|is|it['’]s|the)\s){0,3}
      (?: (?P<now>now)(?:\ it\ is|\ it['’]s|\ is)? | (?:old|new)(?:\ one)?(?:\ is|\ was)?
        | was | previously | formerly | used\ to\ be | instead\ of | replac(?:es|ing) | from
        | (?:changed|reset|rotated|updated)\ to | (?:replaced\ )?(?:with|by) ):?(?=\s)\n?)?""",
    re.VERBOSE | re.IGNORECASE,
)
# "Password changed from X to Y", "Rotated the password from X".
_CHANGED = r"chang|rotat|reset|updat|switch|went|alter|mud|troc|cambi"
_CHANGE_VERB = re.compile(rf"(?:{_CHANGED})\w{{0,4}}(?: \w{{1,12}}){{0,3}} $", re.IGNORECASE)
_LAST_VERB = re.compile(r"\S{0,3} (?:geändert|gewijzigd|veranderd)")  # in German and Dutch
_FROM = re.compile(
    rf"""{_CLOSING}:?{_CLOSING}(?P<qualifier>[\w ,()-]{{0,50}}?)\s(?:from|de|von|van):?
    {_SPACE_OR_WRAP}""",
    re.VERBOSE | re.IGNORECASE,
)
_ONLY_CHANGED = re.compile(
    rf"(?: for(?: \w+){{1,3}}?)?(?: (?:was|has|been|got|is))*(?: (?:{_CHANGED})\w*)?", re.IGNORECASE
)
_TO = re.compile(rf",?\s(?:to|para|a|à|auf|zu|naar|→|--?>):?{_SPACE_OR_WRAP}", re.IGNORECASE)
_VALUE_END = re.compile(
    r"""[.,;*`"')\]}]{0,4}[ \t]{0,40}(?:$|[|(#<，。）]|//|[-–—/] |\^\w|[\w-]{1,20}:)|[,;] """, re.M
)
_NAME_END = re.compile(rf"{_CLOSING}{SPACE}")
# `password_file` and "password manager" name something else.
_OTHER_NOUN = re.compile(
    r"""s?[ _.-]?(?:file|path|dir|ur[il]|name|id\b|len|min|max|hint|polic|manager|field|type|count
    |limit|expir|reset|prompt|label|input|hash|header|endpoint|command|cmd|env|strength|rule|auth
    |require|protect|usage|budget|generator|store|ttl|format|version|ref\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r' \w{1,30}="')  # `<Password Type="Text">`
_NEARBY = re.compile(
    rf"(?<![^\s`\"'(*=:>“{WIDE_CHARACTERS}])[^\s`\"'()\[\]<>,;*:“”{WIDE_CHARACTERS}]{{8,}}"
)
_IDENTIFIER = re.compile(
    r"(?:commit|sha\d*|hash|digest|checksum|fingerprint|recv-keys?|rev|revision|\bid|uuid|ssh-\w+|in)\W{0,4}$",
    re.IGNORECASE,
)
_AFTER_USER = re.compile(r"\b(?:login|user(?:name)?)[:\s]+(\S+)\s+$", re.IGNORECASE)
_ENVIRONMENT_SUFFIX = re.compile(
    r"(?:[_-](?:prod|production|dev|test|staging|local|live|old|new|db))+", re.I
)
_FOR_WHAT = re.compile(r" (?:for|para|für|pour|voor|для) ")
_MIXED = r"(?=\S{0,40}[a-zA-Z][\d@#$%^&*+]|\d{1,9}[a-zA-Z]{3})[^\s`|()]{3,40}(?<![,.;])"
_MIXED_WORDS = re.compile(rf"{_MIXED}(?: {_MIXED}){{1,5}}")  # `p@ss w0rd`
_SENTENCE = re.compile(r"[^\W_][^\s|(]{0,40}(?: [^\s|(]{1,40}){2,24}(?= ?(?:$|[|(]))", re.M)
_NEARBY_CHARS = 60


class FoundLabel:
    """One label in a text, from `start` to `end`."""

    def __init__(self, text: str, start: int, end: int, kind: LabelKind) -> None:
        self.text, self.start, self.end, self.kind = text, start, end, kind
        self.before = text[max(0, start - _NEARBY_CHARS) : start]
        self.is_other_term = bool(_OTHER_NOUN.match(text, end)) and not _ATTRIBUTE.match(text, end)

    def values_in_line(self) -> Iterator[Span]:
        if not self.is_other_term:
            for pattern in (_CONNECTOR, _WEAK_CONNECTOR):
                if connector := pattern.match(self.text, self.end):
                    for span in self._after_connector(connector):
                        yield span
                        yield from self._replacement(span[1], connector["verb"] or "")
            yield from self._from_and_to()
            if gap := _NAME_END.match(self.text, self.end):
                for span in self._adjacent(gap.end()):
                    yield span
                    yield from self._replacement(span[1])
        yield from self._nearby()

    def _after_connector(self, connector: re.Match[str]) -> Iterator[Span]:
        """`Password: X`, `DB_PASS=X`, `The password for the router is X`."""
        text, kind = self.text, self.kind
        cell_end = (
            text.find("|", connector.end(), connector.end() + 300)
            if connector["sign"] == "|"
            else -1
        )
        is_cut = cell_end > 0 and text[cell_end - 1] != "\\"
        if not (value := VALUE.match(text, connector.end(), cell_end if is_cut else len(text))):
            return
        start, end = value_span(value)
        if kind is LabelKind.CODES:
            yield from codes_at(text, connector.end())
        elif kind is LabelKind.PIN or (
            kind is LabelKind.PASSWORD and DIGITS.fullmatch(text, start, end)
        ):
            yield from digits_at(text, start)
        elif kind is LabelKind.LOGIN or "/" in self.before[-2:]:
            yield from second_of_pair(text, start if value["bare"] else value.start("mark"))
        word, is_quoted = text[start:end], not value["bare"]
        is_direct = _is_direct(connector)
        is_named = kind is LabelKind.PASSWORD or (kind is LabelKind.AMBIGUOUS and is_direct)
        if connector.re is _WEAK_CONNECTOR and not is_named and not is_complex(word):
            return  # "pass the token to node-pr-labeler"
        if word[0] == "#" and text.endswith("]:", 0, connector.end()):  # a link's definition
            return
        is_variable = connector["sign"] == "=" and text[self.start : connector.end()].isupper()
        if is_variable and is_direct and kind in (LabelKind.TOKEN, LabelKind.KEY):
            if is_value_of(
                LabelKind.PASSWORD, word, kind is LabelKind.TOKEN or self.before.endswith("_")
            ):
                yield start, end
        elif kind is LabelKind.KEY and self._is_wifi_key() and is_password_like(word):
            yield start, end
        elif (
            kind in WORD_VALUED_KINDS
            and not is_quoted
            and (phrase := self._phrase(connector, start))
        ):
            yield phrase
        elif is_value_of(
            kind, word, self._is_certain(connector, is_direct, is_quoted, (start, end))
        ):
            yield start, end

    def _replacement(self, position: int, verb: str = "") -> Iterator[Span]:
        """The other value, where a line keeps both the old one and the new."""
        link = _REPLACEMENT.match(self.text, position)
        if link and link.lastgroup and (value := VALUE.match(self.text, link.end())):
            start, end = value_span(value)
            word = self.text[start:end]
            is_due = link["now"] and verb.split()[:1] in (["was"], ["used"])  # "was X, now Y"
            is_placed = link["struck"] or (is_due and not _is_statement(verb, word))
            if is_value_of(self.kind, word, bool(is_placed and _VALUE_END.match(self.text, end))):
                yield start, end

    def _from_and_to(self) -> Iterator[Span]:
        """`Password changed from X to Y`. Without a verb of change, "from" names a source."""
        text, kind = self.text, self.kind
        link = _FROM.match(text, self.end)
        if not link or not (old := VALUE.match(text, link.end())):
            return
        between, spans = link["qualifier"], [value_span(old)]
        to = _TO.match(text, old.end()) or _TO.match(text, spans[0][1])
        if to and (new := VALUE.match(text, to.end())):
            spans.append(value_span(new))
        has_verb = _CHANGE_VERB.search(f"{between} ") or _CHANGE_VERB.search(self.before)
        if not (has_verb or _LAST_VERB.match(text, spans[-1][1])):
            return
        words = [text[start:end] for start, end in spans]
        # Plain words count only as a pair: "changed from marzipan to tulips", but not "from home".
        is_certain = (
            kind is LabelKind.PASSWORD
            and len(spans) == 2
            and bool(_ONLY_CHANGED.fullmatch(between))
            and (
                any(map(is_password_like, words))
                or bool(
                    _VALUE_END.match(text, spans[1][1])
                    and text[self.end - 1] != "s"
                    and all(is_value_of(kind, word, True) for word in words)
                )
            )
        )
        for span, word in zip(spans, words, strict=True):
            if is_value_of(kind, word, is_certain):
                yield span

    def _is_wifi_key(self) -> bool:
        return any(word in self.before.lower() for word in ("ssid", "wifi", "wi-fi", "wlan"))

    def _is_certain(
        self, connector: re.Match[str], is_direct: bool, is_quoted: bool, at: Span
    ) -> bool:
        """Whether the punctuation leaves no doubt that the word at `at` is the label's value."""
        text, sign = self.text, connector["sign"]
        if sign == "=" and is_direct and (is_quoted or connector.end() == at[0]):
            return True
        in_sentence = self.before[-2:-1].isalpha() and self.before.endswith(" ")
        is_plain_label = text[self.start : self.end].isalpha()
        if (
            connector["verb"]
            and not is_quoted
            and _is_statement(connector["verb"], text[at[0] : at[1]])
        ):
            return False
        if self.kind is LabelKind.AMBIGUOUS and (
            not (sign and is_direct)
            or (in_sentence and is_plain_label and not _AFTER_USER.search(self.before))
        ):
            return False
        if sign in ("|", "\t") and (
            not is_direct or text[self.end - 1] == "s" or _is_header_row(text, at[1])
        ):
            return False
        if sign == "|" and self.before.rpartition("\n")[2].count("|") > 1:  # not the row's name
            return False
        if sign in ("-", "–", "—") and not (is_direct and at[1] >= line_end(text, at[1]) - 2):
            return False
        # A qualifier starts with a stop word, as "for the router" does.
        has_valid_qualifier = is_direct or is_stop_word(connector["qualifier"].split()[0])
        is_named = sign == ":" and is_direct and not in_sentence and _FOR_WHAT.match(text, at[1])
        return has_valid_qualifier and (
            is_quoted or bool(is_named or _VALUE_END.match(text, at[1]))
        )

    def _phrase(self, connector: re.Match[str], start: int) -> Span | None:
        """Finds a value of several words. After "password", they must not read as a sentence."""
        is_direct = connector["sign"] in (":", "::", "=") and _is_direct(connector)
        found = PHRASE.match(self.text, start)
        if not found or " " not in found[0] or not _VALUE_END.match(self.text, found.end()):
            return self._punctuated_phrase(start) if is_direct else None
        if (
            self.kind is LabelKind.PHRASE
            and connector["sign"]
            and not connector["qualifier"].istitle()
        ):
            return None if POINTS_ELSEWHERE.match(found[0]) else found.span()
        words = found[0].removeprefix("correct ").split()
        if connector["verb"] and _is_direct(connector) and not words[0].endswith("ing"):
            is_direct = not any(_is_statement(connector["verb"], word) for word in words[:2])
        if connector["sign"] and len(words) > 2 and {len(word) for word in words} == {4}:
            return found.span()  # an app password, in groups of four
        if self.kind is LabelKind.PHRASE or (self.kind is LabelKind.PASSWORD and is_direct):
            return found.span() if len(words) > 2 and not any(map(is_remark, words)) else None
        return None

    def _punctuated_phrase(self, start: int) -> Span | None:
        """Several words with punctuation or symbols in them."""
        if self.kind is LabelKind.AMBIGUOUS:
            return None
        pattern = _SENTENCE if self.kind is LabelKind.PHRASE else _MIXED_WORDS
        found = pattern.match(self.text, start)
        if not found or POINTS_ELSEWHERE.match(found[0]) or is_placeholder(found[0].split()[0]):
            return None
        return found.span()

    def _adjacent(self, position: int) -> Iterator[Span]:
        """`--password X`, `PIN 1234`, `login bob password X`."""
        text = self.text
        if not (value := VALUE.match(text, position)):
            return
        start, end = value_span(value)
        if self.kind is LabelKind.PIN:
            if end - start > 3 and text[self.start : self.end] != "combination":
                yield from digits_at(text, start)
            return
        if self.kind is LabelKind.LOGIN:
            yield from second_of_pair(text, start)
        is_flag = re.split(r"\s", self.before)[-1].startswith("-") and text[position - 1] == " "
        user = _AFTER_USER.search(self.before)
        is_setting = text[self.start : self.end] in ("requirepass", "masterauth", "PASSWORD", "psk")
        is_certain = (
            (is_flag and text[position - 2].isalpha() and self.before.endswith("-"))
            or bool(user and not is_remark(user[1]) and _VALUE_END.match(text, end))
            or (self.kind is LabelKind.PASSWORD and value["mark"] in ("'", "`"))
            or (is_setting and bool(_VALUE_END.match(text, end)))
        )
        word = text[start:end]
        is_word = not is_certain and not any(map(str.isdigit, word))
        if word[0] not in "-(" and not is_word and is_value_of(self.kind, word, is_certain):
            yield start, end

    def _nearby(self) -> Iterator[Span]:
        """A random string on the same line, or a complex one beside the word "password"."""
        text = self.text
        if self.kind in (LabelKind.PIN, LabelKind.PHRASE):
            return
        line_start = text.rfind("\n", max(0, self.start - 2 * _NEARBY_CHARS), self.start) + 1
        first = line_start or max(0, self.start - 2 * _NEARBY_CHARS)
        for found in _NEARBY.finditer(text, first, line_end(text, self.end)):
            start, word = found.start(), found[0].rstrip(".")
            if start > self.end + _NEARBY_CHARS:
                break
            if start <= self.start < found.end():  # `?token=X` and the like are `_after_connector`
                continue
            if word.startswith("//") or _IDENTIFIER.search(text, max(0, start - 16), start):
                continue
            if assigned := re.match(r"[\w.-]{1,30}=(?=[^=])", word):  # `session=X`
                start, word = start + assigned.end(), word[assigned.end() :]
            is_close = self.kind is LabelKind.PASSWORD and not self.is_other_term
            if is_value_of(LabelKind.KEY, word) or (is_close and is_complex(word)):
                yield whole_token(text, start, start + len(word))


def _is_direct(connector: re.Match[str]) -> bool:
    """Whether only a number, `_PROD` or a bracketed remark is between the label and its sign."""
    qualifier = connector["qualifier"].rstrip("_-0123456789 ")
    return (
        not qualifier or qualifier.endswith(")") or bool(_ENVIRONMENT_SUFFIX.fullmatch(qualifier))
    )


def _is_statement(verb: str, word: str) -> bool:
    """Whether the text talks about a password, as in "the password is prompted"."""
    return verb.strip() in ("to", "para", "on", "auf", "naar") or word.endswith(("ed", "ly", "ble"))


def _is_header_row(text: str, position: int) -> bool:
    end = line_end(text, position)
    return "--" in text[end : end + 8]
