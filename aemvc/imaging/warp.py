"""Greedy compositive deformable registration on local normalised cross-correlation, in torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aemvc.imaging.tensors import filtered, gaussian_band, resample, resize, sample, unit_grid
from aemvc.imaging.volume import Volume


class Level(NamedTuple):
    """`stiffness` is the share of each knot that passes to each neighbour after a step."""

    voxel_mm: float
    steps: int
    stiffness: float


# Stiff coarse levels keep a sulcus from sliding onto its neighbour on a chance difference.
LEVELS = (
    Level(6, 40, 0.25),
    Level(4, 40, 0.2),
    Level(2.8, 30, 0.12),
    Level(2, 20, 0.05),
    Level(1.4, 10, 0.02),
)
VOXELS_PER_KNOT = 2
UPDATE_SIGMA_VOXELS = 1.5
STEP_VOXELS = 0.8
# Lower, it follows fainter edges: deep overlap gains a little, but less of an atrophy is found.
EPS = 1e-6
# Correlation finds nothing to follow inside a wide ventricle, so its mask pulls too.
GUIDE_WEIGHT, FINEST_GUIDED_MM = 4, 2.8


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
    guides: tuple[Volume, Volume] | None = None,
    device: str = "cpu",
) -> Warp:
    """Deform the template onto a brain-only image, starting from an affine transform.

    `guides` are masks of one structure in the brain and in the template, which are drawn together.
    """
    fixed, moving = (
        torch.from_numpy(image.data / np.percentile(image.data[image.data > 0][::7], 90))
        .float()
        .to(device)[None]
        for image in (brain, resample(template.moved(template_to_brain), brain))
    )
    if guides:
        own, theirs = guides[0].data, resample(guides[1].moved(template_to_brain), brain).data
        fixed, moving = (
            torch.cat([image, torch.from_numpy(mask).float().to(device)[None]])
            for image, mask in ((fixed, own), (moving, theirs))
        )
    extent_mm = brain.spacing_mm * brain.shape
    field = torch.zeros(3, 2, 2, 2, device=device)
    for level in LEVELS:
        shape = tuple(np.rint(extent_mm / level.voxel_mm).astype(int))
        if level.voxel_mm < FINEST_GUIDED_MM:
            fixed, moving = fixed[:1], moving[:1]
        field = _optimise(resize(fixed, shape), resize(moving, shape), field, level)
    unit = (resize(field, brain.shape) + unit_grid(brain.shape, device)).cpu()
    half = np.array(brain.shape) / 2
    unit_to_index = np.vstack([np.column_stack([np.diag(half), half - 0.5]), [0, 0, 0, 1]])
    matrix = torch.tensor(np.linalg.inv(template_to_brain) @ brain.affine @ unit_to_index).float()
    return Warp(brain, (unit.movedim(0, -1) @ matrix[:3, :3].T + matrix[:3, 3]).numpy())


def _optimise(fixed: Tensor, moving: Tensor, field: Tensor, level: Level) -> Tensor:
    """Improve a displacement field, whose unit is half the grid's extent along each axis.

    Updates are smooth, so the field is kept on a coarser grid of knots than the images.
    """
    shape, device = fixed.shape[1:], fixed.device
    knots = [round(size / VOXELS_PER_KNOT) for size in shape]
    sizes = list(zip(shape, knots, strict=True))
    to_knots = [gaussian_band(k, n, UPDATE_SIGMA_VOXELS).to(device) for n, k in sizes]
    elastic = [_stiffness_band(k, level.stiffness).to(device) for k in knots]
    correlation = LocalCorrelation(fixed[:1])
    field, at_knots = resize(field, knots), unit_grid(knots, device)
    unit_per_voxel = 2 / torch.tensor(shape, device=device).view(3, 1, 1, 1)
    at_voxels = unit_grid(shape, device)
    for _ in range(level.steps):
        warped = _pull(moving, resize(field, shape).add_(at_voxels))
        force = torch.stack(torch.gradient(warped[0])).mul_(correlation.gradient(warped[:1]))
        for mask, target in zip(warped[1:], fixed[1:], strict=True):
            force.addcmul_(torch.stack(torch.gradient(mask)), target - mask, value=GUIDE_WEIGHT)
        update = filtered(force, to_knots)
        longest = update.square().sum(0).max().sqrt().clamp(min=1e-12)
        update *= unit_per_voxel * (STEP_VOXELS / longest)
        field = filtered(_pull(field, at_knots + update).add_(update), elastic)
    return field


class LocalCorrelation:
    """The squared correlation with one image within a window around each voxel, summed."""

    def __init__(self, fixed: Tensor) -> None:
        self.fixed = fixed
        self.mean, square = window_mean(torch.cat([fixed, fixed * fixed]))
        self.variance = square - self.mean**2

    def gradient(self, warped: Tensor) -> Tensor:
        """Half its derivative by each voxel of `warped`."""
        mean, square, product = window_mean(torch.cat([warped, warped**2, warped * self.fixed]))
        covariance = product.addcmul_(self.mean, mean, value=-1)
        variance = square.addcmul_(mean, mean, value=-1)
        a = covariance.div_(variance.mul_(self.variance).add_(EPS))
        b = a * a * self.variance
        a, b, c = window_mean(torch.stack([a, b, mean.mul_(b).addcmul_(a, self.mean, value=-1)]))
        return c.addcmul_(a, self.fixed[0]).addcmul_(b, warped[0], value=-1)


def window_mean(channels: Tensor) -> Tensor:
    """The mean of each 3 x 3 x 3 neighbourhood, with zeros beyond the edge."""
    for axis in (1, 2, 3):
        inner, total = channels.shape[axis] - 1, channels.clone()
        total.narrow(axis, 1, inner).add_(channels.narrow(axis, 0, inner))
        total.narrow(axis, 0, inner).add_(channels.narrow(axis, 1, inner))
        channels = total
    return channels.div_(27)


def _stiffness_band(size: int, stiffness: float) -> Tensor:
    apart = (torch.arange(size)[:, None] - torch.arange(size)).abs()
    band = (apart == 1) * stiffness
    return band + torch.diag(1 - band.sum(1))


def _pull(channels: Tensor, where: Tensor) -> Tensor:
    grid = where.flip(0).movedim(0, -1)[None]
    return functional.grid_sample(channels[None], grid, "bilinear", "border", False)[0]
