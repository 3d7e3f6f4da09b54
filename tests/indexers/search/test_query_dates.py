import datetime

import pytest

from indexers.search.dates import period_in
from indexers.vault.language import LANGUAGES

WEDNESDAY = datetime.date(2026, 3, 11)


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("notes from last week", "2026-03-02", "2026-03-08"),
        ("o que fiz na semana passada", "2026-03-02", "2026-03-08"),
        ("em dezembro", "2025-12-01", "2025-12-31"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("March 3rd", "2026-03-03", "2026-03-03"),
        ("the last 3 days", "2026-03-08", "2026-03-11"),
        ("last Friday", "2026-03-06", "2026-03-06"),
        ("2026-01-05", "2026-01-05", "2026-01-05"),
    ],
)
def test_periods(query, first, last):
    assert tuple(map(str, period_in(query, WEDNESDAY))) == (first, last)


def test_words_that_only_look_like_dates():
    for query in ("we may march on", "31 February", "version 9999-99-99"):
        assert period_in(query, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("was haben wir gestern entschieden", "03-10", "03-10"),
        ("Notizen von vor 3 Tagen", "03-08", "03-08"),
        ("was war am Montag", "03-09", "03-09"),
        ("qu'avons-nous fait hier dans le port", "03-10", "03-10"),
        ("la réunion du 2 février", "02-02", "02-02"),
        ("qué hicimos la semana pasada", "03-02", "03-08"),
        ("cosa è successo il mese scorso", "02-01", "02-28"),
        ("wat deden we in januari", "01-01", "01-31"),
        ("что было вчера", "03-10", "03-10"),
        ("встреча 5 марта", "03-05", "03-05"),
        ("上周的会议", "03-02", "03-08"),
        ("2026年2月的决定", "02-01", "02-28"),
        ("2月3日の会議", "02-03", "02-03"),
        ("어제 회의", "03-10", "03-10"),
        ("two weeks ago", "02-22", "02-28"),
        ("the call on 24.02.2026", "02-24", "02-24"),
    ],
)
def test_periods_in_other_languages(query, first, last):
    period = period_in(query, WEDNESDAY, LANGUAGES)
    assert period and tuple(map(str, period)) == (f"2026-{first}", f"2026-{last}")


@pytest.mark.parametrize(
    "query", ["was ist hier los", "set 3 retries", "time out 5 calls", "3 days before release"]
)
def test_words_of_one_language_are_no_dates_in_another(query):
    assert period_in(query, WEDNESDAY, LANGUAGES) is None
