"""Slices through volumes in the AC-PC frame, with the subject's left on the left of the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from aemvc.imaging.volume import Volume

SAGITTAL, CORONAL, AXIAL = range(3)
# One size for all, so that brains compare by eye. Only a brain too large for it widens the view.
VIEW_MM = np.array([164.0, 204.0, 164.0])
PIXELS_PER_MM = 1.5


@dataclass(frozen=True)
class Cut:
    """The plane where `axis` is `at_mm`, cut to the box from `low_mm` to `high_mm`."""

    axis: int
    at_mm: float
    low_mm: tuple[float, ...]
    high_mm: tuple[float, ...]
    size: tuple[int, int]

    @classmethod
    def through(cls, brain: Volume, axis: int, at_mm: float, *, zoom: float = 1) -> Self:
        low, high = brain.corners_mm.min(axis=0), brain.corners_mm.max(axis=0)
        half = VIEW_MM * max(((high - low) / VIEW_MM).max(), 1) / 2
        width, height = np.delete(np.rint(VIEW_MM * PIXELS_PER_MM * zoom).astype(int), axis)
        centre = (low + high) / 2
        return cls(axis, at_mm, tuple(centre - half), tuple(centre + half), (width, height))

    @property
    def axes(self) -> list[int]:
        """The axes that run rightwards and upwards in the picture."""
        return [axis for axis in range(3) if axis != self.axis]

    def pixel(self, point_mm: Sequence[float]) -> tuple[float, float]:
        across, up = (
            (point_mm[axis] - self.low_mm[axis]) / (self.high_mm[axis] - self.low_mm[axis])
            for axis in self.axes
        )
        return across * self.size[0], (1 - up) * self.size[1]

    def coordinate_mm(self, axis: int) -> np.ndarray:
        """One world coordinate of each pixel, in a shape that broadcasts over the picture."""
        if axis == self.axis:
            return np.array([[self.at_mm]])
        place = self.axes.index(axis)
        values = np.linspace(self.low_mm[axis], self.high_mm[axis], self.size[place])
        return values[::-1, None] if place else values[None, :]

    def of(self, volume: Volume, *, smooth: bool = True) -> np.ndarray:
        """The picture of a volume whose axes are right, anterior and superior; 0 outside it."""
        origin, step = volume.affine[:3, 3], np.diag(volume.affine)[:3]
        index = (self.at_mm - origin[self.axis]) / step[self.axis]
        if not 0 <= index <= volume.shape[self.axis] - 1:
            return np.zeros(self.size[::-1], np.float32)
        layers = np.moveaxis(volume.data, self.axis, 0)
        below, share = divmod(index if smooth else round(index), 1)
        plane = layers[int(below)].astype(np.float32)
        if share:
            plane += np.float32(share) * (layers[int(below) + 1] - plane)
        # Pillow counts from the edge of the first pixel, and an affine from its centre.
        (left, bottom), (right, top) = (
            ((corner - origin) / step + 0.5)[self.axes] for corner in (self.low_mm, self.high_mm)
        )
        resample = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
        image = Image.fromarray(np.ascontiguousarray(plane.T))
        extent = (left, top, right, bottom)
        return np.asarray(image.transform(self.size, Image.Transform.EXTENT, extent, resample))


def captioned(picture: np.ndarray, cut: Cut, title: str = "") -> Image.Image:
    """The picture with its sides, and its position or else a title."""
    image = Image.fromarray(picture)
    width, height = cut.size
    first, last = "PA" if cut.axis == SAGITTAL else "LR"
    place = f"{'xyz'[cut.axis]} = {cut.at_mm:g}"
    if cut.axis == SAGITTAL and cut.at_mm:
        place += " (L)" if cut.at_mm < 0 else " (R)"
    write(image, (20, 6), first, "la")
    write(image, (width - 20, 6), last, "ra")
    write(image, (20, height - 5), title or place, "ld", fill="#b8c0c8")
    return image


def write(
    image: Image.Image, at: tuple[float, float], text: str, anchor: str, fill: str = "white"
) -> None:
    ImageDraw.Draw(image).text(at, text, fill, _font(), anchor, stroke_width=1, stroke_fill="black")


def mosaic(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Rows of pictures on black, each row centred."""
    widths = [sum(tile.width for tile in row) for row in rows]
    heights = [max(tile.height for tile in row) for row in rows]
    sheet = Image.new("RGB", (max(widths), sum(heights)))
    top = 0
    for row, width, height in zip(rows, widths, heights, strict=True):
        left = (sheet.width - width) // 2
        for tile in row:
            sheet.paste(tile, (left, top + (height - tile.height) // 2))
            left += tile.width
        top += height
    return sheet


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(14)
