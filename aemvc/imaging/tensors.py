"""Filtering and resampling in torch, several times faster than scipy on whole volumes."""

from collections.abc import Sequence

import numpy as np
import torch
from nibabel.affines import from_matvec
from torch import Tensor
from torch.nn import functional

from aemvc.errors import InputError
from aemvc.imaging.volume import Volume


def choose_device(setting: str) -> str:
    """Only `cuda` takes the GPU. `auto` is the CPU, as the GPU's results are yet to be compared."""
    if setting != "cuda":
        return "cpu"
    if not torch.cuda.is_available():
        raise InputError("device is cuda, but torch finds no GPU here. Set device to cpu.")
    try:
        # torch also counts as available a GPU that is full, taken, or too old for its kernels.
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"device is cuda, but torch cannot use the GPU here ({cause}). Set device to cpu."
        ) from None
    # TensorFloat-32 would round the convolutions differently from the CPU.
    torch.backends.cudnn.allow_tf32 = False
    return "cuda"


def filtered(channels: Tensor, bands: Sequence[Tensor]) -> Tensor:
    """A separable filter on (channel, x, y, z), as one matrix product per axis."""
    first, second, third = bands
    if first.shape[0] > first.shape[1]:
        # When enlarging, the costly last axis goes last, as one plain product.
        channels = (first @ channels.flatten(2)).unflatten(2, channels.shape[2:])
        return (second @ channels) @ third.T
    channels = second @ (channels @ third.T)
    return (first @ channels.flatten(2)).unflatten(2, channels.shape[2:])


def gaussian_band(rows: int, columns: int, sigma: float) -> Tensor:
    """Gaussian weights from `columns` samples to `rows` samples of the same extent."""
    distance = _offsets(rows, columns) / sigma
    # Far tails would be subnormal numbers, which the CPU multiplies very slowly.
    band = torch.exp(-0.5 * distance**2) * (distance.abs() < 4)
    return band / band.sum(1, keepdim=True)


def blurred(data: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian filter, with `sigma` in voxels."""
    bands = [gaussian_band(size, size, sigma) for size in data.shape]
    return filtered(torch.from_numpy(data.astype(np.float32))[None], bands)[0].numpy()


def resize(channels: Tensor, shape: Sequence[int]) -> Tensor:
    """The same extent on another grid: linear interpolation, or a Gaussian mean when shrinking."""
    bands = []
    for rows, columns in zip(shape, channels.shape[1:], strict=True):
        if rows < columns:
            band = gaussian_band(rows, columns, 0.42 * columns / rows)
        else:
            band = (1 - _offsets(rows, columns).abs()).clamp(min=0)
        bands.append((band / band.sum(1, keepdim=True)).to(channels.device))
    return filtered(channels, bands)


def unit_grid(shape: Sequence[int], device: str | torch.device) -> Tensor:
    """Voxel centres as (axis, x, y, z), with -1 and 1 at the outer faces of the grid."""
    axes = [(2 * torch.arange(size, device=device) + 1) / size - 1 for size in shape]
    return torch.stack(torch.meshgrid(*axes, indexing="ij"))


def sample(image: Volume, points_mm: np.ndarray, *, order: int = 1) -> np.ndarray:
    """Values at an (x, y, z, 3) array of world points, by order 0 or 1; zero outside."""
    return sample_each([image], points_mm, order=order)[0]


def sample_each(
    images: Sequence[Volume], points_mm: np.ndarray, *, order: int = 1
) -> list[np.ndarray]:
    """`sample` for several images of one grid, at little more than the cost of one."""
    matrix = _world_to_unit(images[0])
    grid = torch.from_numpy(points_mm) @ matrix[:, :3].T
    return _grid_sample(images, grid.add_(matrix[:, 3]), order)


def resample(image: Volume, grid: Volume, *, order: int = 1) -> Volume:
    """`image` on another grid of the same space, by order 0 or 1; zero outside."""
    matrix = _world_to_unit(image) @ torch.tensor(grid.affine).float()
    points = Volume(grid.data, matrix.numpy()).grid_points()
    return grid.like(_grid_sample([image], torch.from_numpy(points), order)[0])


def _offsets(rows: int, columns: int) -> Tensor:
    return ((torch.arange(rows) + 0.5) * columns / rows - 0.5)[:, None] - torch.arange(columns)


def _world_to_unit(image: Volume) -> Tensor:
    size = np.array(image.shape)
    matrix = from_matvec(np.diag(2 / size), 1 / size - 1) @ np.linalg.inv(image.affine)
    # grid_sample wants the last axis first.
    return torch.tensor(matrix[[2, 1, 0]]).float()


def _grid_sample(images: Sequence[Volume], grid: Tensor, order: int) -> list[np.ndarray]:
    data = np.array([image.data for image in images], np.float32)
    mode = "bilinear" if order else "nearest"
    found = functional.grid_sample(torch.from_numpy(data)[None], grid[None], mode, "zeros", False)
    return [
        values if order else values.astype(image.data.dtype)
        for image, values in zip(images, found[0].numpy(), strict=True)
    ]
