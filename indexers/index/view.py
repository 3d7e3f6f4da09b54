"""The vault as one audience may see it. Operations and stages read notes through this alone."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexers.base.errors import NotewatchError
from indexers.base.hashing import digest
from indexers.graph.graph import Graph
from indexers.graph.lookup import files_named, single_match
from indexers.graph.schema import is_file
from indexers.index.index import Change, Index
from indexers.index.projects import Projects
from indexers.index.query.deep import rerank
from indexers.index.query.lookup import Lookup
from indexers.index.query.search import Hit, SearchOutcome, find
from indexers.index.query.similar import find_similar
from indexers.models.embedder import Embedder, Vector
from indexers.privacy.audience import Audience
from indexers.privacy.file_text import FileText
from indexers.privacy.masked_notes import masked_chunk
from indexers.privacy.masking import mask_secrets
from indexers.privacy.policy import Rule, Visibility
from indexers.search.filters import Filters
from indexers.vault.exclusions import Exclusions
from indexers.vault.generated import without_generated
from indexers.vault.note import Note
from indexers.vault.parse import parse_note
from indexers.vault.paths import fold, is_note_path, stem
from indexers.vault.text import decode, read_bytes

if TYPE_CHECKING:
    from indexers.models.reranker import Reranker


class ChangedPaths(NamedTuple):
    put: set[str]  # new or edited
    dropped: set[str]  # deleted, moved away or now held back from everyone


class VaultView:
    """Any thread may use it. It follows the policy, so one view serves for the daemon's life.

    A file that the audience may not see is not there, and a note that holds a credential is its
    masked copy.
    """

    def __init__(self, index: Index, audience: Audience) -> None:
        self.audience = audience
        self.root = index.root or Path()
        self.lock = index.lock  # hold it to see one state over several calls
        self._index = index

    @property
    def visibility(self) -> Visibility:
        return self._index.policy.visibility(self.audience)

    @property
    def outline_version(self) -> object:
        """It changes whenever a list of the notes could: most saves change only prose."""
        return self._index.outline_version, self.visibility

    def narrowed(self, audience: Audience) -> "VaultView":
        """The user's view can be narrowed to any other. No view can be widened."""
        if self.audience not in (Audience.USER, audience):
            raise ValueError(f"{self.audience} cannot see as {audience} does")
        return VaultView(self._index, audience)

    def allows(self, path: str) -> bool:
        """Whether the audience may see this path, as far as is known. It need not exist."""
        return self._index.policy.allows(path, self.audience)

    def rule_for(self, path: str) -> Rule | None:
        return self._index.policy.rule_for(path, self.audience)

    def holds_back_anything(self) -> bool:
        """Whether any file is held back from anyone."""
        policy = self._index.policy
        return bool(policy.protections and policy.protections.present)

    def holds_back_namesake(self, path: str) -> bool:
        """Whether a held-back file has this file's name, and so may be this file after a move."""
        if not (protections := self._index.policy.protections):
            return False
        with protections.lock:
            held = list(protections.present)
        name = fold(stem(path))
        return any(fold(stem(other)) == name and self.rule_for(other) for other in held)

    def exclusion_reason(self, path: str) -> str | None:
        """Why a file at this path would not be indexed, by the rules as they are on disk now."""
        exclusions, last = Exclusions(self.root), self._index.policy.exclusions
        exclusions.remembered = last.remembered if last else frozenset()
        return exclusions.reason_with_parents(path)

    def check_move(self, path: str, new_path: str) -> None:
        """Raises if the move would take a file out from under a rule, for any audience."""
        if self._index.policy.loses_protection(path, new_path):
            raise NotewatchError(
                f"{path} is held back where it is, and would not be at {new_path}. "
                "Only a move by hand, in Obsidian or a file manager, releases it."
            )

    def rules_line(self, memory_file: bytes) -> list[str]:
        """The line of `MEMORY.md` that lets another machine know of the restricted folders."""
        return self._index.policy.rules_line(memory_file)

    def mask(self, text: str) -> str:
        """For text that is not from the index. Call it before the text is cut.

        It also empties generated blocks, since an old one may list notes that are now held back.
        """
        return mask_secrets(without_generated(text)) if self.visibility.masks else text

    def redact(self, message: str) -> str:
        """Replaces a status message if it names a restricted file."""
        folded = fold(message)
        names = (name for name in self.visibility.restricted if name in folded)
        if any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", folded) for name in names):
            return "There is a problem that only `notewatch status` can show."
        return message

    def subscribe(self, listener: Callable[[ChangedPaths], None]) -> None:
        """It is called on the writer's thread, so it must be quick. See also `on_policy_change`."""

        def changed(change: Change) -> None:
            if change.put or change.dropped:
                listener(ChangedPaths({note.path for note in change.put}, change.dropped))

        self._index.listeners.append(changed)

    def on_policy_change(self, listener: Callable[[], None]) -> None:
        self._index.policy.listeners.append(listener)

    # Notes

    def note(self, path: str) -> Note | None:
        note, visibility = self._index.notes.get(path), self.visibility
        return visibility.masked(note) if note and visibility.allows(path) else None

    def notes(self) -> list[Note]:
        """The attachments whose text is indexed are among them."""
        with self.lock:
            notes, visibility = list(self._index.notes.values()), self.visibility
        if visibility.holds_back_files:
            notes = [note for note in notes if visibility.allows(note.path)]
        return [note.masked or note for note in notes] if visibility.masks else notes

    def notes_where(self, test: Callable[[Note], bool]) -> list[Note]:
        """Each note is tested only once, so `test` is a module's function of the note alone."""
        with self.lock:
            views, visibility = self._index.search, self.visibility
            slots = views.visible(visibility, test, test).nonzero()[0].tolist()
            return [visibility.masked(views.layout.note(slot)) for slot in slots]

    def projects(self) -> Projects:
        """The projects that this audience's notes speak of. Most calls find it ready."""
        return self._index.projects_for(self.visibility)

    def has_file(self, path: str) -> bool:
        index = self._index
        return (path in index.notes or path in index.attachments) and self.visibility.allows(path)

    def find(self, name: str) -> Note:
        """The note that a person means by a path, a name, a unique alias or a `[[link]]`."""
        with self.lock:
            index, visibility = self._index, self.visibility
            found = files_named(index.graph, name, index.root, visibility.allows)
            path = single_match(name, [path for path in found if path in index.notes])
            return visibility.masked(index.notes[path])

    def read(self, note: Note) -> FileText:
        """The note's file as it is now. Raises if it has become private."""
        data = read_bytes(self.root / note.path)
        if not self.visibility.allows(note.path):
            raise missing_note(note.path)
        check_still_note(note, data)
        # A part that is read may lie far inside a generated block, so `mask` alone could miss it.
        text = without_generated(decode(data)) if self.visibility.masks else decode(data)
        return FileText(text, digest(data), self.mask)

    def is_name_taken(self, name: str) -> bool:
        """Whether any note has it, even a restricted one: a namesake could capture its links."""
        with self.lock:
            return bool(self._index.graph.resolver.ending_with(name))

    # Links

    def graph(self) -> Graph:
        """Hold `lock` while you read it. The first call for an audience may have to build it."""
        return self._index.graph_for(self.visibility)

    def resolve(self, target: str, source: str) -> str | None:
        """The file that a link in the note `source` leads to."""
        with self.lock:
            path = self._index.graph.resolver.resolve(target, source)
        return path if path and self.visibility.allows(path) else None

    def backlinks(self, path: str) -> list[str]:
        with self.lock:
            return sorted(filter(self.visibility.allows, self._index.graph.incoming(path)))

    def sources_of(self, path: str, edge_type: str) -> list[str]:
        """The files that have an edge of this type to one. It needs no graph for the audience."""
        with self.lock:
            edges = self._index.graph.edges_to(path)
            sources = {e.source for e in edges if e.type == edge_type and is_file(e.source)}
        return sorted(filter(self.visibility.allows, sources))

    def embedded_in(self, note: Note) -> list[str]:
        """The notes that embed or link to an attachment. Empty for a note."""
        return [] if is_note_path(note.path) else self.backlinks(note.path)

    # Search

    @property
    def lookup(self) -> Lookup:
        return Lookup(self._index, self.visibility)

    def search(
        self,
        text: str,
        mode: str,
        k: int,
        filters: Filters | None = None,
        *,
        related: bool = False,
        is_prompt: bool = False,
    ) -> SearchOutcome:
        """`text` is what someone typed, and may go to an endpoint. See `search_passage`."""
        visibility, filters = self.visibility, filters or Filters()
        found = find(
            self._index, text, mode, filters, k, visibility, related=related, is_prompt=is_prompt
        )
        found.ranked = self._masked(found.ranked)
        return found

    def search_passage(self, text: str, source: Note, k: int) -> list[Hit]:
        """Searches for a note's own text, by keywords alone if the model may not read it."""
        mode = "hybrid" if self._model_for(source) else "keyword"
        return self.search(text, mode, k, is_prompt=True).ranked if text.strip() else []

    def similar(self, note: Note, k: int) -> list[Hit]:
        return self._masked(find_similar(self._index, note, k, self.visibility))

    def rerank(self, found: SearchOutcome, load: Callable[[], "Reranker"]) -> bool:
        return rerank(found, self._index, load)

    # Embeddings

    @property
    def model(self) -> Embedder | None:
        """The embedding model that answers queries, once it is loaded."""
        return next((vectors.model for vectors in self._index.search.vectors), None)

    def embed_prompt(self, text: str, seconds: float = 0.7) -> Vector | None:
        """For what someone typed. None if there is no model, or it fails."""
        vectors = self._index.search.vectors[:1]
        try:
            return vectors[0].embed_query(text, seconds) if vectors else None
        except NotewatchError:
            return None

    def embed_passage(self, text: str, source: Note) -> Vector | None:
        """For a note's own text. Also None if the model may not read that note."""
        return self.embed_prompt(text, 5) if self._model_for(source) else None

    def _model_for(self, note: Note) -> Embedder | None:
        model = self.model
        return model if model and (not model.gate or model.gate.allows(note.path)) else None

    def _masked(self, hits: Iterable[Hit]) -> list[Hit]:
        masks = self.visibility.masks
        return [
            replace(hit, note=copy, chunks=[masked_chunk(hit.note, c) for c in hit.chunks])
            if masks and (copy := hit.note.masked)
            else hit
            for hit in hits
        ]


def check_still_note(note: Note, data: bytes) -> None:
    """Raises if the file has become private since it was indexed."""
    is_same = digest(data) == note.digest
    if not is_same and not isinstance(parse_note(note.path, note.stamp, data), Note):
        raise missing_note(note.path)


def missing_note(path: str) -> NotewatchError:
    return NotewatchError(f"There is no indexed note {path!r}.")
