"""Who embeds each attachment, and so who may see it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from indexers.privacy.audience import Audience
from indexers.vault.image_files import is_image_path
from indexers.vault.paths import folded_paths, within_folded
from indexers.vault.references import References
from indexers.vault.resolver import Resolver

_TRASH = ".trash/"


# For each audience, the files that were held back with their notes, and whether those embedded
# them or only linked to them. Those under `Audience.USER` are the private ones.
HeldAttachments = Mapping[Audience, Mapping[str, bool]]


class AttachmentVisibility:
    """An immutable snapshot. `unindexed` holds the private and excluded notes."""

    def __init__(
        self,
        resolver: Resolver,
        indexed: Mapping[str, References],
        unindexed: Mapping[str, References],
        remembered: HeldAttachments | None = None,
    ) -> None:
        embedders: dict[str, set[str]] = defaultdict(set)
        linkers: dict[str, set[str]] = defaultdict(set)
        for source, references in (*indexed.items(), *unindexed.items()):
            for target, is_embed in references.files:
                if (file := resolver.resolve(target, source)) and file != source:
                    (embedders if is_embed else linkers)[file].add(source)
        # A plain link decides only for a file that nobody embeds.
        self.holders = {**linkers, **embedders}
        self.embedded = embedders.keys()
        self._unindexed, self._remembered = set(unindexed), remembered or {}
        self._image_note_paths = {
            path for path, references in indexed.items() if references.image_hash
        }
        self.private = self._held_back(self._unindexed.__contains__, Audience.USER)
        # Each filed image's note, by the image's hash. Of two copies, the first path wins.
        self.image_notes = {
            indexed[path].image_hash: path
            for path in sorted(indexed, reverse=True)
            if indexed[path].image_hash
        }
        self.private_images = {
            references.image_hash
            for path, references in unindexed.items()
            if references.image_hash and not is_in_trash(path)
        } - self.image_notes.keys()
        self._embedded_only: dict[object, list[str]] = {}

    def is_discarded(self, path: str) -> bool:
        """Whether only notes in the trash refer to this file."""
        is_remembered = path in self._remembered.get(Audience.USER, ())
        return not is_remembered and all(map(is_in_trash, self.holders.get(path, ())))

    def embedded_only_in(self, folders: list[str], audience: Audience) -> list[str]:
        """Returns the attachments outside `folders` that are restricted with the notes in them."""
        key = (audience, *folders)
        if key not in self._embedded_only and (folders or self._remembered.get(audience)):
            listed = folded_paths(tuple(folders))
            files = self._held_back(
                lambda p: p in self._unindexed or within_folded(p, listed), audience
            )
            self._embedded_only[key] = sorted(
                file for file in files - self.private if not within_folded(file, listed)
            )
        return self._embedded_only.get(key, [])

    def _held_back(self, is_held_back: Callable[[str], bool], audience: Audience) -> set[str]:
        """Returns the files that held-back notes embed, or once did, and no other note does.

        An embed may be indirect, through a canvas.
        """
        remembered = {
            **self._remembered.get(Audience.USER, {}),
            **self._remembered.get(audience, {}),
        }
        embeds: dict[str, list[str]] = defaultdict(list)
        for file, sources in self.holders.items():
            if remembered.get(file) and file not in self.embedded:
                continue  # a plain link does not release what was embedded
            is_used = file in remembered or not all(
                map(is_in_trash, sources - self._image_note_paths)
            )
            for source in sources:
                if (
                    is_used
                    and source in self._image_note_paths
                    and is_image_path(file)
                    and not is_held_back(source)
                ):
                    embeds[file].append(source)  # an image's own note has its text, and follows it
                else:
                    embeds[source].append(file)
        held = set(filter(is_held_back, embeds))

        def reachable(starts: Iterable[str], barriers: set[str]) -> set[str]:
            found, pending = set[str](), list(starts)
            while pending:
                new = set(embeds.get(pending.pop(), ())) - found
                found |= new
                pending += new - barriers
            return found

        affected = reachable(held | remembered.keys(), set()) | remembered.keys()
        if not affected:
            return set()
        return affected - reachable(embeds.keys() - held - affected, held)


def is_in_trash(path: str) -> bool:
    return path.startswith(_TRASH)
