import hashlib
import os
import time

import pytest

from daemon.features.media import drop_sweep, image_filer
from daemon.features.media.image_records import ImageRecords
from daemon.features.notes.editor import NoteEditor
from indexers.base.errors import NotewatchError
from indexers.media.images.reader import MediaReader
from tests.support.pictures import HEIC, picture
from tests.support.vault import eventually

CHART = picture("Revenue fell in March")
NOTE = "Images/Revenue fell in March.md"


@pytest.fixture(scope="module")
def shared_reader():
    yield (reader := MediaReader(ocr_threads=1))
    reader.close()


@pytest.fixture
def vault(vault, shared_reader, monkeypatch):
    """The tests share one real worker, which takes longer to start than they take to run."""
    borrowed = MediaReader()
    monkeypatch.setattr(borrowed, "_request", shared_reader._request)
    monkeypatch.setattr(image_filer, "MediaReader", lambda **_: borrowed)
    vault.set("embedding.provider", "none")
    vault.set("images.settle_seconds", 0.1)
    vault.write(".obsidian/app.json", '{"attachmentFolderPath": "Files"}')
    vault.write("Home.md", "Welcome.")
    return vault


def sweep(vault):
    """Until no file is waiting."""
    vault.sync()
    stage = vault.app.images
    eventually(lambda: stage.run_now() and not stage.health().backlog)
    vault.sync()


def files(vault):
    paths = (str(f.relative_to(vault.root)) for f in vault.root.rglob("*") if f.is_file())
    return {path for path in paths if path not in (".obsidian/app.json", "Home.md", "MEMORY.md")}


def test_a_dropped_picture_becomes_a_note_like_any_other(open_vault):
    vault, name = open_vault, "Screenshot 2026-03-01 at 9.41.07\u202fAM.png"
    dropped = vault.write(f"Image drop/{name}", data := picture("Revenue fell in March", "JPEG"))
    os.utime(dropped, (0, time.mktime((2026, 3, 1, 9, 41, 7, 0, 0, -1))))
    sweep(vault)
    copy = "Files/Screenshot 2026-03-01 at 9.41.07 AM.jpg"
    assert files(vault) == {copy, NOTE}
    assert (vault.root / copy).read_bytes() == data
    assert vault.call("image list")["images"] == [
        {
            "path": NOTE,
            "image": copy,
            "title": "Revenue fell in March",
            "description": "Image that reads: Revenue fell in March",
            "source": name,
            "taken": "2026-03-01T09:41:07",
            "hash": hashlib.sha256(data).hexdigest(),
            "model": "rapidocr",
        }
    ]
    assert vault.app.ocr.run_now()
    assert (
        vault.find("the chart where revenue fell", tag="image") == vault.find("revenue") == [NOTE]
    )
    assert vault.call("links", note=NOTE)["outgoing"] == [copy]
    assert "Revenue fell" in vault.read("MEMORY.md")


@pytest.mark.parametrize(
    ("setting", "folder"),
    [("/", ""), ("./", "Images/"), ("./assets", "Images/assets/"), ("../out", "Images/")],
)
def test_the_copy_goes_where_obsidian_would_put_it(open_vault, setting, folder):
    open_vault.write(".obsidian/app.json", f'{{"attachmentFolderPath": "{setting}"}}')
    open_vault.write("Image drop/Trip/IMG_1.HEIC", HEIC.read_bytes())
    sweep(open_vault)
    assert files(open_vault) == {f"{folder}IMG_1.heic", "Images/Harbour ferry timetable.md"}


def test_the_same_bytes_give_one_note_and_a_namesake_keeps_its_links(open_vault):
    vault = open_vault
    vault.write("Old/Deep/1.png", picture("Another"))
    vault.write("Image drop/1.png", CHART)
    vault.write("Image drop/2.png", CHART)
    sweep(vault)
    short = hashlib.sha256(CHART).hexdigest()[:8]
    assert files(vault) == {"Old/Deep/1.png", f"Files/1 {short}.png", NOTE}


