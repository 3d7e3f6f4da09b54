"""The days that a query speaks of: "last week", "em março de 2026", "vor 3 Tagen", "昨天".

A query is translated word by word into terms such as `month:3`, `unit:week` and `ago`, which one
grammar reads for all languages.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from indexers.base.patterns import lazy_pattern
from indexers.vault.date_words import LANGUAGE_CODES, MONTHS, WEEKDAYS, translations
from indexers.vault.dates import find_date
from indexers.vault.language import detect_language, stop_languages
from indexers.vault.names import name_words
from indexers.vault.words import CJK

Period = tuple[date, date]
Phrase = tuple[str, ...]

_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_WORD = lazy_pattern(rf"\d+|[{CJK}]|[^\d{CJK}]+")
_RELATIVE = lazy_pattern(r"(\d) (day|week|month|year) ago")
_MAX_PHRASE = 5
# What dateparser lacks: the words that make a month or a weekday a date, and some spoken forms.
_OWN_PHRASES = {
    "in": "in, during, em, en, im, i, a, nel, в",
    "on": "on, am, op, på, во",
    "last": "last, past, último, última, últimos, últimas, passado, passada, pasado, pasada, "
    "letzte, letzten, dernier, derniers, dernières, scorso, scorsa, ultimi, ultime, afgelopen, "
    "vorige, förra, senaste, sidste, siste, viime, múlt, последние, прошлый, прошлую, 最近, 过去",
    "of": "of, de, del",
    "back:0:day": "this morning",
    "back:1:day": "last night",
    "back:0:week": "nesta semana, essa semana, nessa semana",
    "back:0:month": "neste mês, esse mês, nesse mês",
}
_DAY, _MONTH = r"(\d\d?)(?: (?:st|nd|rd|th|er|o))?", r"month:(\d+)"
_YEAR, _COUNT = r"(?: (?:of )?(\d{4}))?", r"(?:count:)?(\d{1,4}) unit:(\w+)"


def period_in(query: str, today: date, languages: Collection[str] = ()) -> Period | None:
    """`languages` are the vault's, in which a query too short to tell may be written."""
    if (whole := find_date(query)) and whole.day:
        return _one_day(date.fromisoformat(whole.day))
    words = _words(query)
    language = detect_language(query)
    if language not in ("", "english", "other"):  # `hier` is not always French
        languages = [language]
    else:
        voted = (language for word in query.lower().split() for language in stop_languages(word))
        languages = [*languages, *voted, *(("russian", "other") if language == "other" else ())]
    terms = f" {' '.join(_terms(words, sorted({*languages} & LANGUAGE_CODES.keys())))} "
    if ":" in terms:
        with suppress(ValueError, OverflowError):  # the 31st of February
            return _period(terms, today)
    return None


