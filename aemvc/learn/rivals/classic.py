"""FeaCon, KCCA, MCIV and K-Com, and the fill that methods for complete data need."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.classifiers import BalancedSVM, cell_weights, class_weights, inner_splits
from aemvc.learn.completion import KernelCompletion
from aemvc.learn.kernels import GaussianKernel, mix
from aemvc.learn.views import RidgeImputer, Views, fill_rows


class Filled(BaseEstimator):
    """Hands `step` complete views: missing rows become noise (`random`) or the mean."""

    def __init__(self, step: BaseEstimator, *, fill: str = "random", seed: int = 0) -> None:
        self.step = step
        self.fill = fill
        self.seed = seed

    def fit_transform(self, views: Views) -> np.ndarray:
        complete = fill_rows(views, self.fill, np.random.default_rng([self.seed, 0]))
        return self.step.fit(complete).transform(complete)

    def transform(self, views: Views) -> np.ndarray:
        # Fresh noise: a new person must not get the very row of a fitted one.
        complete = fill_rows(views, self.fill, np.random.default_rng([self.seed, 1]))
        return self.step.transform(complete)


class Concatenation(BaseEstimator):
    """FeaCon: the views side by side."""

    def fit(self, views: Views) -> Self:
        return self

    def transform(self, views: Views) -> np.ndarray:
        return np.hstack(views)


class ViewKernels(BaseEstimator):
    """The Gaussian kernel of each complete view."""

    def fit(self, views: Views) -> Self:
        self.kernels_ = [GaussianKernel().fit(view) for view in views]
        return self

    def transform(self, views: Views) -> list[np.ndarray]:
        return list(map(GaussianKernel.transform, self.kernels_, views))


class MCIVKernels(BaseEstimator):
    """Trivedi et al. 2010: the PET kernel that minimises tr(L1 K2), with L1 from MRI itself."""

    def fit_transform(self, views: Views) -> list[np.ndarray]:
        self.mri_imputer_ = RidgeImputer().fit(views.pet, views.mri)
        self.completion_ = KernelCompletion(lam=0.0)
        mri = self.mri_imputer_.transform(views.pet, views.mri)
        return self.completion_.fit_transform(mri, views.pet)

    def transform(self, views: Views) -> list[np.ndarray]:
        mri = self.mri_imputer_.transform(views.pet, views.mri)
        return self.completion_.transform(mri, views.pet)


class KCom(BaseEstimator):
    """Zhang et al. 2011: an SVM on (1 - b) K1 + b K2, with b from a grid search in inner folds."""

    def __init__(self, *, fill: str = "random", seed: int = 0) -> None:
        self.fill = fill
        self.seed = seed

    def fit(self, views: Views, y: np.ndarray) -> Self:
        self.kernels_ = Filled(ViewKernels(), fill=self.fill, seed=self.seed)
        kernels = self.kernels_.fit_transform(views)
        # From the middle outwards, so that a tie goes to the more even mixture.
        shares = sorted(np.linspace(0, 1, 11), key=lambda share: abs(share - 0.5))
        splits = inner_splits(y, 3, self.seed)
        self.pet_share_ = max(shares, key=lambda share: _score(mix(kernels, share), y, splits))
        kernel = mix(kernels, self.pet_share_)
        self.svm_ = BalancedSVM(kernel="precomputed").fit(kernel, y, cell_weights(views, y))
        return self

    def predict_proba(self, views: Views) -> np.ndarray:
        return self.svm_.predict_proba(mix(self.kernels_.transform(views), self.pet_share_))


def _score(kernel: np.ndarray, y: np.ndarray, splits: list[tuple[np.ndarray, np.ndarray]]) -> float:
    right = np.zeros(len(y))
    for train, test in splits:
        svm = BalancedSVM(kernel="precomputed").fit(kernel[np.ix_(train, train)], y[train])
        right[test] = svm.predict_proba(kernel[np.ix_(test, train)]).argmax(axis=1) == y[test]
    return float(class_weights(y) @ right)
