import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexers.base.errors import NotewatchError
from indexers.search.condense import SHORT_CHARS, condense_prompt
from indexers.search.typos import edit_distance

NOTES = {
    "cpp.md": "Templates in C++ are expanded by the compiler.",
    "c.md": "Pointers in C are addresses.",
    "release.md": "We shipped v1.2.3 on time.",
    "other-release.md": "We shipped v1.3.2 late.",
    "style.md": "Use snake_case for names.",
    "reptile.md": "In that case the snake left.",
    "logic.md": "Both foo and bar matter.",
    "K8s.md": "---\naliases: [Kubernetes]\n---\nThe cluster.",
    "link.md": "See [the paper](https://example.org/papers/hippocampus-replay).",
    "zh.md": "我们今天讨论了数据库备份的策略。",
    "ja.md": "東京で新しい図書館を見つけました。",
    "pt.md": "A decisão que foi tomada pela equipe não mudou as configurações.",
    "de.md": "Die Häuser sind alt und wir haben sie nicht gekauft.",
}


@pytest.fixture
def filled(vault):
    for path, text in NOTES.items():
        vault.write(path, text)
    vault.set("embedding.languages", "english")
    with vault.opened():
        vault.sync()
        yield vault


def test_words_are_found_however_they_are_typed(filled):
    first = {
        "foo AND (bar": "logic.md",
        "C++": "cpp.md",
        "v1.2.3": "release.md",
        "snake_case": "style.md",
        "kubernetes": "K8s.md",
        "hippocampus": "link.md",
        "备份": "zh.md",
        "库": "zh.md",
        "図書館": "ja.md",
        "decisao": "pt.md",
        "decisões": "pt.md",
        "configurar": "pt.md",
        "Haus": "de.md",
        "compilers zzzunknown": "cpp.md",
    }
    for mode in ("keyword", "hybrid"):
        assert {query: filled.find(query, mode)[0] for query in first} == first


def test_a_quoted_phrase_is_required_in_every_mode(filled):
    for mode in ("keyword", "hybrid", "semantic"):
        assert filled.find('"the snake left"', mode) == ["reptile.md"]
        assert filled.find("“数据库备份” plan", mode) == ["zh.md"]
        assert filled.find('"left the snake"', mode) == []


def test_typos_are_corrected_except_in_keyword_mode(filled):
    found = filled.call("search", query="kubernetse")
    assert (found["searched"], found["results"][0]["path"]) == ("kubernetes", "K8s.md")
    assert filled.find("kubernetse") == []
    # One is too short to tell, and the other is a real word near `pointers`.
    for correct in ("what is a snakk", "printers"):
        assert "searched" not in filled.call("search", query=correct)


def test_the_reply_says_when_nothing_fits(open_vault):
    open_vault.write("Backups.md", "The Postgres database is dumped to tape every night.")
    open_vault.write(f"{datetime.date.today()}.md", "- Bought rope")
    open_vault.sync()

    def warnings(query, mode="hybrid"):
        return " ".join(open_vault.call("search", query=query, mode=mode)["warnings"])

    for mode in ("hybrid", "semantic", "keyword"):
        assert "No note seems to fit" in warnings("why do tulips close their petals at night", mode)
    assert "cannot read this script" in warnings("как испечь хлеб")
    for query in ("tape", "saving copies of SQL data", "what happened today"):
        assert warnings(query) == ""


def test_meaning_finds_what_words_cannot(filled):
    assert filled.find("a reptile slithered away", "semantic")[0] == "reptile.md"


def test_a_word_of_like_meaning_counts_through_edits_and_rebuilds(open_vault):
    def nearness():
        open_vault.sync()
        results = open_vault.call("search", query="photograph", explain=True)["results"]
        return {result["path"]: result["signals"]["passage_near_words"] for result in results}

    open_vault.write("a.md", "Hang the picture in the hall.")
    open_vault.write("b.md", "Hang the coat in the hall.")
    before = nearness()
    assert before["a.md"] > 2 * before["b.md"]
    open_vault.write("a.md", "Hang the lamp in the hall.")
    open_vault.write("b.md", "Hang the picture in the hall.")
    after = nearness()
    assert after["b.md"] == before["a.md"] > 2 * after["a.md"]
    open_vault.app.pipeline.tidy()
    assert nearness() == after


