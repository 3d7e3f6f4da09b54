"""The names that sync services give to the second version of a file."""

import re

_MARK = re.compile(r"\(|\[|（|conflict")
_FIXED_NAME = re.compile(
    r"\.sync-conflict-\d"  # Syncthing
    r"|_conflict-\d{8}-\d{6}"  # ownCloud
    # Dropbox, Nextcloud, Obsidian Sync
    r"|\([^()]*(?:conflicted copy|in konflikt stehende kopie|case clash from)[^()]*\)"
    r"|\(SFConflict [^()]*\)"  # Seafile
    r"|[(\[](?:conflicted|case conflict)(?: \d+)?[)\]]",  # pCloud, Dropbox
    re.IGNORECASE,
)
# Dropbox and others translate "conflicted copy", in any word order, and add the date.
_DATED_REMARK = re.compile(r"[(（][^()（）]*\d{4}-\d\d-\d\d[^()（）]*[)）]")
_CONFLICT = re.compile(r"[ck]onfli|конфл[иі]|strid|ristiriit|çakış|冲突|衝突|競合|問題のある|충돌")
_COPY = re.compile(r"[ck][oó]p[iy]|exemplaar|salinan|коп[иі]|副本|複本|コピー|사본")


def is_conflict_copy(name: str) -> bool:
    """`name` is folded."""
    if not _MARK.search(name):  # quick, since a scan asks about every file
        return False
    remarks = _DATED_REMARK.findall(name)
    return bool(_FIXED_NAME.search(name)) or any(
        _CONFLICT.search(remark) and _COPY.search(remark) for remark in remarks
    )
