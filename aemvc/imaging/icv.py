"""Intracranial volume from the skull, which stays where it is when the brain shrinks.

On T1 the inner table is as dark as the fluid beside it, and the brain mask follows the brain.
The outer table is plain: the step from dark bone to bright scalp. So the mask is grown or shrunk
until it lies one skull's thickness inside that step.
"""

import numpy as np
from scipy import ndimage

from aemvc.imaging.volume import Volume

CENTRE_MM = np.array([0, -20, 12])
RAYS = 3000
STEP_MM = 0.5
# Along each ray, from the edge of the brain mask.
OFFSETS_MM = np.arange(-12, 32, STEP_MM)
SCALP_MM, SCALP_SPREAD_MM = 7, 4
# The thinner parts of the vault differ least between people.
THIN_QUANTILES = (0.05, 0.5)
THIN_SKULL_MM = 4.8
PLAUSIBLE_GAP_MM = (-2.5, 9)
MIN_SCALP_BRIGHTNESS = 0.15
# The volume inside the template's skull, which the template itself does not show.
TEMPLATE_ICV_PER_BRAIN = 1.02


def skull_icv_mm3(head: Volume, mask: Volume) -> float | None:
    """ICV of a head in the AC-PC frame, or None where it shows no skull."""
    directions = _sphere(RAYS)
    radii_mm = _along(mask, directions, np.arange(0, 125, STEP_MM)).sum(axis=1) * STEP_MM
    vault = directions[:, 2] > -0.1
    directions = directions[vault]
    profiles = _along(head, directions, radii_mm[vault, None] + OFFSETS_MM)
    closeness = directions @ directions.T
    nearby = np.exp((closeness - 1) / 0.16)
    profiles /= (nearby @ profiles[:, OFFSETS_MM < -6].mean(axis=1) / nearby.sum(axis=1))[:, None]
    profiles = profiles[np.argpartition(-closeness, 7, axis=1)[:, :7]].mean(axis=1)
    profiles = ndimage.gaussian_filter1d(profiles, 0.75 / STEP_MM, axis=1)
    if np.median(profiles[:, OFFSETS_MM > 5].max(axis=1)) < MIN_SCALP_BRIGHTNESS:
        return None
    outer_table_mm = np.sort(_outer_table_mm(profiles))
    first, last = (int(share * len(outer_table_mm)) for share in THIN_QUANTILES)
    gap_mm = outer_table_mm[first:last].mean() - THIN_SKULL_MM
    if not PLAUSIBLE_GAP_MM[0] < gap_mm < PLAUSIBLE_GAP_MM[1]:
        return None
    growth = np.mean((radii_mm + gap_mm) ** 3) / np.mean(radii_mm**3)
    return float(growth * np.count_nonzero(mask.data) * mask.voxel_mm3)


def template_icv_mm3(template: Volume, template_to_acpc: np.ndarray) -> float:
    """The template's ICV scaled to a subject. This one does shrink with the brain."""
    brain_mm3 = np.count_nonzero(template.data) * template.moved(template_to_acpc).voxel_mm3
    return TEMPLATE_ICV_PER_BRAIN * brain_mm3


def _outer_table_mm(profiles: np.ndarray) -> np.ndarray:
    """Per ray, the strongest step up that lies about a scalp's depth below the skin."""
    outside = OFFSETS_MM >= -1
    offsets_mm, profiles = OFFSETS_MM[outside], profiles[:, outside]
    air = np.minimum(profiles[:, -6:].mean(axis=1, keepdims=True), 0.3)
    brightest_beyond = np.maximum.accumulate((profiles - air)[:, ::-1], axis=1)[:, ::-1]
    in_head = np.clip((brightest_beyond - 0.2) / 0.05 + 0.5, 0, 1)
    skin_mm = offsets_mm[0] + STEP_MM * in_head.sum(axis=1, keepdims=True)
    log = np.log(profiles + 0.1)
    rise = np.maximum(log[:, 5:-4] + log[:, 7:-2] + log[:, 9:] - 3 * log[:, 1:-8], 0)
    offsets_mm = offsets_mm[3:-6]
    score = rise * np.exp(-0.5 * ((skin_mm - offsets_mm - SCALP_MM) / SCALP_SPREAD_MM) ** 2)
    weights = (score / (score.max(axis=1, keepdims=True) + 1e-9)) ** 6 + 1e-12
    return weights @ offsets_mm / weights.sum(axis=1)


def _sphere(count: int) -> np.ndarray:
    index = np.arange(count) + 0.5
    z, angle = 1 - 2 * index / count, index * np.pi * (3 - np.sqrt(5))
    return np.column_stack(
        [np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z]
    )


def _along(image: Volume, directions: np.ndarray, radii_mm: np.ndarray) -> np.ndarray:
    points = (CENTRE_MM + directions[:, None] * radii_mm[..., None]).reshape(-1, 3)
    return (image.sample(points) * image.contains(points)).reshape(len(directions), -1)
