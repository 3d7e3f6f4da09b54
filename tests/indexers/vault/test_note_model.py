"""A note's date, kind, status, description and entries, from its own file."""

import json

import pytest

from indexers.entities.passages import passages
from indexers.vault.generated import END, START
from indexers.vault.note import Placement, Stamp
from indexers.vault.obsidian import Conventions
from indexers.vault.parse import NotANote, parse_note


def parse(path, text="Greased the winch.", **placement):
    return parse_note(path, Stamp(0, 0, 0, False), text.encode(), Placement(**placement))


@pytest.mark.parametrize(
    "name",
    [
        *("2021-08-17", "20210817", "2021_08_17", "2021.08.17", "2021-8-17", "2021-08-17 Tuesday"),
        *("2021/08/17", "Log/2021/08-August/17 Tue", "2021-08/17", "2021/Aug/17", "2021/08-17"),
        *("August 17th, 2021", "Tuesday, Aug 17, 2021", "17 Aug 2021", "2021-Aug-17", "17Aug2021"),
        *("17.08.2021", "17-08-2021", "08-17-2021", "17 de agosto de 2021", "17. August 2021"),
        *("17 août 2021", "17 августа 2021", "2021年8月17日", "2021년 8월 17일"),
    ],
)
def test_a_name_that_is_a_day_makes_a_daily_note_and_wins(name):
    note = parse(f"{name}.md", "---\ncreated: 2021-08-16T23:50\ndate: 2021-08-16\n---\nRain.")
    assert (note.date, note.is_date_known, note.kind) == ("2021-08-17", True, "daily")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("202108170930 Winch.md", ""),
        ("Winch 2021-08-17.md", "---\ncreated: 2023-01-05\n---\n"),
        ("2021/08/17/Winch.md", ""),
        ("a.md", "---\ncreated: August 17, 2021\n---\n"),
        ("a.md", '---\ndate: "[[2021-08-17]]"\n---\n'),
        ("a.md", "---\ndate created: Tuesday, August 17th 2021, 9:30:00 am\n---\n"),
        ("a.md", "---\nmetadata:\n  created: 20210817\n---\n"),
        ("a.md", "---\ncreated: 1629201600000\n---\n"),
        ("a.md", "Date:\u00a017\u00a0August\u00a02021"),
        ("a.md", "# Winch\n_Tuesday, August 17, 2021 9:30 am_\n\nText."),
        ("a.md", "| Author | Date | Team |\n|-|-|-|\n| Ada | 2021-08-17 | Deck |"),
        ("a.md", "## Date\n\nIt turns 2020-01-01 into text.\n\nCreated: 2021-08-17"),
        ("a.md", "# 7. Winch\n\nDate: 2021-08-17\n\nDue 2022-01-01."),
        ("a.md", "# Winch\n\n* Status: accepted\n* **Date:** 17 August 2021"),
        ("a.md", "| Field | Value |\n|---|---|\n| Date | 17/08/2021 |"),
        ("a.md", "# Winch\n\n## Date\n\n2021-08-17"),
        ("a.md", "# Call on 17 August, 2021\n\nText."),
    ],
)
def test_other_notes_state_their_date_in_many_places(path, text):
    note = parse(path, text)
    assert (note.dated, note.kind != "daily") == ("2021-08-17", True)


@pytest.mark.parametrize(
    "name", ["IDE 2024.1.5", "Order 20219999", "a20210817f", "2021/08/10 tips", "Top 10 films 2021"]
)
def test_numbers_that_are_no_date(name):
    note = parse(f"{name}.md", "The lease ends on 2030-01-01.")
    assert (note.is_date_known, note.warning) == (False, "")


