"""aemvc-plus: a calibrated mixture of kernel classifiers, for people with either view or both."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.calibration import Calibrator
from aemvc.learn.classifiers import class_weights
from aemvc.learn.empty_cells import even_out
from aemvc.learn.experts import PET_SHARES, Expert
from aemvc.learn.ridge import indicators
from aemvc.learn.views import MIN_CLASS_SIZE, RidgeImputer, Views, eligible

# An expert's weight is (its error / the best error) to the power of -SHARPNESS x people.
SHARPNESS = 0.15
# The PET shares that can score a person with these views.
SHARES = {"both": PET_SHARES, "mri": (0.0,), "pet": (1.0,)}


class Mixture(BaseEstimator):
    """Weighs candidates by their held-out error, and calibrates their weighted mean score."""

    def fit(self, held_out: np.ndarray, y: np.ndarray) -> Self:
        """`held_out` is indexed by expert, share, person and class."""
        weights = class_weights(y)
        centred = held_out - np.average(held_out, axis=2, weights=weights, keepdims=True)
        errors = ((centred - indicators(y, held_out.shape[-1])) ** 2).sum(axis=-1) @ weights + 1e-12
        self.weights_ = (errors / errors.min()) ** (-SHARPNESS * len(y))
        self.weights_ /= self.weights_.sum()
        self.calibrator_ = Calibrator().fit(np.tensordot(self.weights_, held_out), y)
        return self

    def predict_proba(self, scores: np.ndarray) -> np.ndarray:
        return self.calibrator_.predict_proba(np.tensordot(self.weights_, scores))


class AEMVCPlus(BaseEstimator):
    """Five experts, mixed and calibrated apart for both views, MRI alone and PET alone.

    Each mixture is fitted on everybody who has its views, with the classes weighted equally among
    them. So having had a scan is no evidence for any class, however unevenly scans were ordered.
    """

    def __init__(self, *, n_features: int = 40, seed: int = 0) -> None:
        self.n_features = n_features
        self.seed = seed

    def fit(self, views: Views, y: np.ndarray) -> Self:
        self.n_classes_ = int(y.max()) + 1
        views = even_out(views, y, np.random.default_rng(self.seed))
        mri = RidgeImputer().fit(views.pet, views.mri).transform(views.pet, views.mri)
        designs = [
            (kernel, k) for k in (None, self.n_features) for kernel in ("linear", "gaussian")
        ]
        self.experts_ = [
            Expert(kernel=kernel, n_features=k, seed=self.seed).fit(views, y, mri)
            for kernel, k in [*designs, ("aemvc", None)]
        ]
        held_out = np.array([expert.held_out_ for expert in self.experts_])
        self.mixtures_ = {
            name: Mixture().fit(_candidates(held_out, name, rows), y[rows])
            for name, rows in eligible(views).items()
            if np.bincount(y[rows], minlength=self.n_classes_).min() >= MIN_CLASS_SIZE
        }
        return self

    def views_used(self, views: Views) -> np.ndarray:
        """Per person: both, mri, pet, or none if too few training people had their views."""
        used = np.full(len(views.mri), "none")
        for name, rows in reversed(eligible(views).items()):
            used[rows & (name in self.mixtures_)] = name
        return used

    def predict_proba(self, views: Views) -> np.ndarray:
        scores = np.array([expert.decision_function(views) for expert in self.experts_])
        used = self.views_used(views)
        probabilities = np.full((len(used), self.n_classes_), 1 / self.n_classes_)
        for name, mixture in self.mixtures_.items():
            rows = used == name
            probabilities[rows] = mixture.predict_proba(_candidates(scores, name, rows))
        return probabilities


def _candidates(scores: np.ndarray, views_used: str, rows: np.ndarray) -> np.ndarray:
    return scores[:, np.isin(PET_SHARES, SHARES[views_used])][:, :, rows]
