"""The plain methods that a multi-view method has to beat."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.classifiers import TunedLogistic
from aemvc.learn.views import RidgeImputer, Views, observed


class Majority(BaseEstimator):
    """Sees nothing. Its ties go to the largest class, as every method's do."""

    def fit(self, views: Views, y: np.ndarray) -> Self:
        self.n_classes_ = int(y.max()) + 1
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        return np.full((len(views.mri), self.n_classes_), 1 / self.n_classes_)


class Availability(BaseEstimator):
    """Sees only which views a person has."""

    def fit(self, views: Views, y: np.ndarray) -> Self:
        counts = np.zeros((4, y.max() + 1))
        np.add.at(counts, (views.pattern, y), 1)
        likelihood = counts / counts.sum(axis=0) + 1e-12
        self.probabilities_ = likelihood / likelihood.sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        return self.probabilities_[views.pattern]


class OneView(BaseEstimator):
    """Tuned logistic regression on one view. A person who lacks it gets equal probabilities."""

    def __init__(self, *, view: str = "mri", seed: int = 0) -> None:
        self.view = view
        self.seed = seed

    def fit(self, views: Views, y: np.ndarray) -> Self:
        features = getattr(views, self.view)
        rows = observed(features)
        self.fallback_ = Majority().fit(views, y)
        self.model_ = None
        if np.array_equal(np.unique(y[rows]), np.unique(y)):
            self.model_ = TunedLogistic(seed=self.seed).fit(features[rows], y[rows])
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        features = getattr(views, self.view)
        rows = observed(features)
        probabilities = self.fallback_.predict_proba(views)
        if self.model_ and rows.any():
            probabilities[rows] = self.model_.predict_proba(features[rows])
        return probabilities


class ImputeLogistic(BaseEstimator):
    """Ridge imputation of each view from the other, then tuned logistic regression on both."""

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, views: Views, y: np.ndarray) -> Self:
        self.mri_imputer_ = RidgeImputer().fit(views.pet, views.mri)
        self.pet_imputer_ = RidgeImputer().fit(views.mri, views.pet)
        self.model_ = TunedLogistic(seed=self.seed).fit(self._joined(views), y)
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        return self.model_.predict_proba(self._joined(views))

    def _joined(self, views: Views) -> np.ndarray:
        mri = self.mri_imputer_.transform(views.pet, views.mri)
        return np.hstack([mri, self.pet_imputer_.transform(views.mri, views.pet)])
