"""Scaling and the chi-square choice of features, each learnt from the training people alone."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.views import Views, observed

Z_LIMIT = 4.0


class ClippedScaler(BaseEstimator):
    """Z-scores clipped at 4. An empty cell gets the mean, and an empty row stays empty."""

    def fit(self, view: np.ndarray) -> Self:
        cells = np.ma.masked_invalid(view)
        self.mean_ = cells.mean(axis=0).filled(0.0)
        self.scale_ = cells.std(axis=0).filled(0.0)
        # A constant column's spread is rounding error, which must not be blown up to 1.
        self.scale_[self.scale_ <= 1e-12 * np.abs(self.mean_)] = np.inf
        return self

    def z_scores(self, view: np.ndarray) -> np.ndarray:
        return (view - self.mean_) / self.scale_

    def transform(self, view: np.ndarray) -> np.ndarray:
        scaled = np.nan_to_num(self.z_scores(view).clip(-Z_LIMIT, Z_LIMIT))
        scaled[~observed(view)] = np.nan
        return scaled


class ViewScaler(BaseEstimator):
    """A `ClippedScaler` for each view."""

    def fit(self, views: Views) -> Self:
        self.scalers_ = [ClippedScaler().fit(view) for view in views]
        return self

    def transform(self, views: Views) -> Views:
        return Views(*map(ClippedScaler.transform, self.scalers_, views))


def chi_square(view: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The chi-square score of each column after scaling it to [0, 1], among observed rows.

    Raw volumes would favour large regions. The values are those of scikit-learn's `chi2`, whose
    input checks cost more than the sum itself inside nested folds.
    """
    rows = observed(view)
    view, y = view[rows], y[rows]
    if not rows.any():
        return np.zeros(view.shape[1])
    span = np.ptp(view, axis=0)
    unit = (view - view.min(axis=0)) / np.where(span > 0, span, 1.0)
    members = y == np.unique(y)[:, None]
    expected = np.outer(members.mean(axis=1), unit.sum(axis=0))
    return ((members @ unit - expected) ** 2 / np.maximum(expected, 1e-300)).sum(axis=0)


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")


class ChiSquareSelector(BaseEstimator):
    """Keep the `k` columns of each scaled view with the highest chi-square score."""

    def __init__(self, *, k: int = 40) -> None:
        self.k = k

    def fit(self, views: Views, y: np.ndarray) -> Self:
        self.scores_ = [chi_square(view, y) for view in views]
        self.columns_ = [np.sort(best_first(scores)[: self.k]) for scores in self.scores_]
        return self

    def transform(self, views: Views) -> Views:
        return Views(*(view[:, kept] for view, kept in zip(views, self.columns_, strict=True)))


class Selected(BaseEstimator):
    """`method` on the `k` best columns of each view, so that an inner fold repeats the choice."""

    def __init__(self, method: BaseEstimator, *, k: int = 40) -> None:
        self.method = method
        self.k = k

    def fit(self, views: Views, y: np.ndarray) -> Self:
        self.selector_ = ChiSquareSelector(k=self.k).fit(views, y)
        self.method.fit(self.selector_.transform(views), y)
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        return self.method.predict_proba(self.selector_.transform(views))
