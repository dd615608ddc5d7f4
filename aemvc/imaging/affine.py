"""Linear registration by Gauss-Newton on sampled points.

The image is explained as a weighted sum of basis columns that are known at the points, such as
a template and its products with x, y and z. The transform maximises the explained share of the
image's variance, so one optimiser serves T1 to template, skull to skull, and PET to T1.
"""

from typing import Literal, NamedTuple

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from nibabel.eulerangles import euler2mat
from numpy.typing import ArrayLike

from aemvc.imaging.volume import Volume

Freedom = Literal["shift", "rigid", "affine"]
MIN_SHARE_INSIDE = 0.3


class Fit(NamedTuple):
    """`explained` is the share of variance explained before the last step."""

    transform: np.ndarray
    explained: float


def rigid(degrees: ArrayLike, shift_mm: ArrayLike = 0, centre_mm: ArrayLike = 0) -> np.ndarray:
    """Rotation about the x, y and z axes through `centre_mm`, then a shift."""
    rotation = euler2mat(*np.radians(degrees)[::-1])
    centre = np.broadcast_to(centre_mm, 3)
    return from_matvec(rotation, centre - rotation @ centre + shift_mm)


def about(centre_mm: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """The transform that applies a 3 x 3 matrix and leaves `centre_mm` in place."""
    return from_matvec(linear, centre_mm - linear @ centre_mm)


def with_gain(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Basis columns for `values` under a gain that changes linearly in space."""
    return np.column_stack([values, values[:, None] * (points - points.mean(axis=0)) / 100])


def tents(points: np.ndarray, knots: tuple[int, int, int]) -> np.ndarray:
    """Trilinear weights of a coarse lattice over the points, for a gain that varies by region."""
    place = (points - points.min(axis=0)) / np.ptp(points, axis=0) * np.subtract(knots, 1)
    x, y, z = (np.maximum(1 - np.abs(place[:, [a]] - np.arange(n)), 0) for a, n in enumerate(knots))
    return np.einsum("pi,pj,pk->pijk", x, y, z).reshape(len(points), -1)


def subsample(count: int, limit: int) -> np.ndarray:
    """At most `limit` of `count` positions, the same on every run."""
    return np.sort(np.random.default_rng(0).permutation(count)[:limit])


def fit_affine(
    image: Volume,
    points: np.ndarray,
    basis: np.ndarray,
    start: np.ndarray,
    *,
    freedom: Freedom,
    steps: int = 30,
    tolerance_mm: float = 0.02,
    robust: bool = False,
) -> Fit:
    """The transform from `points` into `image` under which `basis` explains the image best.

    Points on NaN or outside the image are ignored. `robust` discounts those that fit badly.
    """
    image = image.like(np.ascontiguousarray(image.data, np.float32))
    basis = np.column_stack([np.ones(len(points)), basis])
    transform, explained = start, 0.0
    weights = np.ones(len(points))
    for _ in range(steps):
        moved = apply_affine(transform, points)
        values, gradient, inside = _values_and_gradient(image, moved)
        if inside.mean() < MIN_SHARE_INSIDE or np.ptp(values[inside]) == 0:
            return Fit(transform, 0.0)
        weights = weights * inside
        centre = moved.mean(axis=0)
        jacobian = motion_columns(gradient, moved - centre, freedom)
        weighted = basis.T * weights
        both = np.column_stack([values, jacobian])
        residuals = both - basis @ np.linalg.lstsq(weighted @ basis, weighted @ both)[0]
        error, free = residuals[:, 0], residuals[:, 1:]
        centred = values - np.average(values, weights=weights)
        unexplained = (weights @ error**2) / (weights @ centred**2)
        explained = 1 - unexplained
        # The second term keeps the fit from drifting to where the image is merely flat.
        slope = jacobian.T @ (weights * (error - unexplained * centred)) / max(explained, 0.2)
        step = -np.linalg.lstsq((free.T * weights) @ free, slope)[0]
        update = small_motion(step, centre, freedom)
        transform = update @ transform
        weights = robust_weights(error, inside) if robust else np.ones(len(points))
        if np.abs(apply_affine(update, moved[::50]) - moved[::50]).max() < tolerance_mm:
            break
    return Fit(transform, float(explained))


def robust_weights(error: np.ndarray, inside: np.ndarray) -> np.ndarray:
    return 1 / (1 + (error / (4 * np.median(np.abs(error[inside])) + 1e-12)) ** 2)


def motion_columns(gradient: np.ndarray, offsets: np.ndarray, freedom: Freedom) -> np.ndarray:
    """How the values at these offsets from a centre change with each parameter of a motion."""
    if freedom == "shift":
        return gradient
    if freedom == "rigid":
        return np.hstack([gradient, np.cross(offsets, gradient)])
    return np.hstack([gradient, (gradient[:, :, None] * offsets[:, None, :]).reshape(-1, 9)])


def small_motion(step: np.ndarray, centre: np.ndarray, freedom: Freedom) -> np.ndarray:
    """The transform of one value for each of the `motion_columns`."""
    if freedom == "affine":
        linear = np.eye(3) + step[3:].reshape(3, 3)
        return from_matvec(linear, centre - linear @ centre + step[:3])
    return rigid(np.degrees(step[3:]) if freedom == "rigid" else np.zeros(3), step[:3], centre)


def _values_and_gradient(
    image: Volume, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Trilinear values, their world gradient, and which points lie inside the image."""
    index, last = image.indices(points), np.array(image.shape)[:, None] - 1
    inside = ((index >= 0) & (index <= last)).all(axis=0)
    corner = np.clip(index, 0, last - 1).astype(np.intp)
    x, y, z = np.clip(index - corner, 0, 1).astype(np.float32)
    strides = np.array(image.data.strides) // image.data.itemsize
    offsets = (np.argwhere(np.ones((2, 2, 2))) @ strides).reshape(2, 2, 2, 1)
    cube = image.data.ravel().take(strides @ corner + offsets)
    inside &= np.isfinite(cube).all(axis=(0, 1, 2))
    cube[..., ~inside] = 0

    def blend(pair: np.ndarray, share: np.ndarray) -> np.ndarray:
        return pair[0] + share * (pair[1] - pair[0])

    face = blend(cube, x)
    edge = blend(face, y)
    slopes = [blend(blend(cube[1] - cube[0], y), z), blend(face[1] - face[0], z), edge[1] - edge[0]]
    return blend(edge, z), np.stack(slopes, axis=1) @ np.linalg.inv(image.affine)[:3, :3], inside
