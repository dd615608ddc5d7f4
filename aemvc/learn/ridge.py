"""Kernel ridge regression, to complete a kernel and to classify, tuned by exact leave-one-out."""

from typing import Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator

from aemvc.learn.classifiers import class_weights
from aemvc.learn.kernels import GaussianKernel, LinearKernel, centre
from aemvc.learn.views import observed

RIDGES = np.logspace(-2.5, 2, 10)


def ridge_inverse(
    kernel: np.ndarray, targets: np.ndarray, ridge: float | None
) -> tuple[np.ndarray, float]:
    """(K + aI)^-1 and a: `ridge`, or if None the one that best predicts left-out targets."""
    if ridge is not None:
        factor = linalg.cholesky(kernel + ridge * np.eye(len(kernel)), check_finite=False)
        upper = linalg.lapack.dpotri(factor)[0]
        return upper + np.triu(upper, 1).T, ridge
    values, vectors = linalg.eigh(kernel, driver="evd")
    rotated, squares = vectors.T @ targets, vectors**2

    def leave_one_out_error(ridge: float) -> float:
        inverse = 1 / (values + ridge)
        return np.sum((vectors @ (rotated * inverse[:, None]) / (squares @ inverse)[:, None]) ** 2)

    ridge = float(min(RIDGES, key=leave_one_out_error))
    root = vectors / np.sqrt(values + ridge)
    return root @ root.T, ridge


class RidgeCompletion(BaseEstimator):
    """The MRI kernel, and the PET kernel completed as T K2cc T' by kernel ridge regression.

    A missing row of T is (K1mc + 1)(K1cc + 1 + aI)^-1, shifted to sum to 1. Unlike the Laplacian's
    weights, these keep the part of PET's spread that MRI can predict.
    """

    def __init__(self, *, linear: bool = False, ridge: float | None = None) -> None:
        self.linear = linear
        self.ridge = ridge

    def fit_transform(self, mri: np.ndarray, pet: np.ndarray) -> list[np.ndarray]:
        """Both kernels among the fitted people; only the first if nobody has PET."""
        make_kernel = LinearKernel if self.linear else GaussianKernel
        self.mri_kernel_ = make_kernel().fit(mri)
        kernel = self.mri_kernel_.transform(mri)
        has_pet = observed(pet)
        self.uses_pet_ = bool(has_pet.sum() > 1)
        self.ridge_ = self.ridge
        if not self.uses_pet_:
            return [kernel]
        self.pet_kernel_ = make_kernel().fit(pet[has_pet])
        known = self.pet_kernel_.transform(pet[has_pet])
        self.weights_ = np.eye(len(mri))[:, has_pet]
        if has_pet.all():
            return [kernel, known]
        # Any square root of the kernel is a set of coordinates in its feature space.
        targets = np.linalg.cholesky(centre(known) + 1e-9 * np.eye(len(known)))
        to_known = kernel[:, has_pet] + 1
        inverse, self.ridge_ = ridge_inverse(to_known[has_pet], targets, self.ridge)
        weights = to_known[~has_pet] @ inverse
        self.weights_[~has_pet] = weights + (1 - weights.sum(axis=1, keepdims=True)) / len(known)
        return [kernel, self.weights_ @ known @ self.weights_.T]


class RidgeClassifier(BaseEstimator):
    """Kernel ridge regression on centred class indicators, with the classes weighted equally.

    A person's scores are (their kernel row + 1) @ `dual_coef_`.
    `held_out_` holds the score that each fitted person gets from the fit without them.
    """

    def __init__(self, *, n_classes: int, ridge: float | None = None) -> None:
        self.n_classes = n_classes
        self.ridge = ridge

    def fit(self, kernel: np.ndarray, y: np.ndarray) -> Self:
        root = np.sqrt(class_weights(y))[:, None]
        targets = indicators(y, self.n_classes)
        inverse, self.ridge_ = ridge_inverse(
            (kernel + 1) * root * root.T, targets * root, self.ridge
        )
        solution = inverse @ (targets * root)
        self.dual_coef_ = solution * root
        self.held_out_ = targets - solution / np.diag(inverse)[:, None] / root
        return self


def indicators(y: np.ndarray, n_classes: int) -> np.ndarray:
    return np.eye(n_classes)[y] - 1 / n_classes
