"""Logistic models of whether a passage is needed. See `docs/design/recall.md`."""

import heapq
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec import json

from indexers.index.view import VaultView
from indexers.models.embedder import Vector

# By model, what each signal counts for. `python -m tests.tuning.recall` writes the file.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS = json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, dict[str, float]])
# By embedding model, what each dimension of a prompt's vector counts for, and then a constant.
PROMPT_WEIGHTS_FILE = Path(__file__).with_name("prompt_weights.json")
PROMPT_WEIGHTS = json.decode(PROMPT_WEIGHTS_FILE.read_bytes(), type=dict[str, list[float]])
THRESHOLD = 0.5


def probability(model: str, signals: dict[str, float]) -> float:
    """Above `THRESHOLD`, a passage is worth its place in the context."""
    odds = sum(weight * signals.get(name, 0) for name, weight in WEIGHTS[model].items())
    return 1 / (1 + math.exp(-odds))


def prompt_need(view: VaultView, prompt: Vector) -> float:
    """Above 0 for a kind of prompt that often needs a note, and below it for a chore.

    It is 0 with an embedding model that has no weights.
    """
    weights = PROMPT_WEIGHTS.get(view.model.name, []) if view.model else []
    return float(np.append(prompt, 1) @ weights) if len(weights) == len(prompt) + 1 else 0


def with_leads(
    table: list[dict[str, float]], names: Iterable[str], rivals: list[dict[str, float]], count: int
) -> list[dict[str, float]]:
    """Adds how far each candidate is above the best `count` rivals, which suits any vault.

    In a vault of a few notes, the missing rivals count as unrelated.
    """
    for name in names:
        usual = sum(heapq.nlargest(count, (signals.get(name, 0) for signals in rivals))) / count
        for signals in table:
            signals[f"{name}_lead"] = signals.get(name, 0) - usual
    return table


def embedding_family(view: VaultView) -> str:
    if not view.model:
        return "keyword"
    return "english" if view.model.english_only else "multilingual"