def test_a_word_is_not_corrected_into_another_whose_stem_alone_is_close(open_vault):
    open_vault.write("a.md", "O imposto sobre as vendas que não foi pago pela empresa.")
    open_vault.sync()
    assert "searched" not in open_vault.call("search", query="imposto venceu")
    assert open_vault.call("search", query="imposto vemdas")["searched"] == "imposto vendas"


def test_a_passage_with_text_is_shown_before_a_bare_heading(open_vault):
    open_vault.write("Kyoto.md", "An old capital.\n\n## Temples\n\n![[Temples.base]]")
    open_vault.sync()
    assert open_vault.call("search", query="kyoto temples")["results"][0]["text"]


def test_a_match_by_title_is_not_shown_by_a_fragment(open_vault):
    decision = "The provider runs it for us from now on, so we have no machines to patch."
    record = "# 25. Use Redis\n\nDate: 2019-06-24\n\n## Status\n\nAccepted\n\n## Decision\n\n"
    open_vault.write("0025-use-redis.md", record + decision)
    open_vault.write("Sam.md", "## Allergy\n\nPeanuts\n\n## Work\n\nRuns the depot in Leeds.")
    open_vault.sync()

    def shown(query, mode="hybrid"):
        return open_vault.call("search", query=query, mode=mode)["results"][0]

    for mode in ("hybrid", "keyword", "semantic"):
        for query in ("redis", "redis sidecar"):
            result = shown(query, mode)
            assert (result["text"], result["heading"], result["line"]) == (decision, "Decision", 9)
    assert shown("redis status")["text"] == "Accepted"
    assert "Peanuts" in shown("which nuts is Sam unable to eat")["text"]


@pytest.mark.parametrize("query", ["dns", "routing", "decision", "zones", "terraform"])
def test_a_fragment_gives_way_to_prose_that_has_the_same_words(open_vault, query):
    prose = "Each stack has two zones, to which Terraform adds the records of its services."
    open_vault.write(
        "decisions/0015-dns.md",
        "# 15. Routing\n\nDate: 2018-03-06\n\n## Status\n\nAccepted\n\n"
        "Amends 10. Terraform directory structure\n\n## Decision\n\n![DNS](dns.jpg)\n\n"
        f"### Diagram\n\n![Zones](zones.jpg)\n\n### Stacks\n\n{prose}",
    )
    open_vault.sync()
    for mode in ("hybrid", "keyword"):
        result = open_vault.call("search", query=query, mode=mode)["results"][0]
        assert result["heading"] == "Stacks" and result["text"].endswith(prose)
        assert query != "dns" or result["text"] == prose


def test_the_end_of_a_dense_chunk_is_embedded(open_vault):
    noise = " ".join("x.y,z;" for _ in range(60))  # a token for each character, past the window
    open_vault.write("1/a.md", noise + " The volcano erupted and lava buried the village.")
    open_vault.write("2/a.md", noise + " The accountant filed the quarterly tax return.")
    open_vault.sync()
    assert open_vault.find("eruption", "semantic")[0] == "1/a.md"
    assert open_vault.find("taxes", "semantic")[0] == "2/a.md"


def test_a_result_is_the_matching_passage(open_vault):
    sections = [f"# Part {i}\n\nThe committee met again, as usual.\n" for i in range(80)]
    sections[57] = "# Odd\n\nThe committee met a Quokka.\n"
    open_vault.write("long.md", "".join(sections))
    open_vault.write("near.md", "Wallabies, wombats and other small marsupials.")
    open_vault.sync()
    result = open_vault.call("search", query="quokkas", highlight=True, explain=True)["results"][0]
    assert (result["path"], result["heading"], result["line"]) == ("long.md", "Odd", 172)
    assert result["matched"] == ["Quokka"]
    assert sum(result["signals"].values()) == pytest.approx(result["score"], abs=0.01)


def test_filters_apply_before_the_cut(open_vault):
    for number in range(250):
        open_vault.write(f"many/{number}.md", "---\ndate: 2026-05-01\n---\nGarden garden garden.")
    header = (
        'tags: [plants/trees]\nmetadata: {type: Log}\nproject: "[[Eden]]"\nn: 3\ndate: 2020-02-02'
    )
    open_vault.write("Few/it.md", f"---\n{header}\n---\n{'Taxes are due. ' * 30} garden")
    open_vault.sync()
    filters = [
        {"folder": "few/"},
        {"tag": "#plants"},
        {"type": "log"},
        {"project": "eden"},
        {"properties": {"n": 3}},
        {"properties": {"N": ""}},
        {"since": "2020-02-02", "until": "2020-02-02"},
    ]
    for mode in ("keyword", "hybrid", "semantic"):
        assert [open_vault.find("garden", mode, **f) for f in filters] == [["Few/it.md"]] * 7
    assert open_vault.find("garden", folder="Fe") == []


