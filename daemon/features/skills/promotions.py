"""Which skills are promoted, and keeping their native copies current."""

from pathlib import Path
from threading import RLock

import msgspec

from daemon.features.skills import native
from daemon.features.skills.library import Library
from daemon.features.skills.packaging import native_files
from daemon.features.skills.skill import Skill, slug
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import describe_error
from indexers.base.errors import NotewatchError
from indexers.base.hashing import path_id
from indexers.index.view import VaultView
from indexers.store.records import Records

_RECORD = "promoted skills"
_REFUSALS = {
    "draft": "It is a draft. Read it, then run `notewatch skills approve`.",
    "off": "It is turned off by its properties.",
}


class Promotion(msgspec.Struct):
    """Outlives its skill, whose file may be half saved.

    The name and path are hashes, because the skill may have become private.
    """

    parent: str  # Claude Code's folder of skills
    name: int
    path: int
    installed: str = ""  # the copy's name there, while there is one

    @property
    def folder(self) -> Path:
        return Path(self.parent, self.installed)


class Promotions:
    def __init__(self, runtime: Runtime, view: VaultView, records: Records) -> None:
        self._runtime, self._view, self._records = runtime, view, records
        self._vault = runtime.paths.id
        self._lock = RLock()
        self._all = records.read(_RECORD, list[Promotion], [])

    def __bool__(self) -> bool:
        return bool(self._all)

    def folders(self, skill: Skill) -> list[str]:
        name = slug(skill.name)
        mine = (p for p in list(self._all) if p.path == path_id(skill.path))
        return [str(promotion.folder) for promotion in mine if promotion.installed == name]

    def add(self, library: Library, skill: Skill, parent: Path) -> Path:
        check_promotable(library, skill)
        if parent.resolve().is_relative_to(
            self._runtime.root / self._runtime.settings.skills.folder
        ):
            raise NotewatchError(
                f"{parent} is the vault's skills folder: Claude Code reads it already."
            )
        with self._lock:
            same = (
                p for p in self._all if p.parent == str(parent) and _source(p, library) is skill
            )
            promotion = next(same, Promotion(str(parent), 0, 0))
            self._install(promotion, skill)
            if promotion not in self._all:
                self._all.append(promotion)
            self._save()
            return promotion.folder

    def remove(self, skill: Skill) -> list[str]:
        with self._lock:
            path, name = path_id(skill.path), path_id(slug(skill.name))
            ended = [p for p in self._all if p.path == path or p.name == name]
            folders = [str(promotion.folder) for promotion in ended if promotion.installed]
            for promotion in ended:
                self._uninstall(promotion)
                self._all.remove(promotion)
            self._save()
            return folders

    def update_copies(self, library: Library) -> list[str]:
        """Returns a message for each copy that failed. The others are still updated."""
        problems = []
        unread = set(map(path_id, library.unread))
        with self._lock:
            for promotion in self._all:
                try:
                    if skill := _source(promotion, library):
                        self._install(promotion, skill)
                    elif promotion.path not in unread:
                        self._uninstall(promotion)
                except (NotewatchError, OSError) as error:
                    problems.append(describe_error(error))
            self._save()
        return problems

    def _install(self, promotion: Promotion, skill: Skill) -> None:
        name = slug(skill.name)
        if promotion.installed != name:
            self._uninstall(promotion)
        files = native_files(self._view, self._runtime.settings.skills.folder, skill)
        native.install(Path(promotion.parent, name), self._vault, files)
        promotion.name, promotion.path = path_id(name), path_id(skill.path)
        promotion.installed = name

    def _uninstall(self, promotion: Promotion) -> None:
        if promotion.installed:
            native.uninstall(promotion.folder, self._vault)
            promotion.installed = ""

    def _save(self) -> None:
        self._records.write(_RECORD, self._all)


def keep_promotions(present: Records, backup: Records) -> None:
    """For a restore: a copy that no record knows would stay when its skill becomes private."""
    current = present.read(_RECORD, list[Promotion], [])
    forgotten = [
        old
        for old in backup.read(_RECORD, list[Promotion], [])
        if not any(
            new.parent == old.parent and (new.path == old.path or new.name == old.name)
            for new in current
        )
    ]
    backup.write(_RECORD, current + forgotten)


def check_promotable(library: Library, skill: Skill) -> None:
    if not library.is_usable(skill):
        reason = _REFUSALS.get(skill.state, "It is kept from Claude by claude.exclude.")
        raise NotewatchError(f"{skill.path} cannot be promoted. {reason}")


def _source(promotion: Promotion, library: Library) -> Skill | None:
    """Returns the promoted skill, also after its note was moved or the skill renamed."""
    usable = [skill for skill in library.skills if library.is_usable(skill)]
    moved = (skill for skill in usable if path_id(slug(skill.name)) == promotion.name)
    return next((s for s in usable if path_id(s.path) == promotion.path), None) or next(moved, None)
