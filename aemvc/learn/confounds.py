"""Regressing out covariates, and ComBat (Johnson et al. 2007), both learnt on training people."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.covariates import Covariates, Design
from aemvc.learn.views import observed


class ConfoundRemover(BaseEstimator):
    """Fit feature = class effect + covariate effects + batch shift + batch scale x noise.

    `transform` takes out the effects of `adjust`, and the shift and scale of each level of `batch`.
    The classes are in the fit, so that a disease effect is not mistaken for age or site, but
    `transform` needs no label. A person from a batch that `fit` did not see is not harmonised.
    """

    def __init__(self, *, adjust: Sequence[str] = (), batch: str | None = None) -> None:
        self.adjust = adjust
        self.batch = batch

    def fit(self, view: np.ndarray, y: np.ndarray, covariates: Covariates) -> Self:
        rows = observed(view)
        known = {name: values[rows] for name, values in covariates.items()} | {
            "class": y[rows].astype(str)
        }
        cells = np.ma.masked_invalid(view[rows])
        self.mean_ = cells.mean(axis=0).filled(0.0)
        centred = (cells - self.mean_).filled(0.0)
        self.design_ = Design(self.adjust).fit(known, len(centred))
        blocks = [
            Design(names).fit(known, len(centred)).transform(known, len(centred))
            for names in (self.adjust, ["class"], [self.batch] if self.batch else [])
        ]
        effects = np.linalg.lstsq(np.hstack(blocks), centred, rcond=1e-10)[0]
        self.effects_, class_effects, batch_effects = np.split(
            effects, np.cumsum([block.shape[1] for block in blocks[:2]])
        )
        self.batches_ = np.unique(known[self.batch]) if self.batch else np.array([], dtype=str)
        if self.batch and len(self.batches_) > 1:
            residuals = centred - blocks[0] @ self.effects_ - blocks[1] @ class_effects
            spread = np.sqrt(((residuals - blocks[2] @ batch_effects) ** 2).mean(axis=0))
            varies = spread > 1e-9 * np.abs(residuals).max(axis=0)
            self.shifts_ = np.zeros((len(self.batches_), view.shape[1]))
            self.scales_ = np.ones_like(self.shifts_)
            for index, batch in enumerate(self.batches_):
                members = residuals[known[self.batch] == batch][:, varies] / spread[varies]
                shift, self.scales_[index, varies] = empirical_bayes(members)
                self.shifts_[index, varies] = shift * spread[varies]
        else:
            self.batches_ = self.batches_[:0]
        return self

    def transform(self, view: np.ndarray, covariates: Covariates) -> np.ndarray:
        clean = view - self.mean_ - self.design_.transform(covariates, len(view)) @ self.effects_
        for index, batch in enumerate(self.batches_):
            members = covariates[str(self.batch)] == batch
            clean[members] = (clean[members] - self.shifts_[index]) / self.scales_[index]
        return clean + self.mean_


def empirical_bayes(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One batch's shift and scale per standardised feature, shrunk to their means over features.

    Shifts have a normal prior and variances an inverse gamma prior, both matched by moments.
    """
    size, features = batch.shape
    if size < 3 or not features:
        return np.zeros(features), np.ones(features)
    means, variances = batch.mean(axis=0), np.maximum(batch.var(axis=0, ddof=1), 1e-6)
    if features < 2:
        return means, np.sqrt(variances)
    prior_shift, prior_spread = means.mean(), means.var(ddof=1)
    shape = 2 + variances.mean() ** 2 / max(variances.var(ddof=1), 1e-12)
    rate = variances.mean() * (shape - 1)
    for _ in range(30):
        trust = size * prior_spread / (size * prior_spread + variances)
        shifts = trust * means + (1 - trust) * prior_shift
        variances = (rate + ((batch - shifts) ** 2).sum(axis=0) / 2) / (size / 2 + shape - 1)
    return shifts, np.sqrt(variances)
