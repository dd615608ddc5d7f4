"""The template's slices and their labels, on which each subject's page paints its z-scores."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from aemvc.report.brain_maps import Atlas


def write_atlas_map(assets: Path, atlas: Atlas, slices: Sequence[int]) -> None:
    """One map for all pages. It is a script because a page on a disk may not fetch data."""
    brain, labels = (np.hstack([volume[:, ::-1, k].T for k in slices]) for volume in atlas[:2])
    grey = np.clip(brain / np.percentile(atlas.template[atlas.template > 0], 99.5), 0, 1)
    Image.fromarray((grey * 255).astype(np.uint8)).save(assets / "template.png")
    flat = labels.ravel()
    starts = np.flatnonzero(np.diff(flat, prepend=-1))
    width_mm, depth_mm = np.linalg.norm(atlas.affine[:3, :2], axis=0)
    data = {
        "width": labels.shape[1],
        "height": labels.shape[0],
        "aspect": labels.shape[1] * width_mm / (labels.shape[0] * depth_mm),
        "runLabels": flat[starts].tolist(),
        "runLengths": np.diff(starts, append=flat.size).tolist(),
    }
    (assets / "atlas.js").write_text(f"const ATLAS = {json.dumps(data, separators=(',', ':'))};\n")
