"""Fitting recall's logistic models to labelled examples."""

import math
from collections import defaultdict

import numpy as np

from daemon.features.recall import relevance

_DURABILITY = "old_entry old_memory old_overview old_rejected old_forbids old_demands"
# The signals of each model. Those that gained nothing on a world left out are gone.
SIGNALS = {
    "project": "prompt_words_lead follow_up_words history_words brevity prompt_need turn_meaning "
    "prompt_meaning_lead lead note_words question this_project other_affinity library "
    "length passages",
    "error": "quoted prompt_words prompt_words_lead prompt_meaning_lead library",
    "task": "lead behind_best note_words passage_meaning opening_meaning closest_passages "
    "generic_meaning quoted error",
    "task, keyword": "lead behind_best note_words known_words vault_size quoted error",
    "question": "lead behind_best best_meaning closest_passages generic_meaning known_words",
    "question, keyword": "lead behind_best note_words known_words vault_size quoted",
    "change": "likeness shared_words_lead words_in_old change_words time_between this_project "
    f"same_quantity meeting passages entry {_DURABILITY}",
    "change when asked": "likeness_lead asked_meaning_lead words_in_old fact_words numbers "
    "same_quantity change_words time_between this_project other_affinity passages entry meeting "
    f"{_DURABILITY}",
    "contradiction": "likeness shared_words change_words same_quantity states_fact passages "
    "old_entry",
    "in force": "own_affinity other_affinity forbids demands narrates entry_announces "
    "entry_changes quantity opening whole_entry sentences length",
}
FIXED = {
    # In the worlds, nearly every change comes half a year or more after the note that it changes.
    # A fitted weight would be five times this, and would hide a change of last month.
    "time_between": 1.0,
    # The model for questions is fitted to the best candidates alone, for which this is 0.
    "behind_best": -0.5,
    # The worlds almost never outdate these kinds of note. Fitted weights would rule a change out.
    "old_entry": -2.5,
    "old_memory": -2.0,
    "old_rejected": -1.5,
}
# A passage is given from this chance of being needed: a miss costs more than a needless note.
# The models of change have no threshold built in, because their chances are added up.
LEAST_CHANCE = {
    "project": 0.3,
    "error": 0.25,
    "contradiction": 0.2,
    "in force": 0.06,
}
_BEST_ANSWER_CHANCE = 0.14  # someone who asks a question waits for the best hit, and loses little
# With no project to go by, the threshold is set by how many foreign prompts get an answer.
FOREIGN_SHARE = {
    "task": 0.1,
    "question": 0.21,
    "question, multilingual": 0.2,
    "question, keyword": 0.12,
}
_SHRINKAGE, _PROMPT_SHRINKAGE = 2.0, 1.0


def regression(table, truths, shrinkage, offsets=0):
    """The weight of each column, by Newton's method. The last is the constant."""
    table = np.c_[table, np.ones(len(table))]
    shrinkage = np.diag([shrinkage] * (table.shape[1] - 1) + [0.01])
    weights = np.zeros(table.shape[1])
    for _ in range(12):
        chances = 1 / (1 + np.exp(-table @ weights - offsets))
        curvature = (table.T * chances * (1 - chances)) @ table + shrinkage
        weights -= np.linalg.solve(curvature, table.T @ (chances - truths) + shrinkage @ weights)
    return weights


def fit(rows, names):
    fixed = {name: FIXED[name] for name in names if name in FIXED}
    names = [name for name in names if name not in fixed]
    offsets = np.array([sum(w * row.signals[name] for name, w in fixed.items()) for row in rows])
    table = np.array([[row.signals.get(name, 0) for name in names] for row in rows], float)
    means, spreads = table.mean(axis=0), table.std(axis=0) + 1e-9
    truths = [row.is_needed for row in rows]
    weights = regression((table - means) / spreads, truths, _SHRINKAGE, offsets - offsets.mean())
    scaled = np.where(spreads > 1e-6, weights[:-1] / spreads, 0)
    bias = weights[-1] - scaled @ means - offsets.mean()
    return dict(zip(names, scaled.tolist(), strict=True)) | fixed | {"bias": bias}


def fit_prompts(by_source, without=""):
    """Weights for a prompt's vector. Their constant gives the mean prompt 0."""
    sources = (rows for source, rows in by_source.items() if source != without)
    rows = [row for rows in sources for row in rows if row.model == "prompt"]
    vectors = np.stack([row.prompt for row in rows])
    weights = regression(vectors, [row.is_needed for row in rows], _PROMPT_SHRINKAGE)[:-1]
    return np.append(weights, -vectors.mean(axis=0) @ weights).round(2)


def add_prompt_needs(by_source):
    """By weights fitted to the other worlds, or the signal would seem better than it is."""
    for source, rows in by_source.items():
        if prompted := [row for row in rows if row.prompt is not None]:
            weights = fit_prompts(by_source, without=source)
            for row in prompted:
                row.signals["prompt_need"] = np.append(row.prompt, 1) @ weights


def fit_model(model, rows):
    kind = model.partition(", ")[0]
    if kind == "question":  # it decides whether the vault is meant, and search decides which note
        best = (row for row in rows if not row.signals["behind_best"])
        rows = [row for row in best if row.is_needed or row.foreign_prompt]
    weights = fit(rows, SIGNALS.get(model, SIGNALS[kind]).split())
    if chance := LEAST_CHANCE.get(kind):
        weights["bias"] -= _log_odds(chance)
        if kind == "project" and not model.endswith("keyword"):
            weights["best_answer"] = _log_odds(chance) - _log_odds(_BEST_ANSWER_CHANCE)
    elif kind in FOREIGN_SHARE:
        weights["bias"] -= _bar(rows, weights, FOREIGN_SHARE.get(model, FOREIGN_SHARE[kind]))
    return {name: round(float(weight), 2) for name, weight in weights.items() if weight}


def _log_odds(chance):
    return math.log(chance / (1 - chance))


def _bar(rows, weights, share):
    """The log-odds that this share of the foreign prompts reach."""
    best = defaultdict(lambda: -math.inf)
    for row in rows:
        if row.foreign_prompt:
            odds = sum(weight * row.signals.get(name, 0) for name, weight in weights.items())
            best[row.foreign_prompt] = max(best[row.foreign_prompt], odds)
    return np.quantile(list(best.values()), 1 - share)


def fit_all(by_source, embedding_model, without=""):
    by_model = defaultdict(list)
    for source, rows in by_source.items():
        for row in rows if source != without else ():
            by_model[row.model].append(row)
    if by_model.pop("prompt", None):
        relevance.PROMPT_WEIGHTS[embedding_model] = fit_prompts(by_source, without).tolist()
    relevance.WEIGHTS.update({model: fit_model(model, rows) for model, rows in by_model.items()})
