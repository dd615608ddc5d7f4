"""Repeated cross-validation. Everything is fitted inside the training fold.

Folds and hidden rows depend on the seed and the repeat alone, so all methods share them, and a
repeat gives the same result in whichever job it runs.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from scipy.stats.contingency import crosstab
from sklearn import config_context

from aemvc.learn.blinding import guess_ties
from aemvc.learn.classifiers import balanced_logistic, stratified_folds
from aemvc.learn.covariates import Design
from aemvc.learn.dataset import Dataset, Task
from aemvc.learn.methods import make_method
from aemvc.learn.preparation import Preparation
from aemvc.learn.protocol import Protocol
from aemvc.learn.scores import same_mix
from aemvc.learn.views import observed, views_follow_class

# A site is large if it holds more than this share of a class's training people.
LARGE_SITE = 0.1


class Draw(IntEnum):
    """The independent random streams of a repeat."""

    FOLDS = 0
    HIDDEN = 1
    HALVES = 2
    METHODS = 3
    SHUFFLE = 4


def stream(protocol: Protocol, repeat: int, draw: Draw) -> np.random.Generator:
    return np.random.default_rng([protocol.seed, repeat, int(draw)])


@dataclass
class Repeat:
    """One pass over the folds. Arrays have a row per person; probabilities have equal priors."""

    fold: np.ndarray
    has_pet: np.ndarray
    pattern: np.ndarray
    training_shares: np.ndarray
    probabilities: dict[str, np.ndarray]
    covariate_probabilities: dict[str, np.ndarray]
    times_selected: list[np.ndarray]
    class_shares: np.ndarray
    by_site: bool

    def predicted(self, probabilities: np.ndarray) -> np.ndarray:
        # Ties by the training shares would go against whichever class the fold holds most of.
        return decide(probabilities, self.class_shares)

    def weights(self, y: np.ndarray, among: np.ndarray, method: str) -> np.ndarray:
        """How much each person counts when `method` is scored `among` some people.

        A left-out site has its own model and its own shift in each view, so its answers lean one
        way, and another way for those who lack a view. Pooled as they are, those leans would be
        scored against the mix of classes. So classes are compared where site and views agree.
        """
        if not self.by_site:
            return among
        groups = [among & (self.pattern == views) for views in np.unique(self.pattern)]
        weights = np.sum([same_mix(y, self.fold, group) for group in groups], axis=0)
        if method == "availability" or not weights.any():
            return same_mix(y, self.fold, among)
        return weights


def decide(probabilities: np.ndarray, class_shares: np.ndarray) -> np.ndarray:
    """The likeliest class under equal priors. A tie goes to the larger class."""
    return (probabilities + 1e-9 * class_shares).argmax(axis=1)


def at_prevalence(probabilities: np.ndarray, class_shares: np.ndarray) -> np.ndarray:
    """Probabilities under equal priors, turned into those for the given mix of classes."""
    weighted = probabilities * class_shares
    return weighted / weighted.sum(axis=1, keepdims=True)


def count_folds(task: Task, protocol: Protocol) -> int:
    if protocol.validation == "site":
        return len(set(task.people.covariates["site"]))
    return min(protocol.folds, int(task.class_sizes.min()))


def assign_folds(task: Task, protocol: Protocol, repeat: int) -> np.ndarray:
    if protocol.validation == "site":
        return np.unique(task.people.covariates["site"], return_inverse=True)[1]
    rng = stream(protocol, repeat, Draw.FOLDS)
    return stratified_folds(task.y, count_folds(task, protocol), rng)


def hide_pet(people: Dataset, protocol: Protocol, repeat: int) -> Dataset:
    """Hide `missing_rate` of the PET rows. A higher rate hides the same rows and more."""
    candidates = np.flatnonzero(people.views.has_pet & people.views.has_mri)
    order = stream(protocol, repeat, Draw.HIDDEN).permutation(candidates)
    hidden = order[: round(protocol.missing_rate * len(order))]
    return replace(people, views=people.views.without_pet(hidden))


def method_seed(protocol: Protocol, repeat: int) -> int:
    return int(stream(protocol, repeat, Draw.METHODS).integers(2**30))


def make_preparation(protocol: Protocol) -> Preparation:
    return Preparation(
        n_features=protocol.n_features, adjust=protocol.adjust, harmonize=protocol.harmonize
    )


def prepare(people: Dataset, y: np.ndarray, protocol: Protocol) -> Preparation:
    return make_preparation(protocol).fit(people, y)


def evenly_drawn(y: np.ndarray, sites: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which training people to keep: equally many of each class, if large sites lack a class.

    Such a site takes its own class out of training, and classifiers lean to the class that is left.
    Scoring cannot allow for that within the site, as it does where a site has every class.
    """
    counts = crosstab(sites, y).count
    if not (counts[~counts.all(axis=1)] > LARGE_SITE * counts.sum(axis=0)).any():
        return np.ones(len(y), dtype=bool)
    keep, size = np.zeros(len(y), dtype=bool), counts.sum(axis=0).min()
    for label in np.unique(y):
        keep[rng.choice(np.flatnonzero(y == label), size, replace=False)] = True
    return keep


