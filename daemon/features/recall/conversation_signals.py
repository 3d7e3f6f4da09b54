"""The evidence for a passage in a project's conversation, where earlier turns count too."""

import math
from collections.abc import Sequence

from daemon.features.recall.changes import EmbeddedCue
from daemon.features.recall.cues import Cue
from daemon.features.recall.relevance import with_leads
from daemon.features.recall.scope import Scope
from daemon.features.recall.search_signals import RIVALS
from daemon.features.recall.word_match import passage_text
from indexers.index.query.lookup import NoteChunk
from indexers.index.view import VaultView
from indexers.search.terms import words
from indexers.vault.note import Chunk, Note

_FULL_CHARS = 300  # a longer passage is no likelier to state a fact
_SHORT_PROMPT = 5  # words
_WITH_LEAD = ("prompt_words", "prompt_meaning")


def conversation_signals(
    view: VaultView,
    scope: Scope,
    cue: Cue,
    embedded: Sequence[EmbeddedCue],
    found: Sequence[tuple[Note, Sequence[Chunk]]],
) -> list[dict[str, float]]:
    """The signals of each note with its best passages. `embedded` follows the cue's searches."""
    weights, closeness = scope.word_weights, view.lookup.closeness
    brevity = 1 / (1 + len(words(cue.text)) / _SHORT_PROMPT)
    texts = {"prompt_words": cue.text, "reply_words": cue.reply, "history_words": cue.history}
    meanings = {"prompt_meaning": embedded[0], "turn_meaning": embedded[-1]} if embedded else {}
    table = []
    for note, chunks in found:
        passages = [NoteChunk(note, chunk) for chunk in chunks]
        signals = {
            name: max(weights.match(text, passage_text(*one), note.language) for one in passages)
            for name, text in texts.items()
        }
        signals |= {name: max(closeness(passages, one.vector)) for name, one in meanings.items()}
        signals |= {
            "brevity": brevity,
            # The less a prompt says, the more it is about the reply.
            "follow_up_words": brevity * signals["reply_words"],
            "other_affinity": scope.affinity(note, chunks[0]).others,
            "length": math.log(20 + min(len(chunks[0].text), _FULL_CHARS)),
            "passages": 0 if note.has_entries else math.log(len(note.chunks)),
        }
        table.append(signals)
    rivals = [
        row for row, (note, _) in zip(table, found, strict=True) if not scope.is_in_library(note)
    ]
    return with_leads(table, _WITH_LEAD, rivals, RIVALS)
