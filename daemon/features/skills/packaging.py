"""The files that a skill has as a native skill."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from daemon.features.notes.header import compose, set_property
from daemon.features.skills.native import Files
from daemon.features.skills.skill import Skill, is_package, slug
from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.index.view import VaultView
from indexers.privacy.masking import mask_secrets
from indexers.vault.exclusions import Exclusions
from indexers.vault.paths import is_note_path
from indexers.vault.text import decode, read_bytes, sniff
from indexers.vault.walk import walk

MAX_FILES, MAX_BYTES = 500, 50_000_000
_DESCRIPTION_CHARS = 1024
# Digests of files that need no masking. Every copy is checked each minute, and masking is slow.
_clean_files: set[int] = set()


def native_files(view: VaultView, skills_folder: str, skill: Skill) -> Files:
    description = skill.description
    if skill.triggers and not is_package(skill.path):  # Claude Code chooses by the description
        description = f"{description.rstrip('.')}. Use for: {', '.join(skill.triggers)}."
    # Its own header may hold Claude Code's settings, such as `allowed-tools`.
    header = skill.header + "\n" if is_package(skill.path) and skill.header else compose({}, "")
    header = set_property(header, "description", description[:_DESCRIPTION_CHARS])
    header = set_property(header, "name", slug(skill.name))
    if skill.state == "manual":
        header = set_property(header, "disable-model-invocation", True)
    text = f"{header}\n{skill.instructions}\n"
    files = _supporting_files(view, skills_folder, skill) if is_package(skill.path) else {}
    return files | {"SKILL.md": (text.encode(), 0o600)}


def _supporting_files(view: VaultView, skills_folder: str, skill: Skill) -> Files:
    """Returns the files beside a `SKILL.md`, except held-back ones and symbolic links."""
    top, files, total = skill.path.rpartition("/")[0], Files(), 0
    if top.count("/") == skills_folder.count("/"):
        return files  # its neighbours are other skills
    exclusions = Exclusions(view.root)
    for path in walk(view.root, top, lambda folder: exclusions.reason(folder, is_folder=True)):
        file, note = view.root / path, view.note(path)
        is_skipped = exclusions.reason(path) or not view.allows(path) or path == skill.path
        if is_skipped or file.is_symlink() or not file.is_file():
            continue
        data = read_bytes(file)
        if is_note_path(path):
            if not note or note.digest != digest(data):  # private, or it may have become so
                continue
            data = view.mask(decode(data)).encode()
        else:
            data = _masked(data)
        files[path.removeprefix(f"{top}/")] = (data, 0o600 | file.stat().st_mode & 0o100)
        total += len(data)
        if len(files) > MAX_FILES or total > MAX_BYTES:
            raise NotewatchError(f"{top} holds over {MAX_FILES} files or {MAX_BYTES // 10**6} MB.")
    return files


def _masked(data: bytes) -> bytes:
    """Masks a text file in its own encoding. Any other file is returned byte for byte."""
    if (key := digest(data)) in _clean_files:
        return data
    # UTF-16 has null bytes too, but it starts with a byte order mark.
    is_utf16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if is_utf16 or b"\0" not in data:
        decoded = sniff(data)
        text = decoded.unicode_markup or ""
        if (masked := mask_secrets(text)) != text:
            encoding = "utf-16" if is_utf16 else decoded.original_encoding or "utf-8"
            return masked.encode(encoding, errors="replace")
    _clean_files.add(key)
    return data