def test_an_ambiguous_date_is_named_unless_something_settles_it():
    note = parse("03-04-2021.md")
    assert (note.dated, "03-04-2021" in note.warning) == ("", True)
    assert parse("03-04-2021.md", date_order="month first").dated == "2021-03-04"
    assert parse("03.04.2021.md").dated == "2021-04-03"
    assert parse("a.md", "Data: 03/04/2021\n\nNão foi uma das que ela fez.").dated == "2021-04-03"
    assert parse("03-04-2021.md", "---\ncreated: 2021-04-03\n---\n").warning == ""


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("MM-DD-YY", "08-07-21"),
        ("DDMMYYYY", "07082021"),
        ("YYYY/[W]ww/ddd D MMM", "2021/W31/Sat 7 Aug"),
        ("YYYY/MM-MMMM/YYYY-DD-MM", "2021/08-agosto/2021-07-08"),
        ("[Log (]Do MMMM YYYY[)]", "Log (7th August 2021)"),
    ],
)
def test_obsidians_daily_format_is_followed(tmp_path, format, name):
    (tmp_path / ".obsidian").mkdir()
    settings = {"folder": "/Days/", "format": format}
    (tmp_path / ".obsidian/daily-notes.json").write_text(json.dumps(settings))
    conventions = Conventions(tmp_path)
    assert conventions.placement(f"days/{name}.md").day == "2021-08-07"
    assert conventions.placement(f"Other/{name}.md").day == ""


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("90 Templates/Bug.md", "---\ntype: decision\n---\n", "template"),
        ("docs/adr/0000-template.md", "", "template"),
        ("C++ templates.md", "", "note"),
        ("a.md", "---\ntags: [clippings]\n---\n", "clipping"),
        ("Meetings/2021-08-17.md", "", "meeting"),
        ("Diary/2021/2021-08-17 A wet day.md", "", "daily"),
        ("Journals/Nature.md", "Date: 2021-08-17", "note"),
        ("2021-08-17 Crew standup.md", "", "meeting"),
        ("2021-08-17 Why file sync loses your notes.md", "", "note"),
        ("ADR-12 Ropes.md", "", "decision"),
        ("a.md", "## Context\n\nOld.\n\n## Decision\n\nNew.", "decision"),
        ("a.md", "---\nname: a\ndescription: b\nmetadata:\n  type: project\n---\n", "memory"),
        ("a.md", "---\nname: a\nmetadata:\n  type: project\n---\n", "memory"),
        ("a.md", "---\ntype: project\n---\n", "project"),
        ("1 Projects/Kite/README.md", "", "project"),
        ("Clients/Kite/Kite.md", "The code is in `kite-fw`.", "project"),
        ("Projects/Kite/Plan.md", "", "note"),
    ],
)
def test_kinds(path, text, kind):
    assert parse(path, text).kind == kind


