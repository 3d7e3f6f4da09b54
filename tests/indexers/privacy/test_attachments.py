from hypothesis import given
from hypothesis import strategies as st

from indexers.privacy.attachments import AttachmentVisibility
from indexers.privacy.audience import Audience
from indexers.vault.references import References
from indexers.vault.resolver import Resolver

FILES = ["a.pdf", "b.png", "one.canvas", "two.canvas"]


def visibility(known, secret):
    resolver = Resolver()
    for file in FILES:
        resolver.add(file)

    def parsed(sources):
        return {
            source: References(tuple((t.lstrip("!"), t.startswith("!")) for t in targets))
            for source, targets in sources.items()
        }

    return AttachmentVisibility(resolver, parsed(known), parsed(secret))


def test_a_link_decides_only_for_a_file_that_nobody_embeds():
    assert visibility({"open.md": ["a.pdf"]}, {"diary.md": ["!a.pdf"]}).private == {"a.pdf"}
    assert visibility({"open.md": ["!a.pdf"]}, {"diary.md": ["!a.pdf"]}).private == set()
    assert visibility({}, {"diary.md": ["a.pdf"]}).private == {"a.pdf"}


def test_privacy_passes_through_canvases_and_their_loops():
    canvases = {"one.canvas": ["!two.canvas"], "two.canvas": ["!one.canvas", "!a.pdf"]}
    assert visibility(canvases, {}).private == set()
    assert visibility(canvases, {"diary.md": ["!one.canvas"]}).private == set(FILES) - {"b.png"}


embeds = st.lists(st.sampled_from([f"!{file}" for file in FILES]), max_size=3)


@given(st.dictionaries(st.sampled_from(["open.md", "Work/a.md", *FILES[2:]]), embeds), embeds)
def test_a_restricted_folder_holds_back_what_a_private_one_would(known, diary):
    work = {path: targets for path, targets in known.items() if path.startswith("Work/")}
    rest = {path: targets for path, targets in known.items() if path not in work}
    kept = visibility(known, {"diary.md": diary})
    private = visibility(rest, {"diary.md": diary, **work}).private
    assert kept.private | set(kept.embedded_only_in(["work"], Audience.CLAUDE)) == private
