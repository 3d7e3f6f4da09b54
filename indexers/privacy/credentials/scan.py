"""One pass over a text for every label and trigger. The rules run only where one is found."""

from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from indexers.privacy.credentials.labelled import FoundLabel
from indexers.privacy.credentials.labels import LABELS, NOT_LABELS, LabelKind
from indexers.privacy.credentials.lists import values_below
from indexers.privacy.credentials.shapes import SHAPES
from indexers.privacy.credentials.tables import LabelledColumns
from indexers.privacy.credentials.values import Span

_WORDS = sorted({*LABELS, *NOT_LABELS, *(word for shape in SHAPES for word in shape.triggers)})
_SHAPES_OF = [[shape for shape in SHAPES if word in shape.triggers] for word in _WORDS]
_KIND_OF = [LABELS.get(word) for word in _WORDS]
_SEARCHER = AhoCorasick(_WORDS, MatchKind.LeftmostLongest, implementation=Implementation.DFA)


def find_credentials(text: str) -> Iterator[Span]:
    """Yields the span of each credential. Spans come in no order, and may overlap."""
    if not (hits := _SEARCHER.find_matches_as_indexes(_lower(text))):
        return
    tables, found_to = LabelledColumns(text), 0
    list_ends: dict[LabelKind, int] = {}  # so that a list of labels is not read again from each
    for word, start, end in hits:
        if start < found_to:
            continue
        for shape in _SHAPES_OF[word]:
            if span := shape.find(text, start):
                if span[0] == start:
                    found_to = span[1]
                yield span
        kind = _KIND_OF[word]
        if not kind or not (end := _label_end(text, start, end)):
            continue
        label = FoundLabel(text, start, end, kind)
        for span in label.values_in_line():
            if span[1] - span[0] > 200:
                found_to = max(found_to, span[1])
            yield span
        listed_to = list_ends.get(kind, 0)
        below, read_to = values_below(label, whole_list=start >= listed_to)
        list_ends[kind] = max(listed_to, read_to)
        yield from below
        tables.add_label(start, kind)
    yield from tables.values()


def label_kind(name: str) -> LabelKind | None:
    """The kind of credential that a name such as `db_password` ends with."""
    for word, start, end in _SEARCHER.find_matches_as_indexes(_lower(name))[-1:]:
        if _label_end(name, start, end) == len(name):
            return _KIND_OF[word]
    return None


def _lower(text: str) -> str:
    """Lowers the case without moving any character. The searcher refuses lone surrogates."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "I").lower().encode(errors="replace").decode()


def _label_end(text: str, start: int, end: int) -> int:
    """Where the label ends, with its plural. 0 if it is part of another word, as in "mapping"."""
    if text[start] > "\u2e80" or "\u0e00" < text[start] < "\u0e80":  # CJK and Thai have no spaces
        return end
    before = text[start - 1 : start]
    is_camel_case = text[start].isupper() and (before.islower() or text[start:end].isupper())
    if end - start < 5 and _is_letter(before) and not is_camel_case:
        return 0
    if text[end : end + 1] in ("s", "S") and not text[end + 1 : end + 2].islower():
        end += 1
    after = text[end : end + 1]
    return 0 if _is_letter(after) and not (after.isupper() and text[end - 1].islower()) else end


def _is_letter(character: str) -> bool:
    return character.isalpha() and character < "\u2e80"
