"""Everything that happens to the features before a method sees them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.confounds import ConfoundRemover
from aemvc.learn.dataset import Dataset
from aemvc.learn.selection import ChiSquareSelector, ViewScaler
from aemvc.learn.views import Views


class Preparation(BaseEstimator):
    """Remove confounds where asked, scale, and rank the features. `selector_` keeps the best."""

    def __init__(
        self, *, n_features: int = 40, adjust: Sequence[str] = (), harmonize: str | None = None
    ) -> None:
        self.n_features = n_features
        self.adjust = adjust
        self.harmonize = harmonize

    def fit(self, people: Dataset, y: np.ndarray) -> Self:
        self.fit_transform(people, y)
        return self

    def fit_transform(self, people: Dataset, y: np.ndarray) -> Views:
        """The views to train on. With confounds they differ from `transform`'s for these people."""
        clean, self.removers_ = people.views, []
        if self.adjust or self.harmonize:
            self.removers_ = [
                ConfoundRemover(adjust=self.adjust, batch=self.harmonize) for _ in clean
            ]
            pairs = zip(self.removers_, clean, strict=True)
            clean = Views(*(step.fit_transform(view, y, people.covariates) for step, view in pairs))
        self.scaler_ = ViewScaler().fit(clean)
        scaled = self.scaler_.transform(clean)
        self.selector_ = ChiSquareSelector(k=self.n_features).fit(scaled, y)
        return scaled

    def without_confounds(self, people: Dataset) -> Views:
        if not self.removers_:
            return people.views
        pairs = zip(self.removers_, people.views, strict=True)
        return Views(*(remover.transform(view, people.covariates) for remover, view in pairs))

    def transform(self, people: Dataset) -> Views:
        """Clipped z-scores of every feature."""
        return self.scaler_.transform(self.without_confounds(people))
