"""Correcting a short query's words that are in no note, but are close to one that is."""

import re

from indexers.privacy.policy import Visibility
from indexers.search.query import Query, parse_query
from indexers.search.terms import stemmer, words
from indexers.search.views import SearchViews

# In a longer query the other words carry it, and an unknown word is more likely a synonym.
_MAX_WORDS = 6
_SAMPLES = 5  # passages, in which to look for the forms of a stem
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{4,30}(?![\w-])")


def correct_typos(views: SearchViews, text: str, query: Query, visibility: Visibility) -> str:
    """Corrects queries of up to six words: `postgers backup` becomes `postgres backup`."""
    if len(query.words) > _MAX_WORDS or query.phrases:
        return text

    # In a small vault most real words are in no note, and a short one is close to many.
    is_supported = any(map(views.keywords.notes_with, query.words.values()))
    shortest = 4 if is_supported else 6

    def correct(match: re.Match[str]) -> str:
        word = "".join(words(match[0]))
        spellings = query.words.get(word)
        if not spellings or not word.isascii() or views.keywords.notes_with(spellings):
            return match[0]
        if views.keywords.as_part(query, word) or views.keywords.is_in_journal(spellings):
            return match[0]
        if len(word) < shortest or any(v.model.knows(match[0]) for v in views.vectors[:1]):
            return match[0]
        term = _nearest(views, {word, *(stem for (stem,) in spellings)})
        written = _as_written(views, term, word, visibility) if term else None
        return written or match[0]

    corrected = _WORD.sub(correct, text)
    if corrected == text:
        return text
    # A rare but real word is close to others too. A typo's correction fits the rest of the query.
    new = parse_query(corrected, views.layout.languages)
    known = [forms for forms in new.words.values() if views.keywords.notes_with(forms)]
    return corrected if views.keywords.has_together(known) else text


def _max_edits(word: str) -> int:
    return 2 if len(word) >= 8 else 1


def edit_distance(a: str, b: str, max_edits: int) -> int:
    """Counts letters added, dropped, changed or swapped, and stops at `max_edits` + 1."""
    if a == b:
        return 0
    if not max_edits or abs(len(a) - len(b)) > max_edits:
        return max_edits + 1
    while a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    rests = [(a[1:], b[1:]), (a[1:], b), (a, b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return 1 + min(edit_distance(*rest, max_edits - 1) for rest in rests)


def _nearest(views: SearchViews, forms: set[str]) -> str | None:
    counts = views.keywords.terms_from(min(forms)[0])
    close = []
    for form in forms:
        max_edits, letters = _max_edits(form), set(form)
        lengths = range(len(form) - max_edits, len(form) + max_edits + 1)
        # An edit loses at most one letter, which quickly rules out nearly all terms.
        likely = [
            t for t in counts if len(t) in lengths and len(letters.difference(t)) <= max_edits
        ]
        edits = {term: edit_distance(form, term, max_edits) for term in likely}
        close += [
            (count, -counts[term], term) for term, count in edits.items() if count <= max_edits
        ]
    return min(close)[2] if close else None


def _as_written(views: SearchViews, term: str, typed: str, visibility: Visibility) -> str | None:
    """Returns a word with this stem, since a stem means little to the embedding model.

    Short stems are close even where their words are not, so the word must be close too. It is shown
    to whoever asked, so it comes from text that they may see.
    """
    layout, forms = views.layout, set()
    samples = _SAMPLES * 20 if visibility.holds_back_files else _SAMPLES
    for row in views.keywords.passages(Query({term: ((term,),)}), samples).ids:
        note = layout.note(layout.owners.values[row])
        if visibility.allows(note.path):
            stem, text = stemmer(note.language), layout.text(row, visibility.masks)
            forms |= {word for word in words(text) if stem(word) == term}
    max_edits = _max_edits(typed)
    edits, form = min(((edit_distance(typed, f, max_edits), f) for f in forms), default=(0, None))
    return form if edits <= max_edits else None
