"""What each signal counts for. `docs/search.md` says what they are and how these were found."""

Weights = dict[str, float]

# A note of the days asked about counts for as much as one that has all the words.
_COMMON = {"date": 4.0}

KEYWORD: Weights = {
    "passage_words": 1.4,
    "note_words": 2.6,
    "coverage": 0.3,
    "all_words": 0.5,
    "word_pairs": 2.0,
    "description_words": 2.4,
}
SEMANTIC: Weights = _COMMON | {
    "passage_meaning": 12.0,
    "note_meaning": 6.0,
    "opening_meaning": 3.5,
    "length": -0.8,
}
HYBRID_ENGLISH: Weights = _COMMON | {
    "passage_words": 0.4,
    "note_words": 0.1,
    "coverage": 1.7,
    "all_words": 1.9,
    "word_pairs": 2.8,
    "passage_meaning": 8.6,
    "note_meaning": 7.1,
    "opening_meaning": 3.1,
    "length": -1.8,
}
HYBRID_MULTILINGUAL: Weights = _COMMON | {
    "passage_words": 1.3,
    "note_words": 1.2,
    "coverage": 0.1,
    "all_words": 1.0,
    "word_pairs": 1.7,
    "description_words": 1.9,
    "passage_meaning": 5.6,
    "note_meaning": 3.8,
    "opening_meaning": 5.0,
    "length": -1.8,
}
# For a question in another language than the notes, the few words that match do so by chance.
ACROSS_LANGUAGES: Weights = {
    name: weight * (0.4 if name in KEYWORD or name == "length" else 1)
    for name, weight in HYBRID_MULTILINGUAL.items()
}
