"""ROC curves of the out-of-fold predictions, whose areas are the AUCs of metrics.tsv."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

FALSE_POSITIVE_RATES = np.linspace(0, 1, 1001)


def mean_curves(
    predictions: Path, classes: Mapping[str, Sequence[str]]
) -> dict[tuple[str, str], np.ndarray]:
    """By task and method: the sensitivity at `FALSE_POSITIVE_RATES`, averaged over repeats.

    Of two classes the first is positive. Of more, each is in turn, and the curves are averaged.
    """
    repeats = defaultdict(list)
    with predictions.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            names = classes[row["task"]]
            person: list[float] = [names.index(row["diagnosis"]), int(row["fold"])]
            person += [float(row[f"p_{name}"]) for name in names]
            repeats[row["task"], row["method"], row["repeat"]].append(person)
    curves = defaultdict(list)
    for (task, method, _), people in repeats.items():
        table = np.array(people)
        y, fold = table[:, :2].astype(int).T
        scores = _at_equal_priors(table[:, 2:], y, fold)
        for positive in range(scores.shape[1] if scores.shape[1] > 2 else 1):
            curves[task, method].append(_curve(y == positive, scores[:, positive]))
    return {key: np.mean(found, axis=0) for key, found in curves.items()}


def _at_equal_priors(probabilities: np.ndarray, y: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """Take out each training fold's mix of classes, which runs against that of its test fold."""
    held = np.zeros((fold.max() + 1, probabilities.shape[1]))
    np.add.at(held, (fold, y), 1)
    weighted = probabilities / (held.sum(axis=0) - held)[fold]
    # Rounding restores the ties that the table's seven digits broke.
    return (weighted / weighted.sum(axis=1, keepdims=True)).astype(np.float32).round(6)


def _curve(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    _, level = np.unique(-scores, return_inverse=True)
    hits, false_alarms = (
        np.insert(np.bincount(level, among).cumsum(), 0, 0) / among.sum()
        for among in (positive, ~positive)
    )
    return np.interp(FALSE_POSITIVE_RATES, false_alarms, hits)
