"""Values of regions, drawn on slices of the template."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import nibabel as nib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.image import AxesImage

from aemvc.errors import InputError
from aemvc.tables import read_tsv

SLICES = 6


class Atlas(NamedTuple):
    """The template and its labels in RAS order, cut to the brain, and each feature's label."""

    template: np.ndarray
    labels: np.ndarray
    affine: np.ndarray
    roi_of: dict[str, int]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From the atlas folder of a run."""
        paths = [folder / name for name in ("template.nii.gz", "labels.nii.gz", "rois.tsv")]
        if lacking := [path.name for path in paths if not path.is_file()]:
            raise InputError(f"{folder} is not the atlas folder of a run: it lacks {lacking[0]}.")
        template, labels = (nib.as_closest_canonical(nib.load(path)) for path in paths[:2])
        inside = np.nonzero(template.get_fdata() > 0)
        box = tuple(slice(max(axis.min() - 2, 0), axis.max() + 3) for axis in inside)
        roi_of = {row["column"]: int(row["roi"]) for row in read_tsv(paths[2])}
        brain, cut = template.get_fdata()[box], labels.slicer[box]
        # Labels reach a little past the brain, to catch cortex after an imperfect registration.
        return cls(brain, cut.get_fdata().round().astype(int) * (brain > 0), cut.affine, roi_of)


def telling_slices(atlas: Atlas, features: Sequence[str], count: int = SLICES) -> list[int]:
    """Axial slices, from the bottom up, that between them show the most regions."""
    rois = np.array([atlas.roi_of[name] for name in features], dtype=int)
    areas = np.array([np.isin(atlas.labels, roi).sum(axis=(0, 1)) for roi in rois], dtype=float)
    areas = areas.reshape(len(rois), atlas.labels.shape[2])
    visible = areas / np.maximum(areas.max(axis=1, keepdims=True), 1)
    heights = np.arange(atlas.labels.shape[2])
    free = atlas.labels.any(axis=(0, 1))
    gap = free.sum() / (2 * count + 1)
    shown = np.zeros((len(rois), 1))
    chosen = []
    for _ in range(count):
        # Once every region is shown, the small second term prefers slices that hold many.
        gain = np.maximum(visible - shown, 0).sum(axis=0) + 0.05 * visible.sum(axis=0)
        chosen.append(int(np.where(free, gain, -1).argmax()))
        shown = np.maximum(shown, visible[:, chosen[-1:]])
        free &= np.abs(heights - chosen[-1]) >= gap
    return sorted(chosen)


def draw_regions(
    axes: Axes,
    atlas: Atlas,
    values: Mapping[str, float],
    *,
    cmap: str | Colormap = "viridis",
    norm: Normalize | None = None,
    slices: Sequence[int] | None = None,
) -> AxesImage:
    """A row of axial slices, left on the left, with `values` by feature name. For a colour bar."""
    slices = telling_slices(atlas, list(values)) if slices is None else slices
    by_label = np.full(max(atlas.labels.max(), *atlas.roi_of.values()) + 1, np.nan)
    for name, value in values.items():
        by_label[atlas.roi_of[name]] = value
    brain, labels = (np.hstack([volume[:, :, k].T for k in slices]) for volume in atlas[:2])
    width_mm, depth_mm = np.linalg.norm(atlas.affine[:3, :2], axis=0)
    common = {"origin": "lower", "aspect": depth_mm / width_mm, "interpolation": "nearest"}
    # The top of the grey scale lies past the brightest tissue, which would vanish into the page.
    brightest = 1.15 * np.percentile(atlas.template[atlas.template > 0], 99.5)
    axes.imshow(np.ma.masked_less_equal(brain, 0), cmap="gray", vmin=0, vmax=brightest, **common)
    image = axes.imshow(by_label[labels], cmap=cmap, norm=norm, **common)
    width, depth = atlas.labels.shape[:2]
    heights_mm = [(atlas.affine @ [width / 2, depth / 2, k, 1])[2] for k in slices]
    axes.set_xticks((np.arange(len(slices)) + 0.5) * width, [f"z = {round(z)}" for z in heights_mm])
    axes.set_yticks([])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.text(0, depth, "L", ha="left", va="top")
    axes.text(width - 1, depth, "R", ha="right", va="top")
    return image