def _period(terms: str, today: date) -> Period | None:
    def find(*patterns: str) -> re.Match[str] | None:
        return next(filter(None, (re.search(f" {pattern} ", terms) for pattern in patterns)), None)

    if match := find(rf"(\d{{4}}) unit:year (?:in )?{_MONTH}"):
        return _month(match[2], match[1], today)
    if match := find(f"{_DAY} (?:of )?{_MONTH}{_YEAR}"):
        return _one_day(_month(match[2], match[3], today)[0].replace(day=int(match[1])))
    if match := find(f"{_MONTH} {_DAY}{_YEAR}"):
        return _one_day(_month(match[1], match[3], today)[0].replace(day=int(match[2])))
    if match := find(rf"{_MONTH} (?:of )?(\d{{4}})", f"(?:in|last) {_MONTH}()"):
        return _month(match[1], match[2], today)
    if match := find(f"last {_COUNT}", r"(?:count:)?(\d{1,4}) last unit:(\w+)"):
        return today - timedelta(int(match[1]) * _UNIT_DAYS[match[2]]), today
    if match := find(f"{_COUNT} ago", f"ago {_COUNT}"):
        unit = _UNIT_DAYS[match[2]]
        then = today - timedelta(int(match[1]) * unit)
        return then - timedelta(unit // 2), then + timedelta(unit // 2)
    if match := find(r"(?:last|on|in) weekday:(\d)", r"weekday:(\d) last"):
        return _one_day(today - timedelta((today.weekday() - int(match[1]) - 1) % 7 + 1))
    if match := find(r"back:(\d):(\w+)"):
        return _calendar_period(int(match[1]), match[2], today)
    if match := find(r"last unit:(week|month|year)"):
        return today - timedelta(_UNIT_DAYS[match[1]]), today
    return None


def _terms(words: Phrase, languages: list[str]) -> Iterator[str]:
    """The longest phrase wins. A word that is in no phrase stays as it is."""
    codes = [code for name in ("english", *languages) for code in LANGUAGE_CODES[name]]
    vocabulary, first_words = _vocabulary(tuple(dict.fromkeys(codes)))
    start = 0
    while start < len(words):
        lengths = range(_MAX_PHRASE, 0, -1) if words[start] in first_words else ()
        phrases = (words[start : start + length] for length in lengths)
        phrase = next(filter(vocabulary.__contains__, phrases), words[start : start + 1])
        yield vocabulary.get(phrase, phrase[0])
        start += len(phrase)


@cache
def _phrases(code: str) -> dict[Phrase, str]:
    words = translations(code)
    found: dict[Phrase, str] = {}
    for rule in words.get("simplifications", ()):
        for word, number in rule.items():
            if word.isalpha() and str(number).isdigit():
                found[_words(word)] = f"count:{number}"
    for unit in _UNIT_DAYS:
        found |= {_words(word): f"unit:{unit}" for word in words[unit]}
    dates = {name: f"month:{number}" for number, name in enumerate(MONTHS, 1)}
    dates |= {name: f"weekday:{number}" for number, name in enumerate(WEEKDAYS)}
    for name, term in dates.items():
        for word in words[name]:
            # `set`, `out` and `sun` are words too. `5月` and `sexta-feira` are nothing but dates.
            is_short = len(word) < 4 and any(word != o and o.startswith(word) for o in words[name])
            if len(phrase := _words(word)) > 1:
                found[phrase] = f"in {term}" if name in WEEKDAYS or word[-1] in "月월" else term
            elif not is_short or (code == "en" and name in MONTHS):
                found[phrase] = term
    found |= {_words(word): "ago" for word in words.get("ago", ()) if word != "before"}
    for meaning, spellings in words["relative-type"].items():
        if back := _RELATIVE.fullmatch(meaning):
            found |= {_words(word): f"back:{back[1]}:{back[2]}" for word in spellings}
    return found


@cache
def _vocabulary(codes: tuple[str, ...]) -> tuple[dict[Phrase, str], frozenset[str]]:
    found = {_words(p): term for term, own in _OWN_PHRASES.items() for p in own.split(", ")}
    for code in reversed(codes):
        found |= {phrase: term for phrase, term in _phrases(code).items() if phrase}
    return found, frozenset(phrase[0] for phrase in found)


def _words(text: str) -> Phrase:
    return tuple(part for word in name_words(text) for part in _WORD.findall(word))


def _one_day(day: date) -> Period:
    return day, day


def _month(number: str, year: str | None, today: date) -> Period:
    """With no year, the latest such month."""
    first = date(int(year) if year else today.year - (int(number) > today.month), int(number), 1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def _calendar_period(back: int, unit: str, today: date) -> Period:
    """This day, week, month or year so far, or a whole earlier one."""
    first, last = _start_of(unit, today), today
    for _ in range(back):
        last = first - timedelta(1)
        first = _start_of(unit, last)
    return first, last


def _start_of(unit: str, day: date) -> date:
    starts = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }
    return starts[unit]
