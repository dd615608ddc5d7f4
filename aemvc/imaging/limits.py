"""The quality measures of status.tsv, and the values at which each flags or fails a scan."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from aemvc.errors import ScanRejected

# Simulated PETs reach at least 0.27 with their own T1, and seldom 0.15 with another.
MIN_PET_MATCH = 0.17


class Measure(NamedTuple):
    """Outside `usual` a scan is flagged with `worry`, and outside `possible` it fails."""

    description: str
    worry: str = ""
    usual: tuple[float, float] = (-inf, inf)
    possible: tuple[float, float] = (-inf, inf)


MEASURES = {
    "icv_mm3": Measure(
        "Intracranial volume",
        "the intracranial volume is implausible; check the voxel size",
        (950_000, 2_150_000),
        (650_000, 2_900_000),
    ),
    "brain_mask_ml": Measure("Volume of the brain mask, with the fluid close around the brain"),
    "brain_outside_view": Measure(
        "Share of the brain outside the T1's field of view, or erased from it",
        "part of the brain is outside the field of view, or was erased as by defacing",
        (0, 0.01),
        (0, 0.1),
    ),
    "mask_missing": Measure(
        "Share of the template's brain that lies over 6 mm outside the mask",
        "the mask leaves out part of the brain",
        (0, 0.01),
        (0, 0.1),
    ),
    "mask_excess": Measure(
        "Share of the mask that lies over 6 mm outside the template's brain",
        "the mask takes in more than the brain",
        (0, 0.02),
        (0, 0.2),
    ),
    "acpc_length_mm": Measure("Distance from AC to PC", "AC or PC seems misplaced", (20, 35)),
    "contrast": Measure("White minus grey matter brightness, over white"),
    "contrast_to_noise": Measure(
        "That contrast over the spread of white matter",
        "grey and white matter are hard to tell apart, from noise or motion",
        (6, inf),
        (1.5, inf),
    ),
    "gm_fraction": Measure("Grey matter's share of the mask"),
    "wm_fraction": Measure("White matter's share of the mask"),
    "csf_fraction": Measure("Fluid's share of the mask"),
    "lesion_ml": Measure("White-matter lesions that are dark on T1, counted as white matter"),
    "cavity_ml": Measure(
        "Largest fluid-filled hole in the cerebrum, counted as fluid",
        "part of the brain is missing, as after an infarct or surgery",
        (0, 8),
    ),
    "template_fit": Measure(
        "Correlation of the brain with the warped template",
        "the brain fits the template poorly",
        (0.65, 1),
        (0.3, 1),
    ),
    "tissue_agreement": Measure(
        "Correlation of the white matter found with the atlas's",
        "the tissue classes disagree with the atlas",
        (0.72, 1),
        (0.35, 1),
    ),
    "jacobian_min": Measure("Smallest local volume ratio of template to subject"),
    "jacobian_max": Measure("Largest local volume ratio of template to subject"),
    "folded_voxels": Measure("Voxels where the warp folds", "the warp folds", (0, 0)),
    "pet_motion_mm": Measure(
        "Largest movement of a PET frame from the first",
        "the head moved far between PET frames",
        (0, 10),
    ),
    "pet_fit": Measure(
        "Share of the PET's variance that the T1's tissues explain",
        "the PET fits the T1 poorly",
        (0.7, 1),
        (0.6, 1),
    ),
    "pet_match": Measure(
        "How much better the PET's detail follows the T1's folds one way round than the other",
        "the PET does not show the folds of this brain; is it another person's?",
        (MIN_PET_MATCH, 1),
    ),
    "pet_mirrored": Measure(
        "The same where the mirror image is the better, and otherwise 0",
        "the PET fits the T1 better when mirrored; check its left and right",
        (0, MIN_PET_MATCH),
    ),
    "pet_stretch": Measure(
        "Largest stretch between PET and T1 that the detail supports, as a share",
        "the PET fits the T1 only when stretched; check their voxel sizes",
        (0, 0.05),
        (0, 0.08),
    ),
    "pet_regions_missed": Measure(
        "Regions under 80% covered by the PET", "the PET does not cover every region", (0, 0)
    ),
    "mri_distance": Measure(
        "Root mean square robust z-score of the MRI features in this cohort",
        "the MRI features lie far from the cohort's",
        (0, 4),
    ),
    "pet_distance": Measure(
        "The same for the PET features", "the PET features lie far from the cohort's", (0, 4)
    ),
}


def judge(measures: Mapping[str, float]) -> list[str]:
    """Reasons to look at a scan. Raises `ScanRejected` where its result is certainly wrong."""
    flags = []
    for name, value in measures.items():
        measure = MEASURES[name]
        shown = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        reason = f"{measure.worry} ({name} is {shown})"
        if not measure.possible[0] <= value <= measure.possible[1]:
            raise ScanRejected(reason)
        if not measure.usual[0] <= value <= measure.usual[1]:
            flags.append(reason)
    return flags
