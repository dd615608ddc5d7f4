"""Greedy compositive deformable registration on local normalised cross-correlation, in torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aemvc.imaging.tensors import filtered, gaussian_band, resample, resize, sample, unit_grid
from aemvc.imaging.volume import Volume


class Level(NamedTuple):
    voxel_mm: float
    steps: int


LEVELS = (Level(6, 40), Level(3, 40), Level(2, 15))
WINDOW_VOXELS = 5
UPDATE_SIGMA_VOXELS = 1.73
FIELD_SIGMA_VOXELS = 0.6
STEP_VOXELS = 0.8
EPS = 1e-6


@dataclass(frozen=True)
class Warp:
    """For each voxel of `grid`, the world point in the template that it corresponds to."""

    grid: Volume
    template_mm: np.ndarray

    def jacobian(self, mask: np.ndarray) -> np.ndarray:
        """Template volume per subject volume at the voxels of `mask`; negative at a fold."""
        index = np.flatnonzero(mask[1:-1, 1:-1, 1:-1])
        where = np.ravel_multi_index(
            np.add(np.unravel_index(index, np.subtract(mask.shape, 2)), 1), mask.shape
        )
        points = self.template_mm.reshape(-1, 3)
        here = points.take(where, 0)
        x, y, z = (points.take(where + step, 0) - here for step in (mask[0].size, mask.shape[2], 1))
        return np.einsum("ij,ij->i", np.cross(x, y), z) / self.grid.voxel_mm3

    def pull(self, image: Volume, *, order: int = 1) -> Volume:
        """A template-space image on the subject's grid."""
        return self.grid.like(sample(image, self.template_mm, order=order))


def register(
    brain: Volume,
    template: Volume,
    template_to_brain: np.ndarray,
    *,
    levels: Sequence[Level] = LEVELS,
    device: str = "cpu",
) -> Warp:
    """Deform the template onto a brain-only image, starting from an affine transform."""
    fixed, moving = (
        torch.from_numpy(image.data / np.percentile(image.data[image.data > 0][::7], 90))
        .float()
        .to(device)[None]
        for image in (brain, resample(template.moved(template_to_brain), brain))
    )
    extent_mm = brain.spacing_mm * brain.shape
    field = torch.zeros(3, 2, 2, 2, device=device)
    for level in levels:
        shape = tuple(np.rint(extent_mm / level.voxel_mm).astype(int))
        field = _optimise(resize(fixed, shape), resize(moving, shape), resize(field, shape), level)
    unit = (resize(field, brain.shape) + unit_grid(brain.shape, device)).cpu()
    half = np.array(brain.shape) / 2
    unit_to_index = np.vstack([np.column_stack([np.diag(half), half - 0.5]), [0, 0, 0, 1]])
    matrix = torch.tensor(np.linalg.inv(template_to_brain) @ brain.affine @ unit_to_index).float()
    return Warp(brain, (unit.movedim(0, -1) @ matrix[:3, :3].T + matrix[:3, 3]).numpy())


def _optimise(fixed: Tensor, moving: Tensor, field: Tensor, level: Level) -> Tensor:
    """Improve a displacement field, whose unit is half the grid's extent along each axis."""
    shape, device = fixed.shape[1:], fixed.device
    window = [_box_band(size).to(device) for size in shape]
    fluid = [gaussian_band(size, size, UPDATE_SIGMA_VOXELS).to(device) for size in shape]
    elastic = [gaussian_band(size, size, FIELD_SIGMA_VOXELS).to(device) for size in shape]
    identity = unit_grid(shape, device)
    unit_per_voxel = 2 / torch.tensor(shape, device=device).view(3, 1, 1, 1)
    for _ in range(level.steps):
        warped = _pull(moving, identity + field)
        force = correlation_gradient(fixed, warped, window) * torch.stack(torch.gradient(warped[0]))
        update = filtered(force, fluid)
        longest = update.square().sum(0).max().sqrt().clamp(min=1e-12)
        update *= unit_per_voxel * (STEP_VOXELS / longest)
        field = filtered(_pull(field, identity + update).add_(update), elastic)
    return field


def correlation_gradient(fixed: Tensor, warped: Tensor, window: list[Tensor]) -> Tensor:
    """Half the derivative of the summed squared local correlation by each voxel of `warped`."""
    moments = torch.cat([fixed, warped, fixed * fixed, warped * warped, fixed * warped])
    mean_f, mean_w, square_f, square_w, product = filtered(moments, window)
    covariance = product - mean_f * mean_w
    variance_f = square_f - mean_f * mean_f
    variance_w = square_w - mean_w * mean_w
    a = covariance / (variance_f * variance_w + EPS)
    b = a * a * variance_f
    a, b, c = filtered(torch.stack([a, b, b * mean_w - a * mean_f]), window)
    return a * fixed - b * warped + c


def _box_band(size: int) -> Tensor:
    index = torch.arange(size)
    return ((index[:, None] - index).abs() <= WINDOW_VOXELS // 2) / WINDOW_VOXELS


def _pull(channels: Tensor, where: Tensor) -> Tensor:
    grid = where.flip(0).movedim(0, -1)[None]
    return functional.grid_sample(channels[None], grid, "bilinear", "border", False)[0]
