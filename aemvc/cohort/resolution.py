"""One PET resolution for the whole cohort."""

import math
from collections.abc import Collection, Iterable, Sequence

from aemvc.cohort.people import Person
from aemvc.errors import InputError
from aemvc.wording import some

LEVELS = ("8mm", "6mm", "standardized", "averaged", "dynamic", "raw")
SMOOTHING_6_TO_8_MM = round(math.sqrt(8**2 - 6**2), 2)

# The levels that each choice takes, best first, with the smoothing that each then needs.
CHOICES: dict[str, dict[str, float]] = {level: {level: 0.0} for level in LEVELS}
CHOICES["8mm"]["6mm"] = SMOOTHING_6_TO_8_MM
# None of these four is smoothed, so all have the scanner's own resolution.
CHOICES["native"] = dict.fromkeys(LEVELS[2:], 0.0)
# These keep the scanner's units too. ADNI scales the other levels to a mean of 1.
CHOICES["unscaled"] = dict.fromkeys(LEVELS[3:], 0.0)


def choose_level(
    setting: str, levels_per_person: Sequence[Collection[str]], *, one_unit: bool
) -> str:
    """For `auto`, the choice that serves most people, then the one that smooths fewest.

    `one_unit` is for a run without a reference region, in which a PET's units do not cancel.
    """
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

    return max([*LEVELS, "unscaled" if one_unit else "native"], key=merit)


def check_one_unit(people: Iterable[Person]) -> None:
    """Refuse a cohort, such as a sheet made for other settings, whose PETs differ in units."""
    known = [p for p in people if p.pet and not p.exclude and p.pet_level in LEVELS]
    unscaled = [p.subject for p in known if p.pet_level in CHOICES["unscaled"]]
    scaled = [p.subject for p in known if p.pet_level not in CHOICES["unscaled"]]
    if scaled and unscaled:
        raise InputError(
            f"By their pet_level, the PETs of {some(scaled, 3)} are scaled to a mean of 1, and "
            f"those of {some(unscaled, 3)} are in the scanner's units. With pet_reference none "
            "they cannot be compared. Choose a reference region, or exclude the PETs of one kind."
        )


def cohort_resolution(people: Iterable[Person], *, one_unit: bool = False) -> str | None:
    """The key of CHOICES that the levels of all the PETs in use are known to fit, if any."""
    unsmoothed = ("standardized", "unscaled") if one_unit else ("native",)
    used = {(p.pet_level, p.pet_smoothing_mm) for p in people if p.pet and not p.exclude}
    shared = (name for name in ("8mm", "6mm", *unsmoothed) if used <= CHOICES[name].items())
    return next(shared, None) if used else None
