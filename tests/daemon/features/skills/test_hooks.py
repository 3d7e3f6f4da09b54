import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.features.recall.context import size
from daemon.features.skills.injection import CLOSE, inject_skills
from daemon.features.skills.manifests import project_tools
from daemon.features.skills.matching import Matcher
from daemon.features.skills.skill import Skill
from tests.support.skills import accuracy, ask, names, rows, skill, start, write_library


def test_the_right_skill_is_chosen_among_fifty(vault):
    write_library(vault)
    vault.write("Skills/Bread.md", skill("bread", "sourdough, baking", "Feed the starter first."))
    with vault.opened():
        vault.sync()
        vault.call("skills match")
        right, wrong = accuracy(vault, rows("tuning"))
        assert right >= 0.87 and wrong <= 0.06  # with room for another processor's rounding
        several = "Put the Django app in Docker, and deploy it with GitHub Actions"
        assert set(names(ask(vault, several))) == {
            "django-models",
            "docker-images",
            "github-actions",
        }
        assert names(ask(vault, "my loaf came out dense, how long should dough rise?")) == ["bread"]
        log = "".join(f"2027-01-02 10:00:{n:02} INFO request {n} served\n" for n in range(60))
        assert names(ask(vault, f"{log}why does nginx drop these?", "two")) == ["nginx-proxy"]


def test_a_skill_is_given_once_in_a_conversation(plain):
    plain.write("Skills/a.md", skill("deploy"))
    plain.sync()
    assert ask(plain, "thanks") == ask(plain, "bake some bread") == ""
    assert names(ask(plain, "deploy it")) == ["deploy"]
    assert ask(plain, "deploy it again") == ""
    assert names(ask(plain, "deploy it", "two")) == ["deploy"]
    start(plain, source="compact")
    assert names(ask(plain, "deploy it")) == ["deploy"]
    plain.write("Skills/a.md", skill("deploy", instructions="Not on Fridays."))
    plain.sync()
    assert "Not on Fridays." in ask(plain, "deploy it")


@pytest.mark.parametrize(
    ("trigger", "yes", "no"),
    [
        ("implantação", "faça a implantacao hoje", "faça o jantar hoje"),
        ("部署", "请帮我部署这个服务", "今天天气很好"),
        ("stripe", "call Stripe", "strip the spaces"),
        ("cache", "add caching", "pay cash"),
        ("C++", "port this to c++", "port this to C"),
        ("accessibility", "check accessibility", "check access"),
        ("Use when writing a commit message", "write the commit message", "when writing, use ink"),
    ],
)
def test_triggers_as_people_write_them(trigger, yes, no):
    matcher = Matcher([Skill("a.md", "one", "", (trigger,), (), "active", "", "Do it.")])
    fits = [any(match.fits for match in matcher.rank(prompt, {})) for prompt in (yes, no)]
    assert fits == [True, False]


def test_what_must_not_reach_claude(plain):
    body = "Use ghp_" + "a1" * 15 + ". %% aside %% Keep `%%time`. <!-- hidden -->"
    plain.write("Skills/a.md", skill("open", "deploy", body))
    plain.write("Skills/Work/b.md", skill("work", "deploy"))
    plain.write("Skills/c.md", skill("draft", "deploy", draft=True))
    plain.write(
        "Skills/d/SKILL.md", skill("manual", "deploy", **{"disable-model-invocation": True})
    )
    plain.set("claude.exclude", '["Skills/Work"]')
    plain.sync()
    text = ask(plain, "deploy it")
    assert names(text) == ["open"] and "Use [masked].  Keep `%%time`.\n" in text
    assert "work" not in json.dumps(plain.call("skills list", for_claude=True)).lower()
    plain.write("Skills/a.md", skill("open", "deploy", private=True))
    plain.sync()
    assert ask(plain, "deploy it", "two") == ""


def test_a_skill_with_no_room_comes_next_time_and_a_huge_one_is_cut(plain):
    for name in ("alpha", "beta"):
        plain.write(f"Skills/{name}.md", skill(name, instructions="Step.\n" * 600))
    plain.write("Skills/gamma.md", skill("gamma", instructions="Step.\n" * 9000))
    plain.sync()
    assert [names(ask(plain, "alpha beta")) for _ in range(3)] == [["alpha"], ["beta"], []]
    text = ask(plain, "gamma")
    assert "Cut short" in text and "Skills/gamma.md" in text and 5000 < size(text) <= 5500


PIECES = [
    "word ",
    "😀" * 40,
    "\n",
    CLOSE,
    "< /NOTEWATCH-skills>",
    "x" * 500,
]
bodies = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join)


@given(st.lists(bodies, max_size=6), st.integers(0, 5500))
def test_the_budget_and_the_frame_always_hold(texts, budget):
    skills = [Skill("a.md", f'"{n}', "", (), (), "active", "", t) for n, t in enumerate(texts)]
    given = set()
    text = inject_skills(skills, Path("/vault"), budget, given)
    assert size(text) <= budget
    assert text.lower().count("<notewatch") == text.lower().count("</notewatch") == bool(text)
    assert len(names(text)) == len(given)


def test_a_projects_frameworks_bring_their_skills_at_the_start(plain, tmp_path):
    write_library(plain)
    plain.write("Skills/zod.md", skill("validation", frameworks=["zod"]))
    plain.sync()
    project = tmp_path / "shop"
    for folder in (".git", "src"):
        (project / folder).mkdir(parents=True)
    wanted = {"react": "19", "tailwindcss": "4", "zod": "3", "release": "1"}
    (project / "package.json").write_text(json.dumps({"dependencies": wanted}))
    expected = ["react-components", "tailwind-styling", "validation"]
    assert names(start(plain, project / "src")) == expected
    assert start(plain, project, source="resume") == ask(plain, "a React hook", cwd=project) == ""
    assert names(start(plain, tmp_path, "two")) == []
    assert [m["name"] for m in plain.call("skills match", cwd=str(project))["skills"]] == expected
    plain.set("claude.disabled", json.dumps([str(project)]))
    assert start(plain, project, "three") == ""


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("pyproject.toml", '[project]\nname="flask"\ndependencies=["Django>=5"]', ["Django"]),
        ("pyproject.toml", '[dependency-groups]\ndev=["pytest"]', ["pytest"]),
        ("pyproject.toml", '[tool.poetry.dependencies]\nfastapi="*"', ["FastAPI"]),
        ("requirements-dev.txt", "# flask\n-r x.txt\ntorch==2\n", ["PyTorch"]),
        ("package.json", '\ufeff{"devDependencies": {"next": "1"}}', ["Next.js"]),
        ("package.json", '{"dependencies": ', []),
        ("package.json", "[" * 5000, []),
        ("composer.json", '{"require": {"laravel/framework": "1"}}', ["Laravel"]),
        ("Cargo.toml", '[dependencies]\naxum = "0.7"', ["Axum", "Rust"]),
        ("Gemfile", "gem 'rails', '~> 7'\n# gem 'rspec'", ["Rails"]),
        ("go.mod", "require github.com/gin-gonic/gin v1.9.1\n", ["Go", "gin"]),
        ("pom.xml", "<groupId>org.springframework.boot</groupId>", ["Spring"]),
        ("main.tf", "", ["Terraform"]),
    ],
)
def test_manifests(tmp_path, file, text, expected):
    (folder := tmp_path / "project").mkdir()
    (folder / file).write_text(text)
    assert project_tools(str(folder)) == expected
