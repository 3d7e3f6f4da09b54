"""What a word is, for every part that splits text. `search.terms` folds and stems them."""

import re
import unicodedata

from indexers.base.patterns import lazy_pattern

# These ranges are for character classes. None of the scripts puts spaces between its words.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
UNSPACED = CJK + SOUTHEAST_ASIAN
# Accents and vowel signs. `\w` would cut Hindi or pointed Hebrew at each of them.
MARKS = "".join(c for c in map(chr, range(0x300, 0x1E00)) if unicodedata.category(c)[0] == "M")

_WORD = lazy_pattern(rf"[^\W_]+(?:[{MARKS}]+[^\W_]*)*")
_ASCII_WORD = re.compile("[A-Za-z0-9]+")  # the same for such text, and faster
# For comparing and counting: a letter of an unspaced script stands alone, and C++ is not C.
WORD_OR_LETTER = lazy_pattern(
    rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:[{MARKS}]+[^\W_{UNSPACED}]*)*[+#]*"
)


def split_words(text: str) -> list[str]:
    """The runs of letters and digits, as they are written."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)