@pytest.mark.parametrize(
    ("text", "status", "successor"),
    [
        ("---\nstatus: Rejected\n---\n", "rejected", ""),
        ('---\nstatus: "superseded by [[New]]"\n---\n', "superseded", "New"),
        ('---\nsuperseded_by: "[[New]]"\n---\n', "superseded", "New"),
        ("---\nstatus: In review\n---\n", "in review", ""),
        ("---\ndeprecated: true\n---\n", "deprecated", ""),
        ("# 1\n\n## Status\n\nAccepted\n\nSuperseded by [2](2.md)", "superseded", "2.md"),
        ("# 2\n\n## Status\n\nAccepted\n\nSupersedes [1](1.md)", "accepted", ""),
        *(
            (form.format(line), "accepted", "")
            for form in ("## Status\n\n{}", "Status: {}", '---\nstatus: "{}"\n---\n')
            for line in (
                "Accepted, replaced ADR-3",
                "Accepted, replaced [[ADR-3]]",
                "Accepted (supersedes 0004)",
                "Accepted (superseded 0004)",
                "Accepted supersedes 0004",
                "Accepted; deprecated the old API",
                "Accepted - rejected Redis",
                "Accepted. Rejected alternatives: Redis",
                "Accepted, supersedes ADR-3 (deprecated)",
                "Accepted, superseded by: none",
                "Accepted, partly superseded by [[New]]",
            )
        ),
        ("Status: Accepted, replaced by [[New]]", "superseded", "New"),
        ("Status: Accepted, replaced with [[New]]", "superseded", "New"),
        ("Status: Accepted, later superseded by [[New]]", "superseded", "New"),
        ("Status: Accepted on 2020-01-02, deprecated 2021-01-02", "deprecated", ""),
        ("Status: Accepted (deprecated)", "deprecated", ""),
        ("Status: Accepted, obsolete after the move", "deprecated", ""),
        ("Status: Accepted → Superseded [[New]]", "superseded", "New"),
        ("Estado: aceita, substituída pela [[Nova]]", "superseded", "Nova"),
        ("## Status\n\n~~Accepted~~ Superseded by [[New]]", "superseded", "New"),
        ("## Status\n\n2020-01-02 Accepted\n\n2021-01-02: Deprecated", "deprecated", ""),
        ("# [Deprecated] Hemp\n\nText.", "deprecated", ""),
        ("# Rejected ideas\n\nText.", "", ""),
        ("| Status | Owner |\n|-|-|\n| Rejected | Ada |", "rejected", ""),
        ("## Status\n\nPartly superseded by [2](2.md)", "partly superseded", ""),
        ("**Status:** ❌ Rejected (2021-08-17)", "rejected", ""),
        ("Estado: substituída por [[Nova]]", "superseded", "Nova"),
        ("# Ropes\n\n> This page is deprecated.", "deprecated", ""),
        *(
            (f"---\nstatus: accepted\nsuperseded_by: {nothing}\n---\n", "accepted", "")
            for nothing in ("N/A", '"-"', "—", "TBD", "none yet", '"[[]]"')
        ),
        *(
            (f"# 1\n\nStatus: Accepted\n**Superseded by:** {nothing}\n", "accepted", "")
            for nothing in ("", "none", "(none)", "n/a", "-")
        ),
        ("## Status\n\nAccepted\n\nSuperseded by: None.", "accepted", ""),
        ("| Status | Accepted |\n|-|-|\n| Superseded by | - |", "accepted", ""),
        ("Status: accepted\nDeprecated: no", "accepted", ""),
        ("Status: superseded\nSuperseded by: TBD", "superseded", ""),
        ("| Status | Superseded by |\n|-|-|\n| Deprecated | - |", "deprecated", ""),
        ("Superseded by:\n\n- ADR-9", "superseded", ""),
        ("Superseded by: [→](New.md)", "superseded", "New.md"),
        ("---\nsuperseded_by: ADR-9\n---\n", "superseded", "ADR-9"),
        ("Rejected by the harbour master, the plan went back.", "", ""),
        ("Replaced by hand, the rope held.", "", ""),
        ("Status: 404 means it is gone.", "", ""),
        ("# Ropes\n\nText.\n\n## Hemp\n\nDeprecated.", "", ""),
    ],
)
def test_statuses(text, status, successor):
    note = parse("a.md", text)
    assert (note.status, note.superseded_by) == (status, successor)


@pytest.mark.parametrize(
    ("path", "heading", "line", "status"),
    [
        ("ADR-7 Ropes.md", "Ropes", "Superseded ADR-3", "accepted"),
        ("0007-ropes.md", "Ropes", "Replaced [[0003-hemp]]", "accepted"),
        ("ropes.md", "7. Ropes", "Superseded [3. Hemp](0003-hemp.md)", "accepted"),
        ("ADR-2 Ropes.md", "Ropes", "Superseded ADR-3", "superseded"),
        ("ADR-7 Ropes.md", "Ropes", "Superseded by ADR-3", "superseded"),
        ("ADR-70 Ropes.md", "Ropes", "Superseded 03/04/2021", "superseded"),
        ("ADR-70 Ropes.md", "Ropes", "Superseded 3 April 2021", "superseded"),
        ("ADR-70 Ropes.md", "Ropes", "Superseded May 3", "superseded"),
        ("2021-04-03 Ropes.md", "Ropes", "Superseded ADR-3", "superseded"),
    ],
)
def test_a_record_that_superseded_an_earlier_one_holds(path, heading, line, status):
    assert parse(path, f"# {heading}\n\n## Status\n\nAccepted\n\n{line}\n").status == status