def test_an_edited_note_is_kept_and_a_deleted_or_private_one_does_not_come_back(open_vault):
    vault = open_vault
    vault.write("Image drop/1.png", CHART)
    sweep(vault)
    vault.write(NOTE, edited := vault.read(NOTE) + "\nMy remark.")
    vault.write("Image drop/2.png", CHART)
    sweep(vault)
    assert (vault.read(NOTE), files(vault)) == (edited, {"Files/1.png", NOTE})
    vault.write(NOTE, edited.replace("---\n", "---\nprivate: true\n", 1))
    vault.write("Image drop/3.png", CHART)
    sweep(vault)
    assert "private" in vault.problems()["Image drop/3.png"]
    (vault.root / NOTE).unlink()
    vault.write("Image drop/4.png", CHART)
    sweep(vault)
    assert files(vault) == {"Files/1.png", "Image drop/3.png", "Image drop/4.png"}
    with pytest.raises(NotewatchError, match="privacy release"):
        vault.call("image add", source="Image drop/4.png")


def test_a_deleted_note_is_made_again_only_on_request(open_vault):
    vault = open_vault
    vault.write("Image drop/1.png", CHART)
    sweep(vault)
    (vault.root / NOTE).unlink()
    vault.write("Image drop/4.png", CHART)
    sweep(vault)
    assert files(vault) == {"Files/1.png", "Image drop/4.png"}
    assert "was deleted" in vault.problems()["Image drop/4.png"]
    assert vault.call("image add", source="Image drop/4.png")["created"]
    sweep(vault)
    assert "Image drop/4.png" not in vault.problems()


def test_the_last_copy_of_a_picture_is_never_removed(open_vault):
    open_vault.write("Image drop/1.png", CHART)
    sweep(open_vault)
    (open_vault.root / "Files/1.png").rename(open_vault.root / "Image drop/2.png")
    sweep(open_vault)
    assert "missing" in open_vault.problems()["Image drop/2.png"]
    assert files(open_vault) == {"Image drop/2.png", NOTE}


def test_a_linked_file_stays_and_a_held_back_one_gets_no_note(open_vault):
    vault = open_vault
    vault.set("claude.exclude", '["Health"]')
    vault.write("Home.md", "See [the chart](Image%20drop/1.png).")
    vault.write("Diary.md", "---\nprivate: true\n---\n![[2.png]]")
    vault.write("Health/Visit.md", "![[3.png]]")
    for number, data in enumerate((CHART, picture("Secret"), picture("Ferritin")), 1):
        vault.write(f"Image drop/{number}.png", data)
    vault.sync()  # or MEMORY.md may be in the making
    before = files(vault)
    sweep(vault)
    assert files(vault) == before | {NOTE}
    assert "![[Image drop/1.png]]" in vault.read(NOTE)
    assert vault.problems() == {}


def test_a_picture_from_a_folder_kept_from_claude_stays_so(open_vault):
    open_vault.set("claude.exclude", '["Image drop/Bank"]')
    open_vault.write("Image drop/Bank/1.png", CHART)
    sweep(open_vault)
    assert open_vault.find("revenue") and not open_vault.find("revenue", for_claude=True)
    assert open_vault.call("image list", for_claude=True)["total"] == 0


def test_a_folder_outside_the_vault_is_only_read(vault, tmp_path):
    (outside := tmp_path / "Screenshots").mkdir()
    (outside / "1.png").write_bytes(CHART)
    vault.set("images.drop_folder", outside)
    with vault.opened():
        sweep(vault)
        assert files(vault) == {"Files/1.png", NOTE}
        (outside / "2.png").write_bytes(picture("Costs rose"))
        eventually(lambda: vault.find("costs"), 120)  # by its own watcher
        sweep(vault)  # which may not have finished
    (vault.root / NOTE).unlink()
    os.utime(outside / "1.png")
    with vault.opened():
        sweep(vault)
        assert NOTE not in files(vault) and vault.problems() == {}
    assert sorted(os.listdir(outside)) == ["1.png", "2.png"]


