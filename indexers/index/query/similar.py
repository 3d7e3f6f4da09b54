"""Notes that are like a given one, and not yet linked to it."""

from indexers.index.index import Index
from indexers.index.query.search import Hit, demote_outdated, with_passages
from indexers.privacy.policy import Visibility
from indexers.search import weights
from indexers.search.query import parse_query
from indexers.search.ranking import Ranking, search_words
from indexers.vault.note import Note


def find_similar(index: Index, note: Note, k: int, visibility: Visibility) -> list[Hit]:
    with index.lock:
        views = index.search
        slots = views.layout.slots
        allowed = views.visible_without_journal(visibility).copy()
        if note.path not in slots:  # deleted just now
            return []
        linked = {note.path, *index.graph.outgoing(note.path), *index.graph.incoming(note.path)}
        allowed[[slots[path] for path in linked if path in slots]] = False
        ranking = Ranking(views, weights.WITHOUT_NEAR_WORDS, allowed, k)
        summary = " ".join((note.title, *note.aliases, *note.tags, note.description))
        query = parse_query(summary, [note.language], phrases=False)
        ranking.add_words(search_words(views.keywords, query, k))
        if views.vectors and (vector := views.vectors[0].note_vector(slots[note.path])).any():
            ranking.add_meaning(vector)
        return with_passages(ranking, demote_outdated(ranking.best(), index)[:k])
