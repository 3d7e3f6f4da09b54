"""Sets of vector keys, as arrays. Python's sets would take eight times the memory."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
NO_KEYS: Keys = np.zeros(0, np.int64)


def among(keys: Keys, others: Keys) -> NDArray[np.bool_]:
    """As `np.isin`, which is several times slower for hashes."""
    if not len(others):
        return np.zeros(len(keys), np.bool_)
    ordered = np.sort(others)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return found


def without(keys: Keys, others: Keys) -> Keys:
    return keys[~among(keys, others)]
