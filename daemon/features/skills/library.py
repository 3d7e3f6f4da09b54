"""The skills of a vault. Only notes in the skills folder can be skills."""

import os
from pathlib import Path, PurePosixPath

from daemon.features.skills.matching import Matcher
from daemon.features.skills.skill import NotASkillError, Skill, is_package, read_skill, slug
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience
from indexers.vault.note import Note
from indexers.vault.paths import fold, is_note_path, within_any


class Library:
    """An immutable set of skills. Notes that are unchanged since `previous` are not read again."""

    def __init__(self, view: VaultView, folder: str, previous: "Library | None" = None) -> None:
        self.skills: list[Skill] = []
        self.problems: dict[str, str] = {}  # by path, why a note is not a skill
        self.unread: set[str] = set()  # notes that have changed since they were indexed
        self._read: dict[tuple[str, int], Skill] = {}
        self._claude = view.narrowed(Audience.CLAUDE)
        prefix = fold(folder) + "/"
        notes = [
            n for n in view.notes() if fold(n.path).startswith(prefix) and is_note_path(n.path)
        ]
        known = previous._read if previous else {}
        packages = {_parent(n.path) for n in notes if is_package(n.path)} - {fold(folder)}
        named: dict[str, Skill] = {}
        for note in sorted(notes, key=lambda note: note.path):
            above = {str(parent) for parent in PurePosixPath(fold(note.path)).parents}
            own_packages = 1 if is_package(note.path) else 0
            if len(above & packages) > own_packages:
                continue  # a supporting file of another skill
            try:
                skill = known.get((note.path, note.digest)) or _read(view, folder, note)
            except NotASkillError as error:
                self.problems[note.path] = str(error)
                continue
            if not skill:
                self.unread.add(note.path)
                continue
            self._read[note.path, note.digest] = skill
            first = named.setdefault(slug(skill.name), skill) if self.is_usable(skill) else skill
            if first is skill:
                self.skills.append(skill)
            else:
                self.problems[note.path] = f"{first.path} has the same name."
        active = [skill for skill in named.values() if skill.state == "active"]
        is_same = previous and previous.matcher.skills == active
        self.matcher: Matcher = previous.matcher if previous and is_same else Matcher(active)

    def is_restricted(self, skill: Skill) -> bool:
        return not self._claude.allows(skill.path)

    def is_usable(self, skill: Skill) -> bool:
        """Whether Claude may be given the skill, by a hook or as a native skill."""
        return skill.state in ("active", "manual") and not self.is_restricted(skill)

    def find(self, name: str) -> Skill:
        """Returns the skill with this name, path or file name."""
        wanted = fold(name).removesuffix(".md")
        found = [s for s in self.skills if fold(s.path)[:-3] == wanted]
        found = found or [s for s in self.skills if slug(s.name) == slug(name)]
        found = found or [s for s in self.skills if fold(s.path).endswith(f"/{wanted}.md")]
        if not found:
            for path, problem in self.problems.items():
                if f"/{fold(path)}".endswith((f"/{wanted}.md", f"/{wanted}/skill.md")):
                    raise NotewatchError(f"{path} is not a skill. {problem}")
            raise NotewatchError(f"There is no skill {name[:80]!r}. See `notewatch skills list`.")
        if len(found) > 1:
            raise NotewatchError(f"Give its path: {' or '.join(s.path for s in found[:5])}.")
        return found[0]


def _parent(path: str) -> str:
    return fold(path).rpartition("/")[0]


def _read(view: VaultView, folder: str, note: Note) -> Skill | None:
    root = view.root
    real = Path(os.path.realpath(root / note.path))
    if real.is_relative_to(root) and not within_any(real.relative_to(root).as_posix(), [folder]):
        raise NotASkillError("It is a link to a note outside the skills folder.")
    try:
        file = view.read(note)
    except (OSError, NotewatchError):
        return None
    # Text that the index has not seen might say `private`.
    return read_skill(note, file.text) if file.digest == note.digest else None