def test_unsupported_files_stay_are_named_and_wait_until_they_change(vault, monkeypatch):
    vault.write("Image drop/empty.png", b"")
    vault.write("Image drop/scan.tiff", picture("A scan", "TIFF"))
    vault.write("Image drop/readme.txt", "Not a picture, and not a problem.")
    half = vault.write("Image drop/1.png", CHART[: len(CHART) // 2])
    os.truncate(vault.write("Image drop/huge.jpg", b""), 51_000_000)
    os.mkfifo(vault.root / "Image drop/pipe.png")
    causes = {"empty.png": "empty", "scan.tiff": "Not a PNG", "1.png": "incomplete"}
    before = files(vault)
    with vault.opened():
        sweep(vault)
        problems = vault.problems()
        for name, cause in (causes | {"huge.jpg": "50 MB"}).items():
            assert cause in problems[f"Image drop/{name}"]
    with vault.opened():
        with monkeypatch.context() as patch:
            patch.delattr(drop_sweep, "read_image")
            sweep(vault)
        assert (vault.problems(), files(vault)) == (problems, before)
        with open(half, "ab") as rest:
            rest.write(CHART[len(CHART) // 2 :])
        sweep(vault)
        assert files(vault) == before - {"Image drop/1.png"} | {"Files/1.png", NOTE}
        assert len(vault.problems()) == 3


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="only Linux tells of other writers")
def test_a_file_that_is_still_open_waits_though_it_looks_whole(open_vault):
    with open(open_vault.write("Image drop/1.png", CHART), "ab") as writer:
        open_vault.sync()
        for _ in range(2):
            assert open_vault.app.images.run_now()
            time.sleep(0.2)
        assert files(open_vault) == {"Image drop/1.png"}
        writer.write(b"a motion photo's film")
    sweep(open_vault)
    assert (open_vault.root / "Files/1.png").read_bytes().endswith(b"film")


class Crash(BaseException):
    pass


STEPS = [
    (image_filer, "store_image"),
    (NoteEditor, "create"),
    (ImageRecords, "update"),
    (drop_sweep, "has_content"),
]


@pytest.mark.parametrize(("owner", "step"), STEPS)
def test_a_crash_after_any_step_loses_nothing_and_repeats_nothing(vault, monkeypatch, owner, step):
    def crash(*arguments, real=getattr(owner, step), **options):  # noqa: B008
        real(*arguments, **options)
        raise Crash

    vault.write("Image drop/1.png", CHART)
    with vault.opened() as app, monkeypatch.context() as patch:
        patch.setattr(app.images, "request", lambda *_: None)
        patch.setattr(owner, step, crash)
        with pytest.raises(Crash):
            sweep(vault)
        assert "Image drop/1.png" in files(vault)
    with vault.opened():
        sweep(vault)
    assert files(vault) == {"Files/1.png", NOTE}


def test_a_daemon_killed_again_and_again_files_each_picture_once(vault):
    pictures = {picture(f"Invoice number {number}") for number in range(100, 112)}
    vault.start().sync()
    for number, data in enumerate(pictures):
        vault.write(f"Image drop/{number}.png", data)
    for copies in (1, 4, 7):
        eventually(lambda n=copies: len(list(vault.root.glob("Files/*.png"))) >= n, 120)
        vault.kill()
        assert {file.read_bytes() for file in vault.root.rglob("*.png")} == pictures
        vault.start()
    eventually(lambda: not os.listdir(vault.root / "Image drop"), 120)
    assert sorted(f.read_bytes() for f in vault.root.rglob("*.png")) == sorted(pictures)
    assert len(list(vault.root.glob("Images/*.md"))) == vault.cli("image", "list")["total"] == 12


def test_a_secondary_an_absent_folder_and_a_wrong_one_cause_no_writes(open_vault):
    vault = open_vault
    sweep(vault)
    assert not (vault.root / "Image drop").exists()
    vault.set("role", "secondary")
    vault.write("Image drop/1.png", CHART)
    sweep(vault)
    vault.set("images.drop_folder", vault.root)
    vault.set("role", "primary")
    assert not vault.app.images.run_now()
    assert "whole vault" in vault.problems()[""]
    assert files(vault) == {"Image drop/1.png"}
