"""The records that outlast a restore, because they are about things that it does not put back."""

from contextlib import closing
from pathlib import Path

from msgspec import DecodeError

from daemon.features.journal.capture import keep_captures
from daemon.features.journal.note_sync import keep_sources
from daemon.features.journal.stage import keep_followed_transcripts
from daemon.features.media.image_records import keep_image_records
from daemon.features.skills.autopilot import keep_tool_usage
from daemon.features.skills.promotions import keep_promotions
from daemon.runtime.state import open_records, read_records
from daemon.settings.paths import VaultPaths
from daemon.setup.restored_protections import keep_protections
from indexers.base.errors import NotewatchError
from indexers.models.llm.budget import keep_spend

_UNREADABLE = (
    "The replaced state could not be read, so a held-back file that was renamed after the backup "
    "may be released. Check with `notewatch privacy`. Skills that were promoted and images that "
    "were uploaded after the backup may no longer be tracked."
)


def keep_records(paths: VaultPaths, unpacked_state: Path) -> list[str]:
    """Adds the vault's present records to those of an unpacked backup. Returns warnings."""
    with closing(open_records(unpacked_state)) as backup:
        try:
            with read_records(Path(paths.state)) as present:
                keep_protections(Path(paths.vault), present, backup)
                keep_promotions(present, backup)
                keep_image_records(present, backup)
                keep_sources(present, backup)
                keep_followed_transcripts(present, backup)
                keep_captures(present, backup)
                keep_tool_usage(present, backup)
                keep_spend(present, backup)
        except (NotewatchError, DecodeError):  # which may be the reason for the restore
            return [_UNREADABLE]
    return []
