"""Where each subject's QC measures lie, in the cohort and against their limits."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aemvc.imaging.limits import MEASURES, Measure
from aemvc.report.cohort import Subject
from aemvc.report.formats import brief
from aemvc.tables import MISSING, number

STATES = ("failed", "flagged", "ok", "excluded")


class Reading(NamedTuple):
    """`strain` is 0 at the cohort's median and 1 at the limit that flags a scan."""

    name: str
    value: float
    median: float
    share_below: float
    strain: float

    @property
    def description(self) -> str:
        return MEASURES[self.name].description

    @property
    def usual(self) -> str:
        low, high = limits(MEASURES[self.name])
        if math.isfinite(low) and math.isfinite(high):
            return f"{brief(low)} to {brief(high)}"
        if math.isfinite(low):
            return f"≥ {brief(low)}"
        return f"≤ {brief(high)}" if math.isfinite(high) else ""


def limits(measure: Measure) -> tuple[float, float]:
    """The usual range, open at an end that only marks the best possible value."""
    low, high = measure.usual
    return (
        -math.inf if low in (0, measure.possible[0]) else low,
        math.inf if high == 1 == measure.possible[1] else high,
    )


def overall_state(subject: Subject) -> str:
    """The worse of the two scans' states. A PET that is left out does not count."""
    pet = subject.status["pet"]
    return min(subject.status["mri"], pet if pet in STATES else "excluded", key=STATES.index)


class Quality:
    """`values` holds, in rising order, those of each measure that anybody has."""

    def __init__(self, subjects: Iterable[Subject]) -> None:
        self.subjects = list(subjects)
        self.values = {}
        for name in MEASURES:
            found = np.array([number(s.status.get(name, MISSING)) for s in self.subjects])
            if np.isfinite(found).any():
                self.values[name] = np.sort(found[np.isfinite(found)])
        self._medians = {name: float(np.median(found)) for name, found in self.values.items()}
        self.readings = {subject.id: self._readings(subject) for subject in self.subjects}

    def least_typical(self, subject: Subject) -> Reading | None:
        strained = [reading for reading in self.readings[subject.id] if reading.strain > 0]
        return max(strained, key=lambda reading: reading.strain, default=None)

    def worst_first(self) -> list[Subject]:
        def key(subject: Subject) -> tuple[int, bool, float]:
            worst = self.least_typical(subject)
            strain = worst.strain if worst else 0
            return STATES.index(overall_state(subject)), subject.usable, -strain

        return sorted(self.subjects, key=key)

    def _readings(self, subject: Subject) -> list[Reading]:
        readings = []
        for name, found in self.values.items():
            if not math.isnan(value := number(subject.status[name])):
                ranks = found.searchsorted(value, "left") + found.searchsorted(value, "right")
                median = self._medians[name]
                strain = _strain(value, median, *limits(MEASURES[name]))
                readings.append(Reading(name, value, median, ranks / 2 / len(found), strain))
        return readings


def _strain(value: float, median: float, low: float, high: float) -> float:
    centre = min(max(median, low), high)
    if value == centre:
        return 0
    room = high - centre if value > centre else centre - low
    return abs(value - centre) / room if room else 1 + abs(value - centre) / (abs(centre) or 1)
