"""Our counterparts of the three measures that ADNIMERGE publishes."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aemvc.report.cohort import Region, Subject
from aemvc.tables import MISSING, number

# The regions nearest to those of ADNI's FDG summary: angular, temporal and posterior cingulate.
FDG_REGIONS = ("angular gyrus", "inferior temporal gyrus", "cingulate region")


class Pair(NamedTuple):
    measure: str
    subject: str
    theirs: float
    ours: float


def pairs(subject: Subject, regions: Sequence[Region]) -> list[Pair]:
    """The measures that both sides have for this subject. Volumes are in ml."""

    def values(feature: str, is_wanted: Callable[[str], bool]) -> list[float]:
        found = [r.values[feature] for r in regions if is_wanted(r.cells["name"].lower())]
        return found or [math.nan]

    def theirs(column: str) -> float:
        return number(subject.given(f"adnimerge_{column}") or MISSING)

    if not regions:
        return []
    hippocampi = values("volume_mm3", lambda name: name.startswith("hippocamp"))
    uptake = values("pet_suvr", lambda name: name in FDG_REGIONS)
    found = [
        ("hippocampus", theirs("hippocampus_mm3") / 1000, sum(hippocampi) / 1000),
        ("icv", theirs("icv_mm3") / 1000, number(subject.status["icv_mm3"]) / 1000),
        ("fdg", theirs("fdg"), sum(uptake) / len(uptake)),
    ]
    return [Pair(name, subject.id, *both) for name, *both in found if math.isfinite(sum(both))]
