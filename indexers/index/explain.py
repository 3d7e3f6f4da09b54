"""Why one file is or is not indexed."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from indexers.index.reading import ReadJob, read_note
from indexers.media.canvas import is_canvas_path
from indexers.media.pages import is_pdf_path
from indexers.privacy.audience import Audience
from indexers.privacy.policy import Policy
from indexers.privacy.rules import for_audience
from indexers.vault.exclusions import Exclusions
from indexers.vault.image_files import is_image_path
from indexers.vault.note import Stamp
from indexers.vault.paths import fold, within
from indexers.vault.scan import MEMORY_FILE, Listing, Scanner

_UNSEARCHED = (
    "An attachment has no text in the index while it waits to be read, or if it is held back. "
    "An image is searched only if a note embeds it and it has no note of its own."
)


class FileStatus(Struct):
    path: str
    indexed: bool
    reason: str


def explain_file(
    root: Path,
    name: str,
    follow_symlinks: bool,
    is_indexed: Callable[[str, Stamp], bool],
    policy: Policy,
) -> FileStatus:
    """`name` is a path or a note's name. The file is judged as it is on disk now."""
    exclusions = Exclusions(root)
    exclusions.remembered = policy.exclusions.remembered if policy.exclusions else frozenset()
    listing = Scanner(root, exclusions, follow_symlinks).scan({""})
    path = _resolve_name(root, name, listing)
    if path.startswith("../"):
        return FileStatus(name, False, "It is outside the vault.")
    protection = policy.protections.present.get(path) if policy.protections else None
    if protection and for_audience(protection.embedded_under, Audience.USER):
        return FileStatus(path, False, "It is private with the notes that embed it, or used to.")
    if path in listing.notes:
        outcome = read_note(
            root,
            ReadJob(
                path,
                listing.notes[path],
                None,
                private_lines=protection.private_lines if protection else 0,
            ),
        )
        if not outcome.note:
            reason = outcome.left_out.value if outcome.left_out else outcome.refused
            return FileStatus(path, False, reason or outcome.unreadable or "It was just deleted.")
        if not is_indexed(path, listing.notes[path]):
            return FileStatus(
                path, False, "It is new or changed, and waits for the daemon or `sync`."
            )
        remarks = ("Indexed.", _restriction(path, policy), outcome.note.warning)
        return FileStatus(path, True, " ".join(filter(None, remarks)))
    if path in listing.attachments:
        if is_indexed(path, listing.attachments[path]):
            return FileStatus(
                path, True, f"Its text is indexed. {_restriction(path, policy)}".strip()
            )
        if is_pdf_path(path) or is_canvas_path(path) or is_image_path(path):
            return FileStatus(path, False, _UNSEARCHED)
    reason = exclusions.reason_with_parents(path, (root / path).is_dir()) or next(
        (problem for where, problem in listing.problems.items() if within(path, where)), ""
    )
    if path == MEMORY_FILE:
        reason = "It lists the notes, and is not one itself."
    elif not reason and (root / path).is_dir():
        reason = f"It is a folder. {_restriction(path, policy) or 'Ask about a note in it.'}"
    elif not reason:
        exists = os.path.lexists(root / path)
        reason = "It is not a Markdown file." if exists else "There is no such file in the vault."
    return FileStatus(path, False, reason)


def _restriction(path: str, policy: Policy) -> str:
    names = {Audience.CLAUDE: "Claude", Audience.PROVIDER: "model providers"}
    audiences = [name for audience, name in names.items() if not policy.allows(path, audience)]
    return f"It is held back from {' and '.join(audiences)}." if audiences else ""


def _resolve_name(root: Path, name: str, listing: Listing) -> str:
    path = os.path.relpath(root / name, root)
    if os.path.lexists(root / path) and not (root / path).is_dir():
        return path
    endings = (f"/{fold(path)}", f"/{fold(path)}.md")
    similar = [p for p in (*listing.notes, *listing.problems) if f"/{fold(p)}".endswith(endings)]
    return min(similar, key=len, default=f"{path}.md" if (root / f"{path}.md").exists() else path)
