"""Refusing the images of an MP2RAGE that would be measured wrongly.

Its T1-weighted image, UNI, is a ratio of two others. Where there is no signal, in air and bone, the
ratio is noise around mid-grey, so the skull cannot be found. A denoised UNI is an ordinary T1.
"""

import re

import numpy as np

from aemvc.imaging.intake.faults import Fault

BLOCK_VOXELS = 4
BLOCKS_PER_AXIS = 16
ADVICE = "Give the denoised UNI (UNI-DEN), or the UNI multiplied by the second inversion (INV2)"


def check_name(name: str) -> None:
    """By a file's name or a series' description."""
    name = name.lower()
    is_other = re.search(r"inv[-_ ]?[12]|t1[-_ ]?(images|map)", name)
    if "mp2rage" in name and is_other and not re.search(r"(?<![a-z])uni", name):
        raise Fault(f"is named as an MP2RAGE's inversion or T1 map, which is no T1w. {ADVICE}")


def check_voxels(volume: np.ndarray) -> None:
    blocks, positions = _sample(volume)
    if not len(blocks):
        return
    low, high = np.percentile(blocks, [0.1, 99.9])
    is_signed = -0.501 < low < -0.45 and 0 < high < 0.501
    if high > low and _lies_in_grey_noise((blocks - low) / (high - low), positions):
        shift = ". Add 0.5 to the UNI first" if is_signed else ""
        raise Fault(
            f"has grey noise around the head, as an MP2RAGE's UNI image does. {ADVICE}{shift}"
        )
    if is_signed:
        raise Fault("runs from -0.5 to 0.5, as an MP2RAGE's UNI image may. Add 0.5 to it")


def _sample(volume: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Small cubes from all over the volume, and where each starts."""
    cubes = np.lib.stride_tricks.sliding_window_view(volume, (BLOCK_VOXELS,) * 3)
    starts = [np.linspace(0, size - 1, BLOCKS_PER_AXIS).astype(int) for size in cubes.shape[:3]]
    positions = np.stack(np.meshgrid(*starts), axis=-1).reshape(-1, 3)
    blocks = cubes[tuple(positions.T)].astype(float)
    is_finite = np.isfinite(blocks).all(axis=(1, 2, 3))
    return blocks[is_finite], positions[is_finite]


def _lies_in_grey_noise(blocks: np.ndarray, positions: np.ndarray) -> bool:
    """Whether the outskirts are evenly mid-grey, and far rougher than the middle.

    Air is dark in any other T1. The edge of a cropped or stripped head is uneven, and a noisy scan
    is as rough in the middle. Blocks that reach into padding or defacing are left out.
    """
    steps = [np.abs(np.diff(blocks, axis=axis)).reshape(len(blocks), -1) for axis in (1, 2, 3)]
    roughness = np.median(steps, axis=2).min(axis=0)
    varies = (roughness > 0) & (np.mean(blocks <= 0, axis=(1, 2, 3)) < 0.2)
    if varies.sum() < BLOCKS_PER_AXIS**2:
        return False
    grey, roughness, positions = (
        blocks.mean((1, 2, 3))[varies],
        roughness[varies],
        positions[varies],
    )
    offsets = (positions - positions.mean(axis=0)) / (positions.std(axis=0) + 1)
    by_distance = np.argsort((offsets**2).sum(axis=1))
    middle, *_, outskirts = np.array_split(by_distance, 4)
    level = np.median(grey[outskirts])
    return bool(
        abs(level - 0.5) < 0.1
        and np.mean(abs(grey[outskirts] - level) < 0.1) > 0.65
        and np.median(roughness[outskirts]) > max(0.05, 2 * np.percentile(roughness[middle], 25))
    )
