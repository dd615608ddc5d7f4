"""z-scores against a group of reference people."""

from collections.abc import Sequence

import numpy as np

MIN_REFERENCE = 3
# Tables hold seven digits, so a smaller spread is only rounding.
MIN_RELATIVE_SD = 1e-6


class Norm:
    """The mean and spread of each column of `values`, whose rows are `members`. NaN is unknown."""

    def __init__(self, members: Sequence[str], values: np.ndarray) -> None:
        self._rows = dict(zip(members, values, strict=True))
        self._count = np.isfinite(values).sum(axis=0)
        self._centre = np.nansum(values, axis=0) / np.maximum(self._count, 1)
        self._squares = np.nansum((values - self._centre) ** 2, axis=0)

    def size_without(self, subject: str) -> int:
        return len(self._rows) - (subject in self._rows)

    def z(self, subject: str, values: np.ndarray) -> np.ndarray:
        """A member is compared with the others, since its own value would shrink its z-score."""
        own = self._rows.get(subject, np.full(len(values), np.nan)) - self._centre
        count, own = self._count - np.isfinite(own), np.nan_to_num(own)
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = self._centre - own / count
            sd = np.sqrt((self._squares - own**2 * (1 + 1 / count)) / (count - 1))
            defined = (count >= MIN_REFERENCE) & (sd > MIN_RELATIVE_SD * np.abs(self._centre))
            return np.where(defined, (values - mean) / sd, np.nan)
