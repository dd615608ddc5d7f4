"""Numbers as people read them. What is unknown is always `n/a`."""

import math

from aemvc.tables import MISSING


def fixed(value: float, form: str) -> str:
    return MISSING if math.isnan(value) else format(value, form)


def brief(value: float) -> str:
    """Three significant digits, or whole numbers from 100 up, and never an exponent."""
    if not math.isfinite(value):
        return MISSING
    if abs(value) >= 100 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.{min(2 - math.floor(math.log10(abs(value))), 6)}f}"


def region_cells(values: dict[str, float], mri_z: float, pet_z: float) -> list[str]:
    """A region's numbers, under the headings of `region_headings`."""
    return [
        fixed(values["volume_mm3"], ",.0f"),
        fixed(values["gm_mm3"], ",.0f"),
        fixed(values["gm_per_icv"], ".6f"),
        fixed(mri_z, "+z.1f"),
        brief(values["pet_mean"]),
        brief(values["pet_suvr"]),
        fixed(pet_z, "+z.1f"),
        fixed(values["pet_coverage"], ".0%"),
    ]


def region_headings(suvr_unit: str) -> list[tuple[str, str]]:
    """Each column's name and unit."""
    return [
        *(("Volume", "mm³"), ("GM", "mm³"), ("GM / ICV", "ratio"), ("GM z", "SD")),
        *(("PET mean", "as stored"), ("SUVR", suvr_unit), ("PET z", "SD"), ("Covered", "by PET")),
    ]
