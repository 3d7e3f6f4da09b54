"""Which local model suits a vault's languages."""

from collections import Counter

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual"
# A vault that was embedded with this one keeps it, and so keeps its vectors.
EARLIER_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DOWNLOAD_MB = {ENGLISH: 24, MULTILINGUAL: 225}  # the weights and the tokenizer
# The commits that were measured. Any other model is downloaded from its main branch.
REVISIONS = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    EARLIER_MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}

_NON_ENGLISH_SHARE = 0.15
_ENOUGH_NOTES = 20


def suitable_model(languages: Counter[str]) -> str:
    """`languages` counts notes. The multilingual model is larger, and weaker in English."""
    detected = languages.total() - languages[""]
    return (
        MULTILINGUAL if detected - languages["english"] > _NON_ENGLISH_SHARE * detected else ENGLISH
    )


def is_settled(languages: Counter[str]) -> bool:
    """Whether the languages are clear. A new vault may start in English and go on in another."""
    detected = languages.total() - languages[""]
    return detected >= _ENOUGH_NOTES or suitable_model(languages) == MULTILINGUAL
