"""Aligning an FDG-PET to the tissue maps of its own T1."""

from typing import NamedTuple

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import fft

from aemvc.errors import ScanRejected
from aemvc.imaging.affine import Fit, Freedom, fit_affine, rigid, subsample, with_gain
from aemvc.imaging.arrays import grown
from aemvc.imaging.volume import Volume

START_DEGREES = [(0, 0, 0), (22, 0, 0), (-22, 0, 0), (0, 0, 22), (0, 0, -22)]
SEARCH_MM = 6
# Two widths, whose mixtures stand in for any scanner's resolution.
BLUR_SIGMAS_MM = (2.2, 4.4)
WHITE_UPTAKE = 0.3
MIN_GREY_TO_WHITE = 1.3
MAX_STRETCH = 0.12


class Anatomy(NamedTuple):
    """What a PET is a blurred mixture of, on one coarse grid in the AC-PC frame."""

    grey: Volume
    white: Volume
    fluid: Volume
    scalp: Volume


class Alignment(NamedTuple):
    pet_to_acpc: np.ndarray
    explained: float


def coarse_anatomy(head: Volume, brain: Volume, grey: Volume, white: Volume) -> Anatomy:
    """The 1 mm tissue shares, and the rest of the head, on the head's coarse grid."""
    grey, white, mask = (x.shrunk(2).onto(head) for x in (grey, white, brain.like(brain.data > 0)))
    scalp = np.minimum(head.data / np.median(head.data[grey.data > 0.5]), 1) * (1 - mask.data)
    return Anatomy(grey, white, head.like(mask.data - grey.data - white.data), head.like(scalp))


def align_pet(
    pet: Volume, anatomy: Anatomy, t1_to_acpc: np.ndarray, *, freedom: Freedom = "affine"
) -> Alignment:
    """The transform of a PET of any origin into the AC-PC frame of its T1."""
    model = UptakeModel(anatomy)
    pet = pet.shrunk(2)
    coarse = pet.shrunk(4).smoothed(3)
    starts = [rigid(degrees) for degrees in START_DEGREES]
    # The PET lies either roughly upright or as the head did in the MR scanner.
    starts.append(from_matvec(t1_to_acpc[:3, :3].T))
    shift = _search(coarse, model.expected)
    centre = model.points.mean(axis=0)
    fits = []
    for start in starts:
        start[:3, 3] = centre + shift - start[:3, :3] @ centre
        few = slice(None, None, 10)
        basis = model.blurry[few]
        fits.append(fit_affine(coarse, model.points[few], basis, start, freedom="rigid", steps=25))
    fit = max(fits, key=lambda fit: fit.explained)
    fit = model.refine(pet, fit.transform, "rigid")
    if freedom == "affine":
        fit = model.refine(pet, fit.transform, "affine")
    model.check(pet, fit)
    stretch = np.abs(np.linalg.svd(fit.transform[:3, :3], compute_uv=False) - 1).max()
    if stretch > MAX_STRETCH:
        raise ScanRejected(
            f"it fits the T1 only when stretched by {stretch:.0%}; "
            "check that both are of one person, and their voxel sizes"
        )
    return Alignment(np.linalg.inv(fit.transform), model.explained(pet, fit.transform))


class UptakeModel:
    """Sample points in and around the brain, and what each tissue would add to a PET there."""

    def __init__(self, anatomy: Anatomy) -> None:
        grid = anatomy.grey
        near = grown(anatomy.grey.data + anatomy.white.data > 0.5, 4)
        chosen = subsample(int(near.sum()), 20000)
        self.points = grid.points(near)[chosen]
        sharp, soft = ([part.smoothed(sigma) for part in anatomy] for sigma in BLUR_SIGMAS_MM)
        self.expected = grid.like(soft[0].data + WHITE_UPTAKE * soft[1].data)
        self.sharp, self.soft = (
            np.column_stack([part.data[near][chosen] for part in parts]) for parts in (sharp, soft)
        )
        uptake = np.array([1, WHITE_UPTAKE, 0, 0])
        self.blurry = np.column_stack([with_gain(self.soft @ uptake, self.points), self.soft[:, 3]])
        regional = ((self.sharp + self.soft) @ uptake)[:, None] * _tents(self.points)[:, 1:]
        # Regional gains keep a diseased lobe from pulling the fit towards it.
        self.basis = np.column_stack([self.sharp, self.soft, regional])

    def refine(
        self, pet: Volume, acpc_to_pet: np.ndarray, freedom: Freedom, steps: int = 15
    ) -> Fit:
        image = pet.smoothed(1.2)
        return fit_affine(
            image, self.points, self.basis, acpc_to_pet, freedom=freedom, steps=steps, robust=True
        )

    def explained(self, pet: Volume, acpc_to_pet: np.ndarray) -> float:
        """The share of the PET's variance that the tissues explain at this very transform."""
        return self.refine(pet, acpc_to_pet, "shift", steps=1).explained

    def check(self, pet: Volume, fit: Fit) -> None:
        points = apply_affine(fit.transform, self.points)
        values = pet.sample(points)
        seen = pet.contains(points) & np.isfinite(values)
        grey, white, fluid, _ = np.linalg.lstsq((self.sharp + self.soft)[seen], values[seen])[0]
        if grey < MIN_GREY_TO_WHITE * max(white, fluid):
            raise ScanRejected(
                "grey matter is not its brightest tissue, as it is in FDG-PET; "
                "is it an MRI or another tracer, or is its voxel size wrong?"
            )


def _search(pet: Volume, expected: Volume) -> np.ndarray:
    """The shift at which the PET correlates best with the expected uptake, over all shifts."""
    fixed, moving = (
        image.onto(Volume.spanning(image.corners_mm.min(0), image.corners_mm.max(0), SEARCH_MM))
        for image in (expected, pet.like(np.nan_to_num(pet.data)))
    )
    window = grown(fixed.data > 0.1, 3)
    pattern = (fixed.data - fixed.data[window].mean()) * window
    # The root tames a neck or bladder that is brighter than the brain.
    image = np.sqrt(moving.data / moving.data.max())
    shape = np.add(fixed.shape, moving.shape)

    def correlated(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        return fft.irfftn(fft.rfftn(values, shape) * fft.rfftn(kernel, shape).conj(), shape)

    variance = correlated(image**2, window) - correlated(image, window) ** 2 / window.sum()
    score = correlated(image, pattern) / np.sqrt(np.maximum(variance, 0.05 * variance.max()))
    index = np.array(np.unravel_index(score.argmax(), score.shape))
    index = np.where(index < moving.shape, index, index - shape)
    return apply_affine(moving.affine, index) - fixed.affine[:3, 3]


def _tents(points: np.ndarray, knots: tuple[int, ...] = (3, 4, 3)) -> np.ndarray:
    """Trilinear weights of a coarse lattice over the points."""
    place = (points - points.min(axis=0)) / np.ptp(points, axis=0) * np.subtract(knots, 1)
    x, y, z = (np.maximum(1 - np.abs(place[:, [a]] - np.arange(n)), 0) for a, n in enumerate(knots))
    return np.einsum("pi,pj,pk->pijk", x, y, z).reshape(len(points), -1)
