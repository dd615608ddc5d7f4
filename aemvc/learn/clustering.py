"""K-means on each representation, among people whose labels did not choose the features."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from aemvc.learn.classifiers import stratified_folds
from aemvc.learn.crossval import Draw, hide_pet, method_seed, prepare, stream
from aemvc.learn.dataset import Task
from aemvc.learn.empty_cells import stretch_rows
from aemvc.learn.methods import make_embedding
from aemvc.learn.preparation import Preparation
from aemvc.learn.protocol import Protocol
from aemvc.learn.views import Views


def clustering_accuracy(y: np.ndarray, clusters: np.ndarray) -> float:
    """Eq 20: accuracy under the best one-to-one match of clusters to classes."""
    counts = contingency_matrix(y, clusters)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(y))


def held_out_halves(
    task: Task, protocol: Protocol, repeat: int
) -> Iterator[tuple[Preparation, Views, np.ndarray]]:
    """Twice: a preparation fitted on one half, everybody's views through it, and the other half."""
    people = hide_pet(task.people, protocol, repeat)
    half = stratified_folds(task.y, 2, stream(protocol, repeat, Draw.HALVES))
    for held in (half == 0, half == 1):
        preparation = prepare(people.take(~held), task.y[~held], protocol)
        yield preparation, preparation.selector_.transform(preparation.transform(people)), held


def cluster(task: Task, protocol: Protocol, repeat: int) -> list[dict[str, Any]]:
    """The scores of each half, for the methods that learn a representation without labels."""
    seed = method_seed(protocol, repeat)
    scores = []
    for _, views, held in held_out_halves(task, protocol, repeat):
        views = stretch_rows(views, task.y, ~held)
        for name in protocol.methods:
            if (embedding := make_embedding(name, protocol, seed)) is None:
                continue
            points, y = embedding.fit_transform(views)[held], task.y[held]
            # Too few distinct points show as an empty cluster in the sizes.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                found = KMeans(len(task.classes), n_init=10, random_state=seed).fit_predict(points)
            scores.append(
                {
                    "method": name,
                    "accuracy": clustering_accuracy(y, found),
                    "adjusted_rand_index": adjusted_rand_score(y, found),
                    "nmi": normalized_mutual_info_score(y, found),
                    "sizes": sorted(np.bincount(found, minlength=len(task.classes)).tolist())[::-1],
                }
            )
    return scores
