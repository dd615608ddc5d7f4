"""One PET resolution for the whole cohort."""

import math
from collections.abc import Collection, Iterable, Sequence

from aemvc.cohort.people import Person
from aemvc.errors import InputError

LEVELS = ("8mm", "6mm", "standardized", "averaged", "dynamic", "raw")
SMOOTHING_6_TO_8_MM = round(math.sqrt(8**2 - 6**2), 2)

# The levels that each choice takes, best first, with the smoothing that each then needs.
CHOICES: dict[str, dict[str, float]] = {level: {level: 0.0} for level in LEVELS}
CHOICES["8mm"]["6mm"] = SMOOTHING_6_TO_8_MM
# None of these four is smoothed, so all have the scanner's own resolution.
CHOICES["native"] = dict.fromkeys(LEVELS[2:], 0.0)


def choose_level(setting: str, levels_per_person: Sequence[Collection[str]]) -> str:
    """For `auto`, the choice that serves most people, then the one that smooths fewest."""
    if setting != "auto":
        if setting not in LEVELS:
            raise InputError(f"pet_level is {setting!r}. Use auto or one of {', '.join(LEVELS)}.")
        return setting

    def merit(choice: str) -> tuple[int, int]:
        needs = [
            [mm for level, mm in CHOICES[choice].items() if level in levels]
            for levels in levels_per_person
        ]
        return sum(map(bool, needs)), -sum(min(mm) > 0 for mm in needs if mm)

    return max(CHOICES, key=merit)


def cohort_resolution(people: Iterable[Person]) -> str | None:
    """8mm, 6mm or native, if the levels of all the PETs in use are known to give that one."""
    used = {(p.pet_level, p.pet_smoothing_mm) for p in people if p.pet and not p.exclude}
    shared = (name for name in ("8mm", "6mm", "native") if used <= CHOICES[name].items())
    return next(shared, None) if used else None
