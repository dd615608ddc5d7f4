"""The sizes a scan may have. All are checked from its header, before any voxel is read."""

import math

import numpy as np

from aemvc.imaging.intake.faults import Fault

MAX_VOXELS = 250_000_000  # 1 GB as float32, over all the frames that are kept
MAX_FRAMES = 100
MAX_BYTES = 4_000_000_000  # of one file, decompressed
FIELD_OF_VIEW_MM = (90, 1000)
MAX_VOXEL_MM = {"T1": 5, "PET": 10}


def check_size(shape: tuple[int, ...], n_frames: int = 1) -> None:
    """Refuse more voxels than fit the memory that a job asks for."""
    if math.prod(shape) * n_frames > MAX_VOXELS:
        sizes = (*shape, n_frames) if n_frames > 1 else shape
        raise Fault(f"claims {_by(sizes)} voxels, and the limit is {MAX_VOXELS:,}")


def check_frame_count(n_frames: int) -> None:
    if n_frames > MAX_FRAMES:
        raise Fault(f"claims {n_frames:,} frames, and the limit is {MAX_FRAMES}")


def check_bytes(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise Fault(f"is over the limit of {MAX_BYTES / 1e9:g} GB when decompressed")


def check_grid(shape: tuple[int, ...], affine: np.ndarray, modality: str) -> None:
    """Refuse a grid that cannot hold a brain."""
    if min(shape) == 1:
        raise Fault(f"is a single slice of {_by(shape)} voxels, not a volume")
    voxel_mm = np.linalg.norm(affine[:3, :3], axis=0)
    extent_mm = voxel_mm * shape
    smallest, largest = FIELD_OF_VIEW_MM
    if extent_mm.min() < smallest or extent_mm.max() > largest:
        raise Fault(
            f"has a field of view of {_by(tuple(extent_mm))} mm, and a head scan has {smallest} to "
            f"{largest} mm on each side. Check the voxel size and units in its header"
        )
    if voxel_mm.max() > MAX_VOXEL_MM[modality] + 0.01:
        raise Fault(
            f"has voxels of {_by(tuple(voxel_mm))} mm, and the limit for a {modality} is "
            f"{MAX_VOXEL_MM[modality]} mm"
        )


def _by(sizes: tuple[float, ...]) -> str:
    return " x ".join(f"{round(size, 1):g}" for size in sizes)
