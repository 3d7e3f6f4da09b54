from tests.support.openai_mock import OpenAiMock
from tests.support.openai_reader import read


def test_a_cached_fact_goes_once_the_text_that_it_quotes_is_masked(vault):
    rows = "".join(f"| host{n} | none |\n" for n in range(150)) + "| router | Gull9wing |\n"
    vault.set("embedding.provider", "none")
    with OpenAiMock(read) as api:
        api.serve(vault, background=False)
        with vault.opened():
            for column, is_shown in (("nickname", True), ("password", False)):
                vault.write("hosts.md", f"| host | {column} |\n|-|-|\n{rows}\nAda uses Grafana.")
                vault.call("enrich")
                query = "MATCH (e:Entity) RETURN e.name"
                names = vault.call("graph query", query=query, for_claude=True)["rows"]
                assert (["Gull9wing"] in names, ["Grafana"] in names) == (is_shown, True)
