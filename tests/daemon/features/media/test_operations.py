import io
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
from PIL import ExifTags, Image

from indexers.base.errors import NotewatchError
from tests.support.loopback import LoopbackServer
from tests.support.minio import Minio, fetch
from tests.support.openai_mock import OpenAiMock, blank
from tests.support.pictures import drawn, picture, saved
from tests.support.vault import eventually

ANSWER = {
    "title": "Quarterly sales chart",
    "description": "A bar chart of sales by month. They slump in spring.",
    "text": "Revenue",
    "tags": ["Bar Chart", "#sales"],
}


@pytest.fixture
def vault(vault):
    vault.set("embedding.provider", "none")
    vault.write("Home.md", "Welcome.")
    return vault


@pytest.fixture
def outside(tmp_path):
    def write(name, data=None):
        (tmp_path / name).write_bytes(data or picture(f"Revenue {name.partition('.')[0]}"))
        return str(tmp_path / name)

    return write


@pytest.fixture
def api():
    with OpenAiMock(lambda request: ANSWER if request.images else blank(request.schema)) as api:
        yield api


def looked_at(api):
    return [request for request in api.requests if request.images]


def test_the_command_adds_a_file_or_a_url_with_no_daemon(vault, outside, tmp_path):
    outside("north.png")
    outside("south.png")
    added = vault.cli("image", "add", "north.png", cwd=tmp_path)
    assert (added["path"], added["image"]) == ("Images/north.md", "Images/north.png")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with LoopbackServer(handler) as server:
        url = f"{server.url}/south.png"
        assert vault.cli("image", "add", url + "?token=abc")["source"] == url
    assert "Images/south.md" in vault.run("image", "list").stdout
    assert "has a note already" in vault.run("image", "add", tmp_path / "north.png").stdout


