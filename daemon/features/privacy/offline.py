"""The policy as the disk gives it, for commands that do not open the index."""

import os
from contextlib import closing, suppress
from pathlib import Path

from daemon.features.git.repository import Repository
from daemon.runtime.humanize import count
from daemon.runtime.locks import Lock
from daemon.runtime.state import open_records, read_records
from daemon.settings.file import load_settings
from daemon.settings.git import PUSH_NOTICE
from daemon.settings.paths import VaultPaths
from daemon.settings.restrictions import restricted_folders
from indexers.base.errors import NotewatchError
from indexers.index.protected_scan import ProtectedScanner, open_protections
from indexers.index.reading import ReadJob, read_note
from indexers.privacy.policy import Policy
from indexers.store.records import Records
from indexers.vault.paths import is_note_path
from indexers.vault.scan import Listing, check_present
from indexers.vault.text import decode, read_bytes


def scan_offline(paths: VaultPaths, records: Records) -> tuple[Policy, Listing]:
    """Scans the vault under its remembered protections. It saves nothing."""
    root, policy, settings = Path(paths.vault), Policy(), load_settings(paths)
    policy.restrict(restricted_folders(paths, settings), paths.lost_rules())
    scanner = ProtectedScanner(root, policy, open_protections(root, records), {})
    _, listing = scanner.scan(
        {""}, settings.watch.follow_symlinks, lambda: check_present(root, False)
    )
    scanner.publish()
    return policy, listing


def remember_rules(paths: VaultPaths) -> None:
    """Saves the protections if no daemon is running, since a folder may be renamed next."""
    with Lock(paths, "writer") as writer:
        if writer.take():
            with (
                suppress(NotewatchError, OSError),
                closing(open_records(Path(paths.state))) as records,
            ):
                if protections := scan_offline(paths, records)[0].protections:
                    protections.save()


def push_notice(paths: VaultPaths) -> str:
    """Returns the warning to show when `git.push` is turned on."""
    try:
        held = _held_back_notes(paths)
    except (NotewatchError, OSError):  # the vault is away
        return PUSH_NOTICE
    with suppress(NotewatchError):  # with no repository yet, nothing is ignored
        repository = Repository(Path(paths.vault), load_settings(paths).git.timeout_seconds)
        ignored = repository.run(
            "check-ignore", "-z", "--stdin", input=os.fsencode("\0".join(held)), ok=1
        )
        held -= set(os.fsdecode(ignored).split("\0"))
    return f"The remote will get {count(len(held), 'held-back note')}. {PUSH_NOTICE}"


def _held_back_notes(paths: VaultPaths) -> set[str]:
    root = Path(paths.vault)
    with read_records(Path(paths.state)) as records:
        policy, listing = scan_offline(paths, records)
    present = policy.protections.present if policy.protections else {}
    held = {
        p
        for p, protection in present.items()
        if is_note_path(p) and (protection.rules or protection.embedded_under)
    }
    for path, stamp in listing.notes.items():
        private_lines = present[path].private_lines if path in present else 0
        job = ReadJob(path, stamp, None, private_lines=private_lines)
        with suppress(OSError, NotewatchError):
            may_be_private = "private" in decode(read_bytes(root / path)).lower()
            if may_be_private and read_note(root, job).private_lines:
                held.add(path)
    return held
