"""The shape of `status`, and putting it together from the disk alone."""

from pathlib import Path

from msgspec import Struct

from daemon.features.index.summary import read_summary
from daemon.features.llm.health import stored_health
from daemon.features.privacy.offline import scan_offline
from daemon.features.privacy.report import renamed_paths
from daemon.runtime.stage import Health
from daemon.runtime.state import read_records
from daemon.settings.file import load_settings
from daemon.settings.paths import VaultPaths
from daemon.settings.schema import Settings
from indexers.base.errors import NotewatchError
from indexers.base.hashing import path_id
from indexers.index.explain import FileStatus, explain_file
from indexers.media.read_results import saved_problems
from indexers.store.records import Records
from indexers.vault.note import Stamp
from indexers.vault.scan import check_present


class Problem(Struct):
    path: str
    message: str


class Status(Struct, omit_defaults=True):
    running: bool
    vault: str
    socket: str
    notes: int
    chunks: int
    pending: int
    problems: list[Problem]
    components: list[Health]
    pid: int | None = None
    note: FileStatus | None = None
    answering: bool = True  # false if there is a daemon, but it is frozen or slow to start


def file_problems(by_path: dict[str, str]) -> list[Problem]:
    # A name that is not UTF-8 cannot be put in JSON as it is.
    return [
        Problem(p.encode(errors="replace").decode(), m) for p, m in sorted(by_path.items()) if m
    ]


def component_problems(components: list[Health]) -> list[Problem]:
    return [
        Problem(
            part.path, part.problem if part.name == part.path else f"{part.name}: {part.problem}"
        )
        for part in components
        if part.problem
    ]


def offline_status(paths: VaultPaths, note: str) -> Status:
    """Compares the vault with the summary of the last save. It takes no lock."""
    paths.check()
    settings = load_settings(paths)
    with read_records(Path(paths.state)) as records:
        return _stored_status(paths, settings, records, note)


def _stored_status(paths: VaultPaths, settings: Settings, records: Records, note: str) -> Status:
    root, summary = Path(paths.vault), read_summary(records)
    indexed = [entry.chunks for entry in summary.values() if entry.chunks]
    status = Status(False, paths.vault, paths.socket, len(indexed), sum(indexed), 0, [], [])
    status.components = stored_health(records, settings)
    follow = settings.watch.follow_symlinks
    try:
        check_present(root, expect_files=bool(indexed))
        policy, listing = scan_offline(paths, records)
    except NotewatchError as error:
        status.problems = [Problem(getattr(error, "path", ""), str(error))]
        return status
    by_path = listing.problems | (policy.exclusions.problems if policy.exclusions else {})
    by_path |= saved_problems(records, listing.attachments)
    unmatched = dict(summary)
    for path, stamp in listing.notes.items():
        entry = unmatched.pop(path_id(path), None)
        if entry and entry.stamp.same_content(stamp):
            by_path[path] = entry.problem
            if not entry.embedded and settings.embedding.provider != "none":
                status.pending += 1
        else:
            status.pending += 1
    if not listing.unreadable:  # so the notes that were not found have been deleted
        status.pending += sum(bool(entry.chunks) for entry in unmatched.values())
    by_path |= renamed_paths(policy)
    if policy.settings_problem:
        by_path[""] = policy.settings_problem
    status.problems = component_problems(status.components) + file_problems(by_path)

    def is_indexed(path: str, stamp: Stamp) -> bool:
        entry = summary.get(path_id(path))
        return entry is not None and entry.stamp.same_content(stamp)

    status.note = explain_file(root, note, follow, is_indexed, policy) if note else None
    return status