@config_context(skip_parameter_validation=True)
def cross_validate(
    task: Task, protocol: Protocol, repeat: int, *, covariates: bool = False
) -> Repeat:
    """With `covariates`, each known covariate also predicts alone, and then all together."""
    people = hide_pet(task.people, protocol, repeat)
    shape = (len(task.y), len(task.classes))
    covariate_sets = {name: [name] for name in people.covariates if covariates}
    if len(covariate_sets) > 1:
        covariate_sets["+".join(people.covariates)] = list(people.covariates)
    result = Repeat(
        fold=assign_folds(task, protocol, repeat),
        has_pet=people.views.has_pet,
        pattern=people.views.pattern,
        training_shares=np.empty(shape),
        probabilities={name: np.empty(shape) for name in protocol.methods},
        covariate_probabilities={name: np.empty(shape) for name in covariate_sets},
        times_selected=[np.zeros(len(columns), dtype=int) for columns in people.columns],
        class_shares=task.class_sizes / len(task.y),
        by_site=protocol.validation == "site",
    )
    for fold in np.unique(result.fold):
        held = result.fold == fold
        rows, seed = np.flatnonzero(~held), method_seed(protocol, repeat) + int(fold)
        result.training_shares[held] = np.bincount(task.y[rows]) / len(rows)
        if result.by_site:
            rows = rows[evenly_drawn(task.y[rows], result.fold[rows], np.random.default_rng(seed))]
        train, test, y = people.take(rows), people.take(held), task.y[rows]
        preparation = make_preparation(protocol)
        fit_on, apply_to = preparation.fit_transform(train, y), preparation.transform(test)
        uneven = views_follow_class(fit_on, y)
        for name, probabilities in result.probabilities.items():
            found = make_method(name, protocol, seed).fit(fit_on, y).predict_proba(apply_to)
            probabilities[held] = (
                guess_ties(found, seed) if uneven and name != "majority" else found
            )
        for name, probabilities in result.covariate_probabilities.items():
            probabilities[held] = _from_covariates(covariate_sets[name], train, y, test)
        for counts, kept, view in zip(
            result.times_selected, preparation.selector_.columns_, fit_on, strict=True
        ):
            counts[kept] += observed(view).any()
    return result


def _from_covariates(names: list[str], train: Dataset, y: np.ndarray, test: Dataset) -> np.ndarray:
    design = Design(names).fit(train.covariates, len(y))
    # The column of ones keeps the matrix from being empty when nobody in training has a value.
    fit_on, apply_to = (
        np.insert(design.transform(part.covariates, len(part.subjects)), 0, 1.0, axis=1)
        for part in (train, test)
    )
    return balanced_logistic().fit(fit_on, y).predict_proba(apply_to)


def shuffled(task: Task, protocol: Protocol, permutation: int) -> Task:
    """The task with its labels shuffled; within each site, if sites are the folds."""
    rng = stream(protocol, permutation, Draw.SHUFFLE)
    groups = assign_folds(task, protocol, 0) * (protocol.validation == "site")
    y = task.y.copy()
    for group in np.unique(groups):
        y[groups == group] = rng.permutation(y[groups == group])
    return task._replace(y=y)
