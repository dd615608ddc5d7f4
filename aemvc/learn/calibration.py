"""Turning class scores into probabilities."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator

from aemvc.learn.classifiers import class_weights

SLOPE_PENALTY = 0.01
MATRIX_PENALTY = 0.2


class Calibrator(BaseEstimator):
    """softmax(t s + s A + b) of centred scores s, fitted to held-out scores with equal priors.

    The slope t is nearly free. A and b are held towards 0; they let a class that lies between two
    others, as MCI does, win where its own score alone never would.
    """

    def fit(self, scores: np.ndarray, y: np.ndarray) -> Self:
        size, classes = scores.shape
        weights = class_weights(y)[:, None]
        self.centre_ = np.average(scores, axis=0, weights=weights[:, 0])
        inputs = self._inputs(scores)
        # Platt's soft targets keep a few well-separated people from giving certainty.
        doubt = 1 / (size / 2 + 2)
        targets = np.where(np.eye(classes)[y] > 0, 1 - doubt, doubt / (classes - 1))
        identity = np.eye(classes + 1, classes)
        penalties = np.r_[SLOPE_PENALTY, np.full(identity.size, MATRIX_PENALTY)]

        def coefficients(parameters: np.ndarray) -> np.ndarray:
            return parameters[0] * identity + parameters[1:].reshape(identity.shape)

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(inputs @ coefficients(parameters), axis=1)
            slope = inputs.T @ (weights * (np.exp(logs) - targets))
            value = penalties @ parameters**2 / 2 - (weights * targets * logs).sum()
            return value, penalties * parameters + np.r_[np.trace(slope), slope.ravel()]

        bounds = [(0.0, None)] + [(None, None)] * identity.size
        best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
        self.coef_ = coefficients(best.x)
        return self

    def predict_proba(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self._inputs(scores) @ self.coef_, axis=1)

    def _inputs(self, scores: np.ndarray) -> np.ndarray:
        return np.column_stack([scores - self.centre_, np.ones(len(scores))])
