import os
import sys

import pytest

from indexers.base import files, platform
from indexers.base.errors import NotewatchError
from indexers.base.files import create_file, update_file


@pytest.fixture
def file(home, monkeypatch):
    monkeypatch.setattr(files, "_WRITER_TIMEOUT_SECONDS", 0)  # these writers never close
    (home / "a.md").write_bytes(b"one\n")
    return home / "a.md"


def after_the_rename(monkeypatch, action):
    replace, once = os.replace, [action]

    def replace_and_act(source, target):
        replace(source, target)
        if once:
            once.pop()()

    monkeypatch.setattr(os, "replace", replace_and_act)


@pytest.mark.parametrize("has_links", [True, False])
def test_creating_never_overwrites(file, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(FileExistsError):
        create_file(file, b"two")
    create_file(file.with_name("b.md"), b"two")
    assert {f.name: f.read_bytes() for f in file.parent.iterdir()} == {
        "a.md": b"one\n",
        "b.md": b"two",
    }


def test_a_save_during_the_change_is_not_lost(file):
    def change(data):
        if data == b"one\n":
            file.write_bytes(b"two\n")
        return data.upper()

    assert update_file(file, change)
    assert file.read_bytes() == b"TWO\n" and os.listdir(file.parent) == ["a.md"]


@pytest.mark.parametrize(("offset", "result"), [(4, b"ONE\ntwo\n"), (0, b"TWO\n")])
def test_a_write_to_the_old_file_is_carried_over(file, monkeypatch, offset, result):
    with open(file, "r+b") as writer:
        after_the_rename(monkeypatch, lambda: os.pwrite(writer.fileno(), b"two\n", offset))
        update_file(file, bytes.upper)
    assert file.read_bytes() == result


@pytest.mark.parametrize(("mode", "result"), [("ab", b"one\n!two\n"), ("wb", b"two\n!")])
def test_a_slow_writer_is_waited_for(file, monkeypatch, mode, result):
    if mode == "ab" and not platform.IS_LINUX:
        pytest.skip("only Linux tells whether a file is open")
    monkeypatch.setattr(platform, "_SAVE_SECONDS", 60)
    has_writer, looks = files.has_writer, []

    def write_at_the_third_look(descriptor):
        looks.append(descriptor)
        if len(looks) == 3:
            writer.write(b"two\n")
            writer.close()
        return has_writer(descriptor)

    monkeypatch.setattr(files, "_WRITER_TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(files, "has_writer", write_at_the_third_look)
    with open(file, mode) as writer:
        update_file(file, lambda data: data + b"!")
    assert file.read_bytes() == result


def test_a_writer_that_outlasts_the_update_still_appends_to_the_note(file):
    with open(file, "ab") as writer:
        update_file(file, bytes.upper)
        writer.write(b"two\n")
    assert file.read_bytes() == b"ONE\ntwo\n"


def test_a_late_write_survives_a_change_that_refuses_it(file, monkeypatch):
    def change(data):
        if data != b"one\n":
            raise NotewatchError("Changed.")
        return b"mine\n"

    with open(file, "r+b") as writer, pytest.raises(NotewatchError):
        after_the_rename(monkeypatch, lambda: os.pwrite(writer.fileno(), b"two\n", 0))
        update_file(file, change)
    assert file.read_bytes() == b"two\n"


def test_a_file_that_keeps_changing_is_left_alone(file):
    def change(data):
        file.write_bytes(data + b"x")
        return b"mine"

    with pytest.raises(NotewatchError, match="keeps changing"):
        update_file(file, change)
    assert file.read_bytes().startswith(b"one\nxx")


def test_an_update_keeps_the_inode_with_its_links_and_attributes(file):
    twin = file.with_name("twin.md")
    os.link(file, twin)
    file.chmod(0o640)
    inode = file.stat().st_ino

    for text in (b"one, and much more\n", b"1\n"):
        assert update_file(file, lambda _, text=text: text)
        assert (file.read_bytes(), twin.read_bytes()) == (text, text)
    assert (file.stat().st_ino, file.stat().st_nlink) == (inode, 2)
    assert file.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(file.parent)) == ["a.md", "twin.md"]


@pytest.mark.parametrize("has_links", [True, False])
def test_the_file_is_whole_at_every_step_where_a_crash_could_come(file, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    seen = set()
    sys.setprofile(lambda *_: seen.add(file.read_bytes()))
    try:
        update_file(file, lambda _: b"1\n")
    finally:
        sys.setprofile(None)
    assert seen == {b"one\n", b"1\n"}


def test_a_line_added_while_the_copy_stands_in_is_kept(file, monkeypatch):
    def append():
        with open(file, "ab") as writer:
            writer.write(b"two\n")

    inode = file.stat().st_ino
    after_the_rename(monkeypatch, append)
    update_file(file, bytes.upper)
    assert (file.read_bytes(), file.stat().st_ino) == (b"ONE\ntwo\n", inode)


def test_a_read_only_file_is_refused(file):
    file.chmod(0o444)
    assert not update_file(file, bytes.lower)
    with pytest.raises(NotewatchError, match="read-only"):
        update_file(file, bytes.upper)
    assert file.read_bytes() == b"one\n"
