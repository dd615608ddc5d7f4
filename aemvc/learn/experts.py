"""The kernel classifiers that aemvc-plus mixes."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.classifiers import stratified_folds
from aemvc.learn.embedding import AEMVCKernels, forward
from aemvc.learn.kernels import mix
from aemvc.learn.ridge import RidgeClassifier, RidgeCompletion
from aemvc.learn.selection import ChiSquareSelector
from aemvc.learn.views import Views, observed

PET_SHARES = (0.0, 0.6, 1.0)
INNER_FOLDS = 5


def relevance(views: Views, y: np.ndarray, k: int) -> list[np.ndarray]:
    """Per view: the root of the ANOVA F for the `k` columns that chi-square keeps, else 0."""
    scales = []
    for view, kept in zip(views, ChiSquareSelector(k=k).fit(views, y).columns_, strict=True):
        rows = observed(view)
        scales.append(np.zeros(view.shape[1]))
        if rows.any():
            values = view[rows][:, kept] - view[rows][:, kept].mean(axis=0)
            members = y[rows] == np.unique(y[rows])[:, None]
            between = ((members @ values) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
            # One person's worth of spread keeps F finite in a tiny class.
            scales[-1][kept] = np.sqrt(between / ((values**2).sum(axis=0) - between + 1))
    return scales


class Expert(BaseEstimator):
    """A pair of kernels, and a ridge classifier on each mixture of them in `PET_SHARES`.

    `kernel` is linear, gaussian or aemvc. With `n_features`, columns are scaled by `relevance`.
    `held_out_[share, person]` holds scores that the person's own label had no part in.
    """

    def __init__(self, *, kernel: str, n_features: int | None = None, seed: int = 0) -> None:
        self.kernel = kernel
        self.n_features = n_features
        self.seed = seed

    def fit(self, views: Views, y: np.ndarray, mri: np.ndarray) -> Self:
        """`mri` is `views.mri` with its missing rows imputed."""
        self.scales_ = [np.ones(view.shape[1]) for view in views]
        if self.n_features:
            self.scales_ = relevance(views, y, self.n_features)
        self.encoder_ = None
        if self.kernel == "aemvc":
            source = AEMVCKernels(seed=self.seed)
            kernels = source.fit_transform(Views(mri, views.pet))
            self.encoder_, completion = source.encoder_, source.completion_
        else:
            completion = RidgeCompletion(linear=self.kernel == "linear")
            kernels = completion.fit_transform(*map(np.multiply, (mri, views.pet), self.scales_))
        members = [views.has_mri, np.ones(len(y), dtype=bool), views.has_pet]
        duals, self.held_out_, ridges = _classify(kernels, y, members, [None] * len(members))

        # Folding T into the coefficients leaves nothing of size N x N to store.
        shares = np.array(PET_SHARES)[:, None, None]
        self.mri_kernel_, self.mri_coef_ = completion.mri_kernel_, (1 - shares) * duals
        self.pet_kernel_ = completion.pet_kernel_ if completion.uses_pet_ else None
        self.pet_coef_ = completion.weights_.T @ (shares * duals) if completion.uses_pet_ else None
        self.intercept_ = duals.sum(axis=1, keepdims=True)

        # Leave-one-out cannot undo scales that saw the label, so each fold gets its own.
        fold = stratified_folds(y, INNER_FOLDS, np.random.default_rng(self.seed))
        for held in (fold == number for number in np.unique(fold) if self.n_features):
            scales = relevance(views.take(~held), y[~held], self.n_features or 0)
            again = RidgeCompletion(linear=completion.linear, ridge=completion.ridge_)
            kernels = again.fit_transform(*map(np.multiply, (mri, views.pet), scales))
            self.held_out_[:, held] = _classify(kernels, y, members, ridges)[1][:, held]
        return self

    def decision_function(self, views: Views) -> np.ndarray:
        """Scores by share, person and class. They mean nothing where a view they use is absent."""
        mri, pet = (np.nan_to_num(view) * s for view, s in zip(views, self.scales_, strict=True))
        codes = mri if self.encoder_ is None else forward(self.encoder_, mri)
        scores = self.mri_kernel_.transform(codes) @ self.mri_coef_ + self.intercept_
        if self.pet_kernel_ is not None:
            scores += self.pet_kernel_.transform(pet) @ self.pet_coef_
        return scores


def _classify(
    kernels: list[np.ndarray], y: np.ndarray, members: list[np.ndarray], ridges: list[float | None]
) -> tuple[np.ndarray, np.ndarray, list[float | None]]:
    """For each share, among its `members`: dual coefficients, held-out scores and the ridge."""
    classes = int(y.max()) + 1
    duals, held_out = np.zeros((2, len(PET_SHARES), len(y), classes))
    ridges = list(ridges)
    for index, (share, rows) in enumerate(zip(PET_SHARES, members, strict=True)):
        if rows.sum() > 1 and (share == 0 or len(kernels) > 1):
            kernel = mix(kernels, share)
            classifier = RidgeClassifier(n_classes=classes, ridge=ridges[index])
            classifier.fit(kernel if rows.all() else kernel[rows][:, rows], y[rows])
            duals[index, rows], held_out[index, rows] = classifier.dual_coef_, classifier.held_out_
            ridges[index] = classifier.ridge_
    return duals, held_out, ridges
