"""Refusing voxels that are no scan, and mending the few that would upset later stages."""

import math
from dataclasses import dataclass

import numpy as np

from aemvc.imaging.intake.faults import Fault

MIN_GREY_LEVELS = 8
# In multiples of the 99.9th percentile. Fat and vessels in raw T1s reach about 3.
TOO_BRIGHT = 4
SAMPLE_VOXELS = 500_000
NEIGHBOURS = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])


@dataclass(frozen=True)
class Cleaned:
    """How many voxels were replaced, by cause."""

    not_finite: int = 0
    negative: int = 0
    too_bright: int = 0

    @property
    def total(self) -> int:
        return self.not_finite + self.negative + self.too_bright

    def notes(self) -> list[str]:
        counts = {
            "NaN or infinite": self.not_finite,
            "negative": self.negative,
            "far brighter than the rest": self.too_bright,
        }
        return [f"Voxels replaced for being {cause}: {n:,}." for cause, n in counts.items() if n]


def clean(frames: np.ndarray) -> Cleaned:
    """Mend a 4D array in place, a slice at a time so that no copy of it is made."""
    counts = np.zeros(3, int)
    for number in range(frames.shape[3]):
        volume = frames[..., number]
        where = f" in frame {number + 1}" if frames.shape[3] > 1 else ""
        ceiling = TOO_BRIGHT * _bright_end(volume, where)
        for z in range(volume.shape[2]):
            plane = volume[..., z]
            if not (plane.min() >= 0 and plane.max() <= ceiling):
                counts += _mend_slice(volume, z, ceiling)
    return Cleaned(*counts.tolist())


def _bright_end(volume: np.ndarray, where: str) -> float:
    """The 99.9th percentile of the positive voxels, once the values look like a scan's."""
    step = math.ceil((volume.size / SAMPLE_VOXELS) ** (1 / 3))
    sample = volume[::step, ::step, ::step]
    sample = sample[np.isfinite(sample)].astype(float)
    levels = len(np.unique(sample))
    if levels <= 1:
        raise Fault(f"is blank{where}")
    if levels < MIN_GREY_LEVELS:
        raise Fault(f"has only {levels} different values{where}, so it is a mask and not a scan")
    negative, positive = sample[sample < 0], sample[sample > 0]
    if len(negative) > len(sample) / 4 and -negative.sum() > 0.8 * positive.sum():
        raise Fault(f"is largely negative{where}, like a CT or a z-scored image. Give the raw scan")
    if not len(positive):
        raise Fault(f"has no positive voxel{where}")
    return min(float(np.percentile(positive, 99.9)), float(np.finfo(np.float32).max) / TOO_BRIGHT)


def _mend_slice(volume: np.ndarray, z: int, ceiling: float) -> list[int]:
    """Give a lone bad voxel the mean of its neighbours, as a hole would bias its region's mean."""
    plane = volume[..., z]
    x, y = np.nonzero(~((plane >= 0) & (plane <= ceiling)))
    values = plane[x, y]
    finite = np.isfinite(values)
    bright = finite & (values > ceiling)

    places = np.stack([x, y, np.full_like(x, z)]) + NEIGHBOURS[..., None]
    around = volume[tuple(np.clip(places[:, i], 0, n - 1) for i, n in enumerate(volume.shape))]
    sound = (around >= 0) & (around <= ceiling)
    n_sound = sound.sum(axis=0)
    mean = np.where(sound, around, 0).sum(axis=0, dtype=float) / np.maximum(n_sound, 1)
    plane[x, y] = np.where(n_sound >= 4, mean, np.where(bright, ceiling / TOO_BRIGHT, 0))
    return [(~finite).sum(), (finite & (values < 0)).sum(), bright.sum()]
