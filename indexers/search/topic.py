"""Whether a prompt is on the vault's topics at all, apart from how any one note ranks."""

from typing import NamedTuple

import numpy as np

from indexers.models.embedder import Calibration, Vector, unit
from indexers.search.ranking import Ranking

_SAMPLE = 10_000  # passages
_CLOSEST_SHARE = 0.02


class TopicSignals(NamedTuple):
    """Mean cosines with the prompt."""

    closest_passages: float  # one is often close by chance, and many are not
    generic_meaning: float  # of the closest two things that people say in any project


def topic_signals(vector: Vector, ranking: Ranking, calibration: Calibration) -> TopicSignals:
    cosines = np.sort(ranking.cosines(_SAMPLE))
    generic_prompts = np.sort(calibration.scaled(calibration.generic_prompts @ unit(vector)))
    few = min(3, 1 + len(cosines) // 12)  # a young vault has only one note on each subject
    closest = cosines[-max(few, int(_CLOSEST_SHARE * len(cosines))) :]
    return TopicSignals(
        float(closest.sum()) / (len(closest) or 1), float(generic_prompts[-2:].mean())
    )