def test_a_folder_is_matched_however_its_path_is_typed(open_vault):
    open_vault.write("Few/Deep/it.md", "A garden.")
    open_vault.write("Top.md", "A garden.")
    open_vault.sync()
    for whole_vault in (".", "./", "/", "Few/.."):
        assert len(open_vault.find("garden", folder=whole_vault)) == 2
    for folder in ("./Few/.", "Few//Deep", "/few/deep/"):
        assert open_vault.find("garden", folder=folder) == ["Few/Deep/it.md"]
    open_vault.set("claude.exclude", ".")
    open_vault.sync()
    assert open_vault.find("garden", for_claude=True) == []


def test_a_search_that_only_the_journal_can_answer_lists_each_note_once(open_vault):
    open_vault.write("Rye.md", "Baking rye bread.")
    open_vault.write("Talk.md", "---\ntype: claude-journal\n---\nBaking rye bread with a starter.")
    open_vault.sync()
    assert open_vault.find("rye bread", "hybrid", type="claude-journal") == ["Talk.md"]
    assert open_vault.find('"with a starter"', "hybrid") == ["Talk.md"]


def test_a_superseded_note_ranks_below_its_successor(open_vault):
    open_vault.write("old.md", '---\nsuperseded_by: "[[new]]"\n---\nWe deploy on Fridays.')
    open_vault.write("new.md", "Releases moved to the start of the week.")
    open_vault.sync()
    results = open_vault.call("search", query="We deploy on Fridays")["results"]
    assert [(r["path"], r.get("superseded_by")) for r in results] == [
        ("new.md", None),
        ("old.md", "new"),
    ]


def test_related_finds_the_solution_linked_to_the_problem(open_vault):
    open_vault.write("Problem.md", "The monitor shows no CPU load for new hosts.")
    open_vault.write("Fix.md", '---\nsolves: "[[Problem]]"\n---\nArthur wrote a template.')
    for number in range(8):
        open_vault.write(f"{number}.md", f"Host {number} has a quiet CPU fan and a monitor stand.")
    open_vault.sync()
    query = "monitor shows no CPU load"
    assert "Fix.md" not in open_vault.find(query, "hybrid", k=3)
    results = open_vault.call("search", query=query, k=3, related=True)["results"]
    vias = {result["path"]: result.get("via") for result in results}
    assert vias["Fix.md"] == {"source": "Fix.md", "type": "SOLVES", "target": "Problem.md"}


def test_similar_leaves_out_what_is_linked_already(open_vault):
    open_vault.write("Rye.md", "Baking rye bread with a sourdough starter. [[Wheat]]")
    open_vault.write("Wheat.md", "Baking wheat bread.")
    open_vault.write("Spelt.md", "Spelt loaves rise quickly in the oven.")
    open_vault.write("Tax.md", "The return is due in April.")
    open_vault.write("Talk.md", "---\ntype: claude-journal\n---\nBaking rye bread with a starter.")
    open_vault.sync()
    paths = [result["path"] for result in open_vault.call("similar", note="Rye")["results"]]
    assert paths[0] == "Spelt.md"
    assert not {"Rye.md", "Wheat.md", "Talk.md"} & set(paths)


def test_a_short_note_that_shares_no_word_with_the_query_is_in_the_first_ten(open_vault):
    for number in range(14):
        text = f"Use view {number} to sort and filter the rows of a database of your books. "
        open_vault.write(f"View {number}.md", text * 6)
    open_vault.write("Backend.md", "We chose Convex as our backend.")
    open_vault.write("Cake.md", "Whisk the eggs before adding the flour.")
    open_vault.sync()
    results = open_vault.call("search", query="which database do we use", k=20)["results"]
    paths = [result["path"] for result in results]
    assert paths.index("Backend.md") == 9 and "Cake.md" not in paths[:14]
    assert results == sorted(results, key=lambda result: -result["score"])
    assert "Backend.md" not in open_vault.find("sort and filter the rows of my books", "hybrid")


@pytest.mark.parametrize(
    ("typed", "edits"),
    [("backup", 0), ("bakcup", 1), ("bckup", 1), ("backups", 1), ("bakcpu", 2), ("bishop", 3)],
)
def test_edits_are_counted_up_to_a_limit(typed, edits):
    assert edit_distance(typed, "backup", 2) == edit_distance("backup", typed, 2) == edits


