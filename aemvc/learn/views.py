"""Two views of the same people, and the ways to stand in for a view that a person lacks."""

from typing import NamedTuple, Self

import numpy as np
from scipy.stats.contingency import chi2_contingency, crosstab
from sklearn.base import BaseEstimator
from sklearn.linear_model import RidgeCV

# The people of each class that it takes to learn from a set of views.
MIN_CLASS_SIZE = 2
# The p-value below which missing views are taken to go with the class. It is generous, since a
# needless correction costs only time.
SUSPICION = 0.2


class Views(NamedTuple):
    """One row per person in both matrices. A row of NaN is a view that the person lacks."""

    mri: np.ndarray
    pet: np.ndarray

    @property
    def has_mri(self) -> np.ndarray:
        return observed(self.mri)

    @property
    def has_pet(self) -> np.ndarray:
        return observed(self.pet)

    @property
    def pattern(self) -> np.ndarray:
        """Which views each person has, as a number from 0 to 3."""
        return 2 * self.has_mri + self.has_pet

    def take(self, rows: np.ndarray) -> "Views":
        return Views(self.mri[rows], self.pet[rows])

    def without_pet(self, rows: np.ndarray) -> "Views":
        pet = self.pet.copy()
        pet[rows] = np.nan
        return Views(self.mri, pet)


def observed(view: np.ndarray) -> np.ndarray:
    """Which rows hold at least one value."""
    return ~np.isnan(view).all(axis=1)


def eligible(views: Views) -> dict[str, np.ndarray]:
    """Who can be judged on both views, on MRI alone and on PET alone, in order of preference."""
    return {"both": views.has_mri & views.has_pet, "mri": views.has_mri, "pet": views.has_pet}


def views_follow_class(views: Views, y: np.ndarray) -> bool:
    """Whether the classes may differ in which views their people have."""
    test = chi2_contingency(crosstab(views.pattern, y).count, correction=False)
    return bool(test.pvalue < SUSPICION)


def fill_rows(views: Views, fill: str, rng: np.random.Generator) -> Views:
    """Complete z-scored views with standard normal noise (`random`) or with zeros (`mean`)."""
    filled = [view.copy() for view in views]
    for view in filled:
        gaps = np.isnan(view)
        view[gaps] = rng.standard_normal(gaps.sum()) if fill == "random" else 0.0
    return Views(*filled)


class RidgeImputer(BaseEstimator):
    """Predict the missing rows of one z-scored view from the other, by leave-one-out ridge."""

    def fit(self, source: np.ndarray, target: np.ndarray) -> Self:
        both = observed(source) & observed(target)
        self.coef_ = np.zeros((source.shape[1], target.shape[1]))
        self.intercept_ = np.zeros(target.shape[1])
        if both.sum() > 2:
            ridge = RidgeCV(alphas=np.logspace(0, 4, 9)).fit(source[both], target[both])
            self.coef_[:] = ridge.coef_.T.reshape(self.coef_.shape)
            self.intercept_[:] = ridge.intercept_
        return self

    def transform(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        guess = np.nan_to_num(source) @ self.coef_ + self.intercept_
        return np.where(np.isnan(target), guess, target)