@pytest.mark.parametrize(
    "opening",
    [
        "```dataview\nLIST FROM #boats\n```",
        '`$= dv.pages("#boats").length + " boats in all"`',
        "`= this.file.name and some more`",
        "<%*\nconst first = await tp.system.prompt();\n\nlet other = first and more;\n%>",
        "up:: [[Boats]]\nskipper in charge:: Ada of the north pier.",
        "- [Why we do it this way](#why)\n- [[#How it is done here]]",
        "## Table of contents\n\n1. Why we do it this way\n2. How",
        "Date: 2021-08-17\nAuthor: Ada of the north pier.",
        "#boats #winter",
        "`BUTTON[new-boat]` `INPUT[toggle:is ashore]`",
    ],
)
def test_the_description_is_the_first_real_sentence(opening):
    sentence = "Boats are lifted out before the first frost of the year."
    assert parse("a.md", f"# Boats\n\n{opening}\n\n{sentence} More.").description == sentence


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("---\ntype: meeting\n---\nWe started late again.\n\n- Agreed: nylon.", "Agreed: nylon."),
        ("## Decision\n\n![Ropes](r.png)\n\nUse nylon.", "Use nylon."),
        (
            "Lost a whole day.\n\n```\nE42\n```\n\nThe fuse was blown.",
            "Lost a whole day. The fuse was blown.",
        ),
        (
            "`etc/winch/main.conf`\n\nIt sets how fast the winch turns.",
            "It sets how fast the winch turns.",
        ),
        ("## Context\n\nRopes rot quickly here.\n\n## Decision\n\nUse nylon.", "Use nylon."),
        (
            "## Decision Outcome\n\nWe will:\n\n- buy nylon\n- burn hemp",
            "We will: buy nylon; burn hemp",
        ),
        ("Ropes rot quickly in this port. We chose nylon for all.", "We chose nylon for all."),
        ("It sank at noon, sadly.\n\n## Root cause\n\nA plug was out.", "A plug was out."),
    ],
)
def test_a_conclusion_is_the_description(text, description):
    assert parse("ADR-1.md", text).description == description


DAY = "Calm.\n\n- oiled the winch\n  - twice\n\n  by hand\n- [ ]\n\nTo buy:\n- rope\n- tar"


def test_each_top_level_bullet_of_a_daily_note_is_an_entry():
    assert [
        (c.line, c.headings, c.text, c.is_entry) for c in parse("2021-08-17.md", DAY).chunks
    ] == [
        (1, (), "Calm.", False),
        (3, (), "- oiled the winch\n- twice\nby hand", True),
        (10, ("To buy:",), "- rope", True),
        (11, ("To buy:",), "- tar", True),
    ]
    assert len(parse("Winch.md", DAY).chunks) == 1


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("[due:: 17 Aug 2021]", "2021-08-17"),
        ("📅 2021-8-17 ⏳ 2021-08-01", "2021-08-17"),
        ("due: soon, sent 2021-08-01", ""),
    ],
)
def test_a_due_date_is_read_like_any_other(text, due):
    assert parse("a.md", f"- [ ] Oil it {text}").tasks[0].due == due


def test_a_label_above_empty_bullets_is_still_text():
    assert "Sails to mend" in parse("2021-08-17.md", "Sails to mend\n- [ ]").chunks[0].text


def test_entries_cost_no_new_question_to_the_language_model():
    daily, plain = (passages(parse(path, DAY)) for path in ("2021-08-17.md", "Winch.md"))
    assert [passage.key for passage in daily] == [passage.key for passage in plain]


def test_generated_text_is_never_indexed():
    block = f"{START}\n## Notes\n- [Will](Will.md) — Leave it all to the cat.\n"
    assert parse("MEMORY copy.md", f"{block}{END}\n") is NotANote.GENERATED
    for end in (END, ""):
        note = parse("Inner/MEMORY.md", f"Mine.\n\n{block}{end}\n\nAlso [[mine]].")
        assert "cat" not in repr(note)
        assert [(link.target, link.line) for link in note.links] == [("mine", 8)]