@pytest.mark.parametrize("login", ["ada:secret", ":secret"])
def test_a_url_with_a_password_is_refused(open_vault, outside, tmp_path, login):
    outside("north.png")
    with LoopbackServer(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        url = server.url.replace("://", f"://{login}@")
        with pytest.raises(NotewatchError, match="without a password"):
            open_vault.call("image add", source=f"{url}/north.png")


def test_only_the_user_brings_back_a_deleted_note(open_vault, outside):
    vault, source = open_vault, outside("north.png")
    path = vault.call("image add", source=source)["path"]
    vault.call("forget", note=path)
    with pytest.raises(NotewatchError, match="was deleted"):
        vault.call("image add", source=source, for_claude=True)
    assert vault.call("image add", source=source)["path"] == path
    assert [file.name for file in (vault.root / "Images").glob("*.png")] == ["north.png"]


def test_claude_can_add_only_real_images_that_it_may_see(open_vault, outside, tmp_path):
    vault = open_vault
    vault.set("claude.exclude", '["Health"]')
    for path in ("Health/a.png", ".git/b.png", "Files/c.png", "Files/d.png", "Files/open.png"):
        vault.write(path, picture(path))
    vault.write("Diary.md", "---\nprivate: true\n---\n![[c.png]]")
    vault.write("Health/Visit.md", "![[d.png]]")
    (tmp_path / "link.png").symlink_to(vault.root / "Health/a.png")
    refused = {
        "http://127.0.0.1:9/a.png": "user's own",
        outside("key.png", b"-----BEGIN KEY-----"): "Not a PNG",
        str(tmp_path): "regular file",
        "missing.png": "cannot be read",
        "Health/a.png": "excluded",
        str(tmp_path / "link.png"): "excluded",
        ".git/b.png": "excluded",
        "Files/c.png": "private",
        "Files/d.png": "excluded",
    }
    for source, cause in refused.items():
        with pytest.raises(NotewatchError, match=cause):
            vault.call("image add", source=source, for_claude=True)
    assert not (vault.root / "Images").exists()
    added = vault.call("image add", source="Files/open.png", for_claude=True)
    assert added["image"] == "Files/open.png"


def test_an_image_that_claude_reads_is_filed_only_if_asked_for(vault, outside):
    vault.start().sync()
    vault.hook("PostToolUse", tool_name="Read", tool_input={"file_path": outside("north.png")})
    vault.set("images.from_claude", "true")
    vault.hook("PostToolUse", tool_name="Read", tool_input={"file_path": outside("south.png")})
    assert eventually(lambda: vault.find("revenue"), 120) == ["Images/south.md"]


def test_a_model_describes_a_small_copy_without_its_place_once(open_vault, outside, api):
    vault = open_vault
    api.serve(vault, background=False)
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    photo = saved(drawn("Revenue fell").resize((3200, 800)), "JPEG", exif=exif)
    added = vault.call("image add", source=(source := outside("IMG_7.jpg", photo)))
    assert (added["title"], added["model"]) == ("Quarterly sales chart", "small")
    assert vault.find("slump", tag="bar-chart") == vault.find("fell") == [added["path"]]
    [request] = api.requests
    sent = Image.open(io.BytesIO(request.images[0]))
    assert sent.width == 1568 and not sent.getexif()
    assert vault.call("image add", source=source, model="large")["model"] == "large"
    assert vault.call("image add", source=source, model="small")["model"] == "small"
    assert [request.body["model"] for request in api.requests] == ["small", "large"]


def test_earlier_notes_gain_a_description_unless_edited_or_excluded(vault, outside, api):
    vault.set("llm.exclude", '["Bank"]')
    vault.write("Bank/west.png", picture("Revenue west"))
    vault.start()
    for source in (outside("north.png"), outside("south.png"), "Bank/west.png"):
        vault.call("image add", source=source)
    vault.write("Images/south.md", edited := vault.read("Images/south.md") + "Mine.")
    vault.sync()
    api.serve(vault)
    assert eventually(lambda: vault.find("slump"), 60) == ["Images/north.md"]
    warnings = vault.call("image add", source=outside("south.png"), model="large")["warnings"]
    assert "edited" in warnings[0]
    assert vault.read("Images/south.md") == edited and len(looked_at(api)) == 1


def test_the_cap_and_bad_answers_leave_a_searchable_note(open_vault, outside, api):
    vault = open_vault
    api.serve(vault, background=False, daily_calls=0)
    added = vault.call("image add", source=outside("north.png"))
    assert added["warnings"] and not api.requests
    vault.set("llm.daily_calls", 10)
    api.script = [
        "I cannot see images.",
        ANSWER | {"description": "Give a short title, a description"},
    ]
    for _ in range(2):
        assert vault.app.descriptions.describe_all() == 0
    assert len(api.requests) == 2
    assert "No description" in vault.problems()["Images/north.md"]
    assert vault.find("revenue") == ["Images/north.md"]
    vault.set("llm.model", "large")
    assert vault.app.descriptions.describe_all() == 1
    assert vault.problems() == {}


def test_stopping_enrich_stops_its_descriptions_of_images(open_vault, api, outside):
    for name in ("north.png", "south.png"):
        open_vault.call("image add", source=outside(name))
    api.serve(open_vault, background=False)
    answer = api.answer

    def stop_at_a_picture(request):
        if request.images:
            open_vault.call("enrich stop")
        return answer(request)

    api.answer = stop_at_a_picture
    assert open_vault.call("enrich")["images"] == 1


def test_an_outage_only_delays_uploads_and_a_private_note_takes_its_image_back(
    vault, outside, tmp_path
):
    with Minio(tmp_path / "minio") as server:
        server.serve(vault)
        server.stop()
        vault.start()
        added = vault.call("image add", source=outside("north.png"))
        eventually(lambda: "does not answer" in vault.problems().get("", ""))
        assert vault.find("revenue") == ["Images/north.md"]
        server.start()
        assert eventually(server.keys, 120) == [f"images/{added['hash']}.png"]
        for name in ("north", "Images/north.png", added["hash"]):
            assert fetch(vault.cli("image", "url", name)["url"]) == picture("Revenue north")
        vault.call("edit", note="north", properties={"private": True})
        eventually(lambda: not server.keys())
        assert "No such image" in vault.run("image", "url", "north").stderr
