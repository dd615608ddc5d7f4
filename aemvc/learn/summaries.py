"""The rows of the result tables, from one task's cross-validation."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from aemvc.learn.crossval import Repeat, at_prevalence
from aemvc.learn.dataset import Task
from aemvc.learn.results import Results, repeat_score
from aemvc.learn.scores import (
    Estimate,
    balanced_accuracy,
    classification_scores,
    estimate,
    paired_difference,
    reliability,
    share,
    wilson,
)

Row = dict[str, Any]

SUFFIXES = ("", "_sd", "_low", "_high")
SCORE_COLUMNS = tuple(
    name + suffix
    for name in ("accuracy", "balanced_accuracy", "auc", "sensitivity", "specificity")
    for suffix in SUFFIXES
)
CLUSTER_SCORES = ("accuracy", "adjusted_rand_index", "nmi")
CLUSTER_COLUMNS = (
    "n",
    *(name + suffix for name in CLUSTER_SCORES for suffix in SUFFIXES[:2]),
    "sizes",
    "majority_share",
)
COMPARED = ("aemvc-plus", "aemvc")


def _members(repeat: Repeat, group: str) -> np.ndarray:
    everybody = np.ones_like(repeat.has_pet)
    return {"all": everybody, "with_pet": repeat.has_pet, "without_pet": ~repeat.has_pet}[group]


def _groups(results: Results) -> list[str]:
    names = ("all", "with_pet", "without_pet")
    return [group for group in names if _members(results.repeats[0], group).any()]


def _methods(results: Results) -> list[str]:
    return list(results.repeats[0].probabilities)


def _spread(name: str, found: Estimate) -> Row:
    return {name + suffix: value for suffix, value in zip(SUFFIXES, found, strict=True)}


def _scores(task: Task, results: Results, name: str, group: str = "all") -> Row:
    """Every score of a method, or of a set of covariates, with its spread and interval."""
    scores = []
    for repeat in results.repeats:
        probabilities = (repeat.probabilities | repeat.covariate_probabilities)[name]
        predicted = repeat.predicted(probabilities)
        members = _members(repeat, group)
        weights = repeat.weights(task.y, members, name)
        scores.append(
            {"accuracy": share(predicted == task.y, members)}
            | classification_scores(task.y, predicted, probabilities, weights)
        )
    row: Row = {"n": int(_members(results.repeats[0], group).sum())}
    for score in scores[0]:
        row |= _spread(score, estimate([found[score] for found in scores], results.folds))
    return row


def _calibrated(repeats: Sequence[Repeat], method: str) -> np.ndarray:
    return np.array([at_prevalence(r.probabilities[method], r.training_shares) for r in repeats])


def _reliability(task: Task, results: Results, method: str) -> np.ndarray:
    """Of the positive class where there are two, and else of every class against the rest."""
    probabilities = _calibrated(results.repeats, method)
    outcomes = np.broadcast_to(np.eye(len(task.classes))[task.y], probabilities.shape)
    shown = slice(1 if len(task.classes) == 2 else None)
    return reliability(outcomes[..., shown], probabilities[..., shown])


def _within_availability(task: Task, results: Results, method: str) -> float:
    means = []
    for repeat in results.repeats:
        predicted = repeat.predicted(repeat.probabilities[method])
        groups = [
            repeat.weights(task.y, among, method) for among in (repeat.has_pet, ~repeat.has_pet)
        ]
        values = np.array([balanced_accuracy(task.y, predicted, among).value for among in groups])
        if np.isfinite(values).any():
            means.append(np.nanmean(values))
    return float(np.mean(means)) if means else np.nan


def metric_rows(task: Task, results: Results) -> Iterator[Row]:
    for method in _methods(results):
        errors = _calibrated(results.repeats, method) - np.eye(len(task.classes))[task.y]
        _, counts, stated, seen = _reliability(task, results, method).T
        first = repeat_score(task.y, results.repeats[0], method).value
        as_good = [null[method] >= first - 1e-12 for null in results.shuffled_scores]
        yield _scores(task, results, method) | {
            "method": method,
            "balanced_accuracy_within_availability": _within_availability(task, results, method),
            "brier": (errors**2).sum(axis=-1).mean() / 2,
            "calibration_error": np.average(np.abs(stated - seen), weights=counts),
            "permutation_p": (1 + sum(as_good)) / (1 + len(as_good)) if as_good else None,
            "positive_class": task.classes[0] if len(task.classes) == 2 else None,
            "n_with_pet": int(results.repeats[0].has_pet.sum()),
            "folds": int(results.folds[0].max()) + 1,
            "repeats": len(results.repeats),
        }


def subgroup_rows(task: Task, results: Results) -> Iterator[Row]:
    for method, group in product(_methods(results), _groups(results)[1:]):
        yield {"method": method, "group": group} | _scores(task, results, method, group)


def covariate_rows(task: Task, results: Results) -> Iterator[Row]:
    for name in results.repeats[0].covariate_probabilities:
        yield {"covariates": name} | _scores(task, results, name)


def confusion_rows(task: Task, results: Results) -> Iterator[Row]:
    for method, group in product(_methods(results), _groups(results)):
        predictions = [repeat.predicted(repeat.probabilities[method]) for repeat in results.repeats]
        for truth, answer in product(range(len(task.classes)), repeat=2):
            cells = [
                share(predicted == answer, _members(repeat, group) & (task.y == truth))
                for repeat, predicted in zip(results.repeats, predictions, strict=True)
            ]
            yield _spread("share", estimate(cells, results.folds)) | {
                "method": method,
                "group": group,
                "diagnosis": task.classes[truth],
                "predicted": task.classes[answer],
                "count": np.mean(np.nan_to_num([cell.value * cell.size for cell in cells])),
            }


def comparison_rows(task: Task, results: Results) -> Iterator[Row]:
    methods = _methods(results)
    scores = {name: [repeat_score(task.y, r, name) for r in results.repeats] for name in methods}
    for method, other in product(COMPARED, methods):
        if method in methods and other not in COMPARED[: COMPARED.index(method) + 1]:
            gap, p_value = paired_difference(scores[method], scores[other], results.folds)
            yield _spread("difference", gap) | {
                "method": method,
                "versus": other,
                "p_value": p_value,
                "verdict": "better" if gap.low > 0 else "worse" if gap.high < 0 else "tie",
            }


def calibration_rows(task: Task, results: Results) -> Iterator[Row]:
    for method in _methods(results):
        for _, count, stated, seen in _reliability(task, results, method):
            # Repeats see the same people again, so they do not narrow the interval.
            size = count / len(results.repeats)
            low, high = wilson(seen, size)
            yield {
                "method": method,
                "count": size,
                "probability": stated,
                "observed": seen,
                "observed_low": low,
                "observed_high": high,
            }


def clustering_rows(task: Task, results: Results) -> Iterator[Row]:
    for method in dict.fromkeys(found["method"] for found in results.clusterings):
        halves = [found for found in results.clusterings if found["method"] == method]
        sizes = np.mean([half["sizes"] for half in halves], axis=0)
        row = {
            "method": method,
            "n": sizes.sum(),
            "sizes": "; ".join(f"{size:.1f}" for size in sizes),
            "majority_share": task.class_sizes.max() / len(task.y),
        }
        for name in CLUSTER_SCORES:
            values = [half[name] for half in halves]
            row |= {name: np.mean(values), f"{name}_sd": np.std(values, ddof=1)}
        yield row


def stability_rows(task: Task, results: Results) -> Iterator[Row]:
    total = sum(int(fold.max()) + 1 for fold in results.folds)
    for index, view in enumerate(task.people.views._fields):
        counts = np.sum([repeat.times_selected[index] for repeat in results.repeats], axis=0)
        for feature, count in zip(task.people.columns[index], counts, strict=True):
            yield {"view": view, "feature": feature, "share_of_folds": count / total}


def probability_cells(classes: Sequence[str], probabilities: np.ndarray) -> Row:
    return {f"p_{name}": value for name, value in zip(classes, probabilities, strict=True)}


def prediction_rows(task: Task, results: Results) -> Iterator[Row]:
    for method, (number, repeat) in product(_methods(results), enumerate(results.repeats, 1)):
        predicted = repeat.predicted(repeat.probabilities[method])
        for person, probabilities in enumerate(_calibrated([repeat], method)[0]):
            yield probability_cells(task.classes, probabilities) | {
                "method": method,
                "subject": task.people.subjects[person],
                "diagnosis": task.classes[task.y[person]],
                "predicted": task.classes[predicted[person]],
                "has_pet": flag(repeat.has_pet[person]),
                "repeat": number,
                "fold": repeat.fold[person] + 1,
            }


def flag(value: object) -> str:
    """A yes or no as R and pandas both read it."""
    return "true" if value else "false"
