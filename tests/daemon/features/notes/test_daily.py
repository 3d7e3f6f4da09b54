import datetime
import json

import pytest

from daemon.features.notes.moment_format import format_moment
from indexers.base.errors import NotewatchError


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("YYYY/MMMM/YYYY-MMM-DD", "2023/January/2023-Jan-01"),
        ("dddd, Do [of] MMM YY [Q]Q", "Sunday, 1st of Jan 23 Q1"),
        ("gggg-[w]ww GGGG-[W]WW d E DDDD", "2023-w01 2022-W52 0 7 001"),
        ("YYYY年M月D日 HH:mm h a", "2023年1月1日 15:04 3 pm"),
        ("LL", "January 1, 2023"),
    ],
)
def test_moment_formats(format, text):
    assert format_moment(datetime.datetime(2023, 1, 1, 15, 4), format) == text


def test_without_obsidian_the_daily_note_joins_the_others(vault):
    vault.set("embedding.provider", "none")
    vault.write("Old/2025-01-01.md", "Rain.")
    vault.write("Daily/2026/2026-03-01.md", "Sun.")
    with vault.opened():
        vault.sync()
        assert vault.call("daily", date="2027-01-02")["path"] == "Daily/2027-01-02.md"


def test_the_daily_note_follows_obsidians_settings(vault):
    def configure(**settings):
        vault.write(".obsidian/daily-notes.json", json.dumps(settings))

    def daily(day, **params):
        return vault.call("daily", date=f"2026-03-{day:02}", **params)

    vault.set("embedding.provider", "none")
    vault.write("T/Day.md", "# {{title}}\n\n## Log\n\n## {{date:dddd}} {{date}}\n")
    vault.write("T/Secret.md", "---\nprivate: true\n---\n")
    with vault.opened():
        assert daily(1) == {"path": "2026-03-01.md", "created": True, "warnings": []}

        configure(folder="Journal/", format="YYYY/DD.MM", template="T/Day")
        path = daily(2, append="- Sailed", section="Log", for_claude=True)["path"]
        assert not daily(2, append="- Moored", section="Log")["created"]
        assert path == "Journal/2026/02.03.md" and vault.find("moored") == [path]
        expected = "# 02.03\n\n## Log\n\n- Sailed\n- Moored\n\n## Monday 2026-03-02\n"
        assert vault.read(path) == expected

        configure(template="T/Secret")
        with pytest.raises(NotewatchError, match="template is held back"):
            daily(3, for_claude=True)
        daily(3, append="Mine.")
        daily(3, append="Still mine.")
        with pytest.raises(NotewatchError, match="held back"):
            daily(3, append="Claude's.", for_claude=True)
        assert vault.read("2026-03-03.md").endswith("---\n\nMine.\n\nStill mine.\n")

        configure(folder="../Outside")
        with pytest.raises(NotewatchError, match="outside"):
            daily(4)
        vault.write(".obsidian/daily-notes.json", "{")
        with pytest.raises(NotewatchError, match="JSON"):
            daily(4)
