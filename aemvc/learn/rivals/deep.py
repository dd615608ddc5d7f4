"""DCCA (Andrew et al. 2013) and DCCAE (Wang et al. 2015)."""

from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator

from aemvc.learn.embedding import forward
from aemvc.learn.kcca import LinearCCA
from aemvc.learn.networks import minimise, network, seeded, tensor, weights_of
from aemvc.learn.views import Views


def total_correlation(first: torch.Tensor, second: torch.Tensor, ridge: float) -> torch.Tensor:
    """The sum of the canonical correlations of two outputs, each with `ridge` on its covariance."""
    whitened = []
    for output in (first, second):
        centred = (output - output.mean(dim=0)) / len(output) ** 0.5
        factor = torch.linalg.cholesky(centred.T @ centred + ridge * torch.eye(output.shape[1]))
        whitened.append(torch.linalg.solve_triangular(factor, centred.T, upper=False))
    return torch.linalg.svdvals(whitened[0] @ whitened[1].T).sum()


class DeepCCA(BaseEstimator):
    """Two networks that maximise the canonical correlation of their outputs.

    With `reconstruction` above 0 this is DCCAE: that weight times each view's mean squared
    reconstruction error per person is added to the loss.
    """

    def __init__(
        self,
        *,
        n_components: int = 40,
        reconstruction: float = 0.0,
        ridge: float = 1.0,
        epochs: int = 30,
        learning_rate: float = 0.003,
        seed: int = 0,
    ) -> None:
        self.n_components = n_components
        self.reconstruction = reconstruction
        self.ridge = ridge
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.seed = seed

    def fit(self, views: Views) -> Self:
        inputs = [tensor(view) for view in views]
        size = max(self.n_components // 2, 1)

        def objective(epoch: int) -> torch.Tensor:
            codes = [encoder(view) for encoder, view in zip(encoders, inputs, strict=True)]
            loss = -total_correlation(codes[0], codes[1], self.ridge)
            for decoder, code, view in zip(decoders, codes, inputs, strict=False):
                error = (decoder(code) - view).square().sum()
                loss = loss + self.reconstruction * error / len(view)
            return loss

        with seeded(self.seed):
            encoders = [network(view.shape[1], size) for view in views]
            decoders = [network(size, view.shape[1]) for view in views if self.reconstruction]
            self.losses_ = minimise(
                objective, encoders + decoders, epochs=self.epochs, learning_rate=self.learning_rate
            )
        self.encoders_ = [weights_of(encoder) for encoder in encoders]
        self.cca_ = LinearCCA(n_components=self.n_components).fit(self._codes(views))
        return self

    def transform(self, views: Views) -> np.ndarray:
        return self.cca_.transform(self._codes(views))

    def _codes(self, views: Views) -> list[np.ndarray]:
        return list(map(forward, self.encoders_, views))
