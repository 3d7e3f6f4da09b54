"""The days that a query speaks of, in English or Portuguese: "last week", "em março de 2026"."""

import re
from contextlib import suppress
from datetime import date, timedelta

from indexers.search.terms import words

Period = tuple[date, date]

_MONTHS = words(
    "January February March April May June July August September October November December "
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
)
_WEEKDAYS = words(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday "
    "segunda terça quarta quinta sexta sábado domingo"
)
_UNIT_DAYS = {"day": 1, "dia": 1, "week": 7, "semana": 7, "month": 30, "mes": 30, "mese": 30}
_CUES = {
    *(*_MONTHS, *_WEEKDAYS, *_UNIT_DAYS),
    *words("yesterday today night morning year anteontem ontem hoje ano"),
}
_MONTH, _WEEKDAY, _UNIT = (f"({'|'.join(names)})" for names in (_MONTHS, _WEEKDAYS, _UNIT_DAYS))
_DAY, _YEAR = r"(\d\d?)(?:st|nd|rd|th)?", r"(?: (?:de )?(\d{4}))?"


def period_in(query: str, today: date) -> Period | None:
    typed = words(query, in_query=True)
    if _CUES.isdisjoint(typed) and not any(map(str.isdigit, typed)):
        return None
    text = f" {' '.join(typed)} "

    def said(pattern: str) -> re.Match[str] | None:
        return re.search(f" (?:{pattern}) ", text)

    with suppress(ValueError, OverflowError):  # the 31st of February
        if match := said(r"(\d{4}) (\d\d) (\d\d)"):
            return _one_day(date(*map(int, match.groups())))
        if match := said(f"{_DAY} (?:of |de )?{_MONTH}{_YEAR}"):
            return _one_day(_month(match[2], match[3], today)[0].replace(day=int(match[1])))
        if match := said(f"{_MONTH} {_DAY}{_YEAR}"):
            return _one_day(_month(match[1], match[3], today)[0].replace(day=int(match[2])))
        if match := said(rf"{_MONTH} (?:de |of )?(\d{{4}})") or said(f"(?:in|last|em) {_MONTH}()"):
            return _month(match[1], match[2], today)
        if match := said(rf"(?:last|past|ultim[oa]s) (\d+) {_UNIT}s?"):
            return today - timedelta(int(match[1]) * _UNIT_DAYS[match[2]]), today
        if match := said(rf"(\d+) {_UNIT}s? (?:ago|atras)") or said(rf"ha (\d+) {_UNIT}s?"):
            unit = _UNIT_DAYS[match[2]]
            then = today - timedelta(int(match[1]) * unit)
            return then - timedelta(unit // 2), then + timedelta(unit // 2)
        if match := said(f"(?:last|on) {_WEEKDAY}") or said(f"{_WEEKDAY} (?:feira|passad[ao])"):
            back = (today.weekday() - _WEEKDAYS.index(match[1]) - 1) % 7 + 1
            return _one_day(today - timedelta(back))
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    named: dict[str, Period] = {
        "anteontem|day before yesterday": _one_day(today - timedelta(2)),
        "yesterday|ontem|last night": _one_day(today - timedelta(1)),
        "today|hoje|this morning": _one_day(today),
        "this week|n?es[st]a semana": (monday, today),
        "last week|semana passada": (monday - timedelta(7), monday - timedelta(1)),
        "past week|ultima semana": (today - timedelta(7), today),
        "this month|n?es[st]e mes": (first, today),
        "last month|mes passado": ((first - timedelta(1)).replace(day=1), first - timedelta(1)),
        "last year|ano passado": (date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)),
    }
    return next((period for pattern, period in named.items() if said(pattern)), None)


def _one_day(day: date) -> Period:
    return day, day


def _month(name: str, year: str | None, today: date) -> Period:
    """With no year, the latest such month."""
    number = _MONTHS.index(name) % 12 + 1
    first = date(int(year) if year else today.year - (number > today.month), number, 1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)
