"""What every format's reader takes and gives, and the stacking of frames from several files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from aemvc.imaging.intake import limits
from aemvc.imaging.intake.faults import Fault, blaming
from aemvc.imaging.intake.timing import Timing, frames_to_average

Modality = Literal["T1", "PET"]


@dataclass(frozen=True)
class Request:
    """The kind of scan wanted, its sidecars, and the notes gathered while reading it."""

    modality: Modality
    orientation: str | None
    sidecars: Sequence[Path] = ()
    notes: list[str] = field(default_factory=list)

    def choose_frames(self, n_frames: int, timing: Timing | None) -> list[int]:
        limits.check_frame_count(n_frames)
        if self.modality == "PET":
            return frames_to_average(n_frames, timing, self.notes)
        if n_frames > 1:
            raise Fault(f"holds {n_frames} volumes, and a T1 is one")
        return [0]


@dataclass(frozen=True)
class StoredImage:
    """A file whose header has been read. `fill` reads frames, by number, into the given arrays."""

    path: Path
    shape: tuple[int, ...]
    n_frames: int
    affine: np.ndarray
    fill: Callable[[dict[int, np.ndarray]], None]


def stack(
    images: Sequence[StoredImage], frames: Sequence[int], modality: Modality
) -> tuple[np.ndarray, np.ndarray]:
    """The voxels and affine of `frames`, which are numbered through all of `images`."""
    first = images[0]
    for image in images:
        with blaming(image.path):
            limits.check_size(image.shape, len(frames))
            limits.check_grid(image.shape, image.affine, modality)
            if not _on_like_grids(image, first):
                raise Fault(f"is not on the grid of {first.path.name}, so they are not one scan")
    voxels = np.empty((*first.shape, len(frames)), np.float32, order="F")
    targets = {frame: voxels[..., position] for position, frame in enumerate(frames)}
    start = 0
    for image in images:
        own = {i: targets[start + i] for i in range(image.n_frames) if start + i in targets}
        with blaming(image.path):
            image.fill(own)
        start += image.n_frames
    return voxels, first.affine


def _on_like_grids(one: StoredImage, other: StoredImage) -> bool:
    """Equal but for a shift or a slight turn, which the alignment of frames takes up."""
    relative = np.linalg.solve(one.affine[:3, :3], other.affine[:3, :3])
    sizes = [np.linalg.norm(image.affine[:3, :3], axis=0) for image in (one, other)]
    return (
        one.shape == other.shape
        and np.allclose(sizes[0], sizes[1], rtol=1e-3)
        and bool((np.diag(relative) > 0.98).all())
    )
