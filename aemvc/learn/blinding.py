"""Keeping a classifier from scoring on who had which scan.

However a missing view is filled in, the filled rows differ from observed ones, and a classifier
can read the difference. Where scans were ordered by diagnosis, it then scores on pure noise.
"""

from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone

from aemvc.learn.calibration import equal_votes
from aemvc.learn.views import MIN_CLASS_SIZE, Views, eligible, views_follow_class

FOLDS = 3


class Blinded(BaseEstimator):
    """`method`, corrected where missing views go with the class.

    It is then fitted in inner folds, and the fits' scores are averaged. Each group (both views, MRI
    alone, PET alone) gets an offset per class, such that held-out people who are given the group's
    views vote equally often for every class. So belonging to a group is no evidence. `reads` names
    the one view that `method` uses, if it does not use both.
    """

    def __init__(self, method: BaseEstimator, *, reads: str = "both", seed: int = 0) -> None:
        self.method = method
        self.reads = reads
        self.seed = seed

    def fit(self, views: Views, y: np.ndarray) -> Self:
        sizes, views = np.bincount(y), _only(views, self.reads)
        self.n_classes_ = len(sizes)
        self.corrects_ = sizes.max() > 1 and views_follow_class(views, y)
        if not self.corrects_:
            self.fits_ = [clone(self.method).fit(views, y)]
            return self

        self.fits_, self.offsets_ = [], {}
        groups = {
            name: rows
            for name, rows in eligible(views).items()
            if (np.bincount(y, rows) >= sizes.clip(max=MIN_CLASS_SIZE)).all()
        }
        if not groups:
            return self
        # A view that some class hardly ever had cannot be told from the class.
        views = _only(views, *groups) if len(groups) == 1 else views
        usable = views.pattern > 0
        # Dealing by class and views gives every fold its share of each.
        order = np.lexsort((np.random.default_rng(self.seed).random(len(y)), views.pattern, y))
        fold = np.where(sizes[y] > 1, np.argsort(order) % FOLDS, -1)
        for train in (usable & (fold != held) for held in range(FOLDS)):
            self.fits_.append(Recentred(clone(self.method)).fit(views.take(train), y[train]))
        for name, members in groups.items():
            rows = members & (fold >= 0)
            held_out, means = np.zeros((len(y), self.n_classes_)), []
            for number in np.unique(fold[rows]):
                held = rows & (fold == number)
                scores = _scores(self.fits_[number], _only(views.take(held), name))
                means.append(scores.mean(axis=0))
                held_out[held] = scores - means[-1]
            self.offsets_[name] = equal_votes(held_out[rows], y[rows]) - np.mean(means, axis=0)
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        if not self.corrects_:
            return self.fits_[0].predict_proba(views)
        scores = np.zeros((len(views.mri), self.n_classes_))
        waiting = np.ones(len(scores), dtype=bool)
        for name, offset in self.offsets_.items():
            if (rows := waiting & eligible(views)[name]).any():
                shown = _only(views.take(rows), name)
                scores[rows] = np.mean([_scores(fit, shown) for fit in self.fits_], axis=0) + offset
                waiting &= ~rows
        return softmax(scores, axis=1)


class Recentred(BaseEstimator):
    """`method` on z-scores that are centred on its own training people. Empty cells stay at 0.

    Filled rows sit at the centre, so a centre that held-out people had moved would tell on them.
    """

    def __init__(self, method: BaseEstimator) -> None:
        self.method = method

    def fit(self, views: Views, y: np.ndarray) -> Self:
        cells = [np.nan_to_num(view) for view in views]
        self.means_ = [view.sum(axis=0) / (view != 0).sum(axis=0).clip(min=1) for view in cells]
        self.method.fit(self._centred(views), y)
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        return self.method.predict_proba(self._centred(views))

    def _centred(self, views: Views) -> Views:
        pairs = zip(views, self.means_, strict=True)
        return Views(*(view - mean * (view != 0) for view, mean in pairs))


def guess_ties(probabilities: np.ndarray, seed: int) -> np.ndarray:
    """Nudge the rows that favour no class at random: one answer for all would mark a group."""
    nudges = 1e-6 * np.random.default_rng(seed).normal(size=probabilities.shape)
    tied = np.ptp(probabilities, axis=1, keepdims=True) == 0
    return probabilities + tied * (nudges - nudges.mean(axis=1, keepdims=True))


def _only(views: Views, group: str) -> Views:
    """With the view that the group lacks hidden."""
    pairs = zip(views._fields, views, strict=True)
    return Views(*(view if group in (name, "both") else view * np.nan for name, view in pairs))


def _scores(fit: BaseEstimator, views: Views) -> np.ndarray:
    logs = np.log(np.maximum(fit.predict_proba(views), 1e-12))
    return logs - logs.mean(axis=1, keepdims=True)
