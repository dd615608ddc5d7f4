"""Whether a new person resembles the people that a model was fitted on."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from aemvc.learn.covariates import is_unknown
from aemvc.learn.dataset import Dataset
from aemvc.learn.views import observed
from aemvc.wording import some

FAR_SD = 3.0
UNUSUAL_SHARE = 0.2


class TrainingRange(BaseEstimator):
    """The lowest and highest training value of every feature and covariate.

    Among 93 features, an ordinary person often sets a new record in one or two. So a person is
    outside only if one feature is far past its record, or many more are past theirs than chance.
    """

    def fit(self, people: Dataset) -> Self:
        self.sizes_ = [int(observed(view).sum()) for view in people.views]
        self.limits_ = [
            np.array([limit(axis=0).filled(np.nan) for limit in (cells.min, cells.max, cells.std)])
            for cells in map(np.ma.masked_invalid, people.views)
        ]
        self.covariates_ = {
            name: np.unique(values[~is_unknown(values)])
            for name, values in people.covariates.items()
        }
        return self

    def findings(self, people: Dataset, person: int) -> Iterator[str]:
        """One phrase for each way in which the person is outside the range."""
        for name, view, columns, (low, high, sd), size in zip(
            ("MRI", "PET"), people.views, people.columns, self.limits_, self.sizes_, strict=True
        ):
            excess = np.maximum(low - view[person], view[person] - high)
            far, past = excess > FAR_SD * sd, excess > 0
            by_chance = 2 / (size + 1)
            if far.any():
                names = some(np.array(columns)[far].tolist(), 3)
                yield f"{far.sum()} {name} features are far outside the training range ({names})"
            elif past.sum() > max(2, len(columns) * (UNUSUAL_SHARE + 2 * by_chance)):
                yield f"{past.sum()} of {len(columns)} {name} features exceed the training range"
        for name, values in people.covariates.items():
            seen = self.covariates_.get(name, values[:0])
            if is_unknown(values)[person] or not len(seen):
                continue
            if name == "age" and not seen[0] <= values[person] <= seen[-1]:
                span = f"{seen[0]:g} to {seen[-1]:g}"
                yield f"age {values[person]:g} is outside the training range, {span}"
            elif name != "age" and values[person] not in seen:
                yield f"no training person had {name} {values[person]}"
