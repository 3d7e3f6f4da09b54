"""Joining a backup's protections with the present ones, so that a restore releases nothing."""

from pathlib import Path

from msgspec.structs import replace

from indexers.index.protected_scan import PROTECTIONS_RECORD, open_protections
from indexers.privacy.protection import Protection, StoredProtections
from indexers.privacy.shared_rules import SharedRules
from indexers.store.records import Records


def keep_protections(root: Path, present: Records, backup: Records) -> None:
    old, new = (open_protections(root, records).stored() for records in (backup, present))
    backup.write(PROTECTIONS_RECORD, _merge(old, new))


def _merge(backup: StoredProtections, present: StoredProtections) -> StoredProtections:
    """The backup may know more than the present state, if that was lost and built again."""
    merged = {p.paths[-1]: p for p in present.protections}
    by_identity = {p.identity: key for key, p in merged.items() if p.identity}
    for old in backup.protections:
        key = by_identity.get(old.identity, old.paths[-1])
        merged[key] = _merge_one(old, merged[key]) if key in merged else old
    theirs, ours = backup.shared_rules, present.shared_rules
    shared = SharedRules(ours.seen | theirs.seen, ours.own | theirs.own, ours.ended)
    return StoredProtections(list(merged.values()), shared)


def _merge_one(old: Protection, new: Protection) -> Protection:
    """The next scan derives the other sets of rules from `remembered`."""
    # A move that the present state saw has been judged. One that it missed keeps every rule.
    carried = old.remembered if old.paths[-1] in new.paths else old.rules
    return replace(
        new,
        paths=(*(path for path in old.paths if path not in new.paths), *new.paths),
        rules=new.rules | carried,
        remembered=new.remembered | carried,
        private_lines=new.private_lines or old.private_lines,
        embedded_under=new.embedded_under | old.embedded_under,
    )