def test_deep_reranks_english_and_leaves_other_languages_alone(filled):
    found = filled.call("search", query="how should names be written", mode="deep", explain=True)
    assert (found["mode"], found["results"][0]["path"]) == ("deep", "style.md")
    assert found["results"][0]["signals"]["reranker"] > 0
    query = "qual foi a decisão da equipe"
    assert (
        filled.call("search", query=query, mode="deep")["results"]
        == filled.call("search", query=query)["results"]
    )


def test_deep_keeps_the_rules_for_the_journal_for_dates_and_for_outdated_notes(open_vault):
    yesterday = datetime.date.today() - datetime.timedelta(1)
    asked = "How do we deploy the shop to production?"
    open_vault.write("Talk.md", f"---\ntype: claude-journal\n---\n{asked} We deploy it by hand.")
    open_vault.write("Old.md", f'---\nsuperseded_by: "[[Releases]]"\n---\n{asked} On Fridays.')
    open_vault.write("Releases.md", "The pipeline deploys the shop when a tag is pushed.")
    open_vault.write(f"Daily/{yesterday}.md", "Fixed the importer.")
    open_vault.write(f"Daily/{yesterday - datetime.timedelta(1)}.md", "Worked on the export.")
    open_vault.sync()
    found = open_vault.call("search", query=asked, mode="deep")
    scores = [result["score"] for result in found["results"]]
    assert (found["mode"], found["results"][0]["path"]) == ("deep", "Releases.md")
    assert scores == sorted(scores, reverse=True)
    assert open_vault.find("what did I work on yesterday", "deep")[0] == f"Daily/{yesterday}.md"


def test_a_query_about_yesterday_finds_that_daily_note(open_vault):
    days = [datetime.date.today() - datetime.timedelta(back) for back in range(6)]
    for day in days:
        open_vault.write(f"Daily/{day}.md", "Worked on the importer.")
    open_vault.sync()
    assert open_vault.find("what did I work on yesterday", "hybrid")[0] == f"Daily/{days[1]}.md"


def test_the_question_and_the_fault_survive_a_pasted_log():
    log = [f"2026-01-01 10:00:{i % 60:02} INFO request {i} served in 3ms" for i in range(2000)]
    log[900] = "2026-01-01 10:00:00 ERROR connection pool exhausted"
    kept = condense_prompt("\n".join([*log, "Why does checkout fail?", *log]))
    assert kept == "Why does checkout fail?\nERROR connection pool exhausted"
    assert condense_prompt("\n".join(log[:99]) + " why is this slow?") == "why is this slow?"
    assert len(condense_prompt("x" * 100_000)) <= SHORT_CHARS


def test_eval_scores_a_query_file(filled):
    rows = [
        {"query": "kubernetes", "relevant": ["K8s.md"]},
        {"query": "zebra", "relevant": ["c.md"]},
    ]
    result = filled.call("eval", queries=rows, mode="keyword")
    assert (result["ndcg"], result["recall"], result["missed"]) == (0.5, 0.5, ["zebra"])


@given(
    st.text(st.sampled_from('"()*:^~-+\\#/ aé字1\0\n') | st.characters(codec="utf-8"), max_size=30)
)
def test_no_query_is_a_syntax_error(filled, query):
    if query.strip():
        assert set(filled.find(query, "hybrid", related=True)) <= NOTES.keys()
    else:
        with pytest.raises(NotewatchError, match="empty"):
            filled.find(query)


@pytest.mark.parametrize("method", ["search", "list", "tasks"])
def test_a_folder_or_tag_that_no_note_has_is_named(open_vault, method):
    open_vault.write("Work/Plan.md", "A garden. #plan/spring")
    open_vault.write("Diary/Monday.md", "A garden. #mood")
    open_vault.set("claude.exclude", "Diary")
    open_vault.sync()

    def warnings(**filters):
        query = {"query": "garden", "mode": "keyword"} if method == "search" else {}
        return " ".join(open_vault.call(method, for_claude=True, **query, **filters)["warnings"])

    assert not warnings(folder="work", tag="plan", until="2000-01-01")
    assert "folder 'Wrok'" in warnings(folder="Wrok") and "tag 'paln'" in warnings(tag="paln")
    # Claude cannot tell what is held back from what does not exist.
    absent = warnings(folder="Wrok", tag="paln").replace("Wrok", "Diary").replace("paln", "mood")
    assert warnings(folder="Diary", tag="mood") == absent
