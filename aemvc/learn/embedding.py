"""AEMVC's common representation: auto-encoder, kernel completion and kernel CCA."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.completion import KernelCompletion
from aemvc.learn.kcca import KernelCCA
from aemvc.learn.views import RidgeImputer, Views


def forward(weights: list[np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """A trained `networks.network` in numpy, so that predicting needs no torch."""
    hidden_weight, hidden_bias, output_weight, output_bias = weights
    return np.tanh(inputs @ hidden_weight.T + hidden_bias) @ output_weight.T + output_bias


class AEMVCKernels(BaseEstimator):
    """The kernel of the MRI codes and the completed PET kernel, by minimising Eq 14:

    |X - f(X)|^2 + graph tr(H' L1 H) - hsic tr(K E K2 E) / (N - 1)^2 + completion tr(L K2)
    """

    def __init__(
        self,
        *,
        code_size: int = 20,
        graph: float = 0.01,
        hsic: float = 1.0,
        completion: float = 1e-5,
        epochs: int = 100,
        learning_rate: float = 0.01,
        seed: int = 0,
    ) -> None:
        self.code_size = code_size
        self.graph = graph
        self.hsic = hsic
        self.completion = completion
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.seed = seed

    def fit_transform(self, views: Views) -> list[np.ndarray]:
        from aemvc.learn.autoencoder import train_autoencoder  # torch takes 2 s to load

        self.mri_imputer_ = RidgeImputer().fit(views.pet, views.mri)
        mri = self.mri_imputer_.transform(views.pet, views.mri)
        lam = self.hsic / (max(self.completion, 1e-30) * (len(mri) - 1) ** 2)
        self.completion_ = KernelCompletion(lam=lam)
        self.encoder_, self.losses_ = train_autoencoder(
            mri, views.pet, self.completion_, **self.get_params()
        )
        return self.completion_.fit_transform(forward(self.encoder_, mri), views.pet)

    def transform(self, views: Views) -> list[np.ndarray]:
        mri = self.mri_imputer_.transform(views.pet, views.mri)
        return self.completion_.transform(forward(self.encoder_, mri), views.pet)


class KernelEmbedding(BaseEstimator):
    """Kernel CCA of the two kernels that `kernels` makes from the views."""

    def __init__(self, kernels: BaseEstimator, *, n_components: int = 40) -> None:
        self.kernels = kernels
        self.n_components = n_components

    def fit_transform(self, views: Views) -> np.ndarray:
        kernels = self.kernels.fit_transform(views)
        self.kcca_ = KernelCCA(n_components=self.n_components).fit(kernels)
        return self.kcca_.transform(kernels)

    def fit(self, views: Views) -> Self:
        self.fit_transform(views)
        return self

    def transform(self, views: Views) -> np.ndarray:
        return self.kcca_.transform(self.kernels.transform(views))
