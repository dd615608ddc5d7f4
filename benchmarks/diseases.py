"""Simulated disease in a real head whose anatomy is known. The networks' training shares none of
these shapes."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from aemvc.demo.effects import followed, shrinking_flow, smooth_noise
from aemvc.imaging.arrays import grown
from aemvc.imaging.tensors import blurred, sample
from aemvc.imaging.volume import Volume

HIPPOCAMPAL_LOSS, CORTICAL_LOSS, HORN_GAIN, VENTRICLES_ML = 0.35, 0.15, 3, 120
WIDENING_ROUNDS = 8


class Known(NamedTuple):
    """A head of about 1 mm voxels, and masks on its grid."""

    head: Volume
    white: np.ndarray
    cortex: np.ndarray
    hippocampus: np.ndarray
    ventricles: np.ndarray

    def level(self, tone):
        """The brightness at a tone, where fluid is 1, cortex 2 and white matter 3."""
        fluid = np.percentile(self.head.data[self.ventricles], 25)
        cortex, white = (np.median(self.head.data[mask]) for mask in (self.cortex, self.white))
        return np.interp(tone, (1, 2, 3), (fluid, cortex, white))


def with_lesions(known, ml, shape, tone, rng):
    """The head with lesions that are a `rim` on the ventricles, `patches` near them or `spots`."""
    head = known.head
    high = np.arange(head.shape[2]) > np.argwhere(known.hippocampus)[:, 2].mean() + 12
    room = known.white & high & ~grown(known.cortex, 3)
    distance_mm = ndimage.distance_transform_edt(~known.ventricles, head.spacing_mm)
    roughness_mm, width = {"rim": (0, 4), "patches": (5, 5), "spots": (40, 3)}[shape]
    order = (distance_mm + roughness_mm * smooth_noise(head.shape, width, rng))[room]
    mask = np.zeros(head.shape, bool)
    mask[room] = order <= np.sort(order)[int(1000 * ml / head.voxel_mm3)]
    return _painted(head, mask, known.level(tone), rng), mask


def with_infarct(known, direction, radius_mm, rng):
    """The head with fluid for the tissue around the outermost cortex in a direction."""
    head, points = known.head, known.head.points(known.cortex)
    direction = np.divide(direction, np.linalg.norm(direction))
    centre = points[np.argmax(points @ direction)] - 8 * direction
    near = np.linalg.norm(head.grid_points() - centre.astype(np.float32), axis=-1) < radius_mm
    mask = near & (known.cortex | known.white)
    return _painted(head, mask, known.level(1.1), rng), mask


def with_severe_alzheimers(known, rng):
    """Small hippocampi, wide horns, huge ventricles and thin cortex; also their true masks."""
    head = known.head
    horns = known.ventricles & grown(known.hippocampus, 4)
    wet = head.data < known.level(1.5)
    fluid = wet & grown(known.cortex | known.hippocampus, 3) & ~known.white & (head.data > 0)
    loss = HIPPOCAMPAL_LOSS * known.hippocampus + CORTICAL_LOSS * known.cortex
    # Each voxel is followed back through the changes, from the last to the first.
    flows = [(shrinking_flow(loss.astype(np.float32), fluid + np.float32(3) * horns), head)]
    gain = -np.expm1(np.log(HORN_GAIN) / 2) * horns.astype(np.float32)
    flows += 2 * [(shrinking_flow(gain, known.white.astype(np.float32)), head)]
    ventricles, white = (head.like(mask).shrunk(3) for mask in (known.ventricles, known.white))
    for left in range(WIDENING_ROUNDS, 0, -1):
        points = _origins(ventricles, flows)
        now, room = sample(ventricles, points), sample(white, points)
        growth = (1000 * VENTRICLES_ML / (now.sum() * ventricles.voxel_mm3)) ** (1 / left)
        flows.append((shrinking_flow(1 - growth**now, room), ventricles))
    points = _origins(head, flows)
    masks = [sample(head.like(blurred(mask, 0.5)), points) > 0.5 for mask in known[1:]]
    moved = ndimage.map_coordinates(head.data, head.indices(points.reshape(-1, 3)), np.float32)
    moved = head.like(moved.reshape(head.shape).clip(0) * (sample(head, points, order=0) > 0))
    # A real ventricle's wall stays sharp as it widens.
    sick = _painted(moved, masks[-1], known.level(1), rng, edge_voxels=0.5)
    return Known(sick, *masks)


def _origins(grid, flows):
    points = grid.grid_points()
    for flow, flow_grid in reversed(flows):
        points = followed(points, flow, flow_grid)
    return points


def _painted(head, mask, level, rng, edge_voxels=0.7):
    share = blurred(mask, edge_voxels) * (head.data > 0)
    paint = level * rng.normal(1, 0.03, head.shape).astype(np.float32)
    return head.like((head.data + share * (paint - head.data)).astype(np.float32))
