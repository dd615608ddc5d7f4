"""Fitting the projected labels to the subject's own tissue."""

import numpy as np

from aemvc.imaging.arrays import bounding_box, grown, spread
from aemvc.imaging.atlas import Atlas, Part
from aemvc.imaging.tensors import blurred
from aemvc.imaging.tissues import Tissues

PRIOR_SIGMA_MM = 1.2
TONE_SPREAD = 0.3
# The choroid plexus can have any tone.
PLEXUS_LIKELIHOOD = 0.25
CORTEX_REACH_MM = 3
VENTRICLE_REACH_MM = 6
# Labels start at the inner edge of the cortex, which has this tone, and grow out through it.
ROOT_TONE, ROOT_STEPS = 2.15, 3
MIN_GREY = 0.05
DEEP = (Part.NUCLEUS, Part.LIMBIC)
CENTRAL = (*DEEP, Part.VENTRICLE)


def fit_regions(
    tissues: Tissues, atlas: Atlas, part_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The final labels, and each voxel's grey share with the nuclei counted as grey matter.

    `atlas` is on the subject's grid, and `part_of` gives the `Part` that each label belongs to.
    """
    projected, parts = atlas.labels.data, atlas.parts.data
    tissue = tissues.grey + tissues.white
    part = part_of[projected]
    box = bounding_box(np.isin(part, CENTRAL) | np.isin(parts, CENTRAL), 8)
    labels = np.zeros_like(projected)
    labels[box] = _deep_labels(tissues.tone[box], projected[box], part_of, parts[box])
    wet = (tissue < 0.5) & (tissues.tone > 0)
    labels[box] = _with_ventricles(labels[box], wet[box], projected[box], part[box], part_of)
    deep = part_of[labels]

    free = (labels == 0) & (part != Part.OUTSIDE)
    rim = grown(deep == Part.VENTRICLE, 1)
    cortex = _filled(projected * (part == Part.CORTEX), CORTEX_REACH_MM)
    own_cortex = free & (tissues.grey > MIN_GREY) & (cortex > 0) & ~rim
    # Cortex takes the label of the white matter under it, so that no label jumps a sulcus.
    rooted = _filled(cortex * (tissues.tone > ROOT_TONE), ROOT_STEPS, tissues.grey > 0.5)
    np.copyto(cortex, rooted, where=rooted > 0)
    np.copyto(labels, cortex, where=own_cortex)
    white = _filled(projected * (part == Part.WHITE), 2 * CORTEX_REACH_MM)
    np.copyto(labels, white, where=free & ~own_cortex & (tissue >= 0.5))
    # Regions that a user's atlas has outside the cerebrum stay as projected.
    np.copyto(labels, projected, where=(part >= Part.CEREBELLUM) & (tissue > MIN_GREY))
    return labels, np.where(np.isin(deep, DEEP), tissue, tissues.grey)


def _deep_labels(
    tone: np.ndarray, projected: np.ndarray, part_of: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    """Each nucleus against its neighbours, by blurred label times the likelihood of the tone."""
    # Where the atlas names nothing, the neighbour is whatever our own anatomy has there.
    part = np.where(
        projected > 0, part_of[projected], np.where(np.isin(parts, DEEP), Part.CORTEX, parts)
    )

    def likelihood(values: np.ndarray, mean: float) -> np.ndarray:
        return np.exp(-0.5 * ((values - np.float32(mean)) / TONE_SPREAD) ** 2) + 0.01

    best = blurred((part == Part.WHITE) | (part >= Part.BRAINSTEM), PRIOR_SIGMA_MM)
    best *= likelihood(np.minimum(tone, 3), 3)
    cortex = blurred(part == Part.CORTEX, PRIOR_SIGMA_MM) * likelihood(np.maximum(tone, 2), 2)
    fluid = blurred(part == Part.VENTRICLE, PRIOR_SIGMA_MM) * PLEXUS_LIKELIHOOD
    best = np.maximum(np.maximum(best, cortex), np.maximum(fluid, 0.003))
    labels = np.zeros_like(projected)
    for roi in np.flatnonzero(np.isin(part_of, DEEP)):
        region = projected == roi
        if not region.any():
            continue
        box = bounding_box(region, 5)
        mean = max(np.median(tone[box][region[box]]), 1.8)
        score = blurred(region[box], PRIOR_SIGMA_MM) * likelihood(np.maximum(tone[box], mean), mean)
        labels[box][score > best[box]] = roi
        np.maximum(best[box], score, out=best[box])
    return labels


def _with_ventricles(
    labels: np.ndarray,
    wet: np.ndarray,
    projected: np.ndarray,
    part: np.ndarray,
    part_of: np.ndarray,
) -> np.ndarray:
    """Ventricles follow their fluid into white matter and nuclei, but not into the sulci."""
    labels = labels * ~wet
    ventricles = projected * (part == Part.VENTRICLE)
    inner = wet & np.isin(part, [*CENTRAL, Part.WHITE])
    fluid = _filled(ventricles * wet, VENTRICLE_REACH_MM, inner)
    # The choroid plexus is tissue well inside the ventricle.
    plexus = ventricles * ~spread(part != Part.VENTRICLE) * (labels == 0)
    return np.where(fluid > 0, fluid, labels + plexus)


def _filled(labels: np.ndarray, steps: int, within: np.ndarray | bool = True) -> np.ndarray:
    """Labels grown into unlabelled voxels."""
    for step in range(steps):
        labels = labels + spread(labels, corners=step % 3 == 1) * ((labels == 0) & within)
    return labels
