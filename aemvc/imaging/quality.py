"""Numbers that show whether a brain was masked, registered and segmented well.

None of them looks at the size of the ventricles or the thickness of the cortex, which is disease.
"""

import numpy as np

from aemvc.imaging.atlas import Atlas, Part
from aemvc.imaging.volume import Volume, grown

MASK_SLACK_VOXELS = 2


def mask_measures(mask: Volume, template: Volume, template_to_acpc: np.ndarray) -> dict[str, float]:
    """The mask against the affinely placed template, which cannot bend to a wrong mask."""
    size_ml = np.count_nonzero(mask.data) * mask.voxel_mm3 / 1000
    placed = template.like(template.data > 0).shrunk(3).moved(template_to_acpc)
    grid = Volume.spanning(mask.corners_mm.min(axis=0) - 30, mask.corners_mm.max(axis=0) + 30, 3)
    found, expected = mask.shrunk(3).onto(grid).data > 0.5, placed.onto(grid).data > 0.5
    return {
        "brain_mask_ml": size_ml,
        "mask_missing": _share(~grown(found, MASK_SLACK_VOXELS), expected),
        "mask_excess": _share(~grown(expected, MASK_SLACK_VOXELS), found),
    }


def tissue_measures(brain: Volume, grey: Volume, white: Volume, atlas: Atlas) -> dict[str, float]:
    """The brain and its tissue shares against the atlas that was projected onto them."""
    every_other = np.s_[::2, ::2, ::2]
    mask = brain.data[every_other] > 0
    image, g, w, template, white_prior, parts = (
        volume.data[every_other][mask]
        for volume in (brain, grey, white, atlas.template, atlas.white, atlas.parts)
    )
    solid = (g + w > 0.5) & (parts != Part.NUCLEUS)
    return {
        "gm_fraction": float(g.mean()),
        "wm_fraction": float(w.mean()),
        "csf_fraction": float(1 - g.mean() - w.mean()),
        "template_fit": float(np.corrcoef(image, template)[0, 1]),
        "tissue_agreement": float(np.corrcoef(w[solid], white_prior[solid])[0, 1]),
    }


def jacobian_measures(jacobian: np.ndarray) -> dict[str, float]:
    """Local volume change of the warp, relative to the brain's overall change."""
    relative = jacobian / np.median(jacobian[::11])
    return {
        "jacobian_min": float(relative.min()),
        "jacobian_max": float(relative.max()),
        "folded_voxels": int((jacobian <= 0).sum()),
    }


def _share(part: np.ndarray, whole: np.ndarray) -> float:
    return float(part[whole].mean())
