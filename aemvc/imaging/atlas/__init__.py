"""The template, its regions, and the maps that guide segmentation."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from aemvc.imaging.volume import Volume


class Part(IntEnum):
    """Coarse anatomy, the same whichever regions are laid over it."""

    OUTSIDE = 0
    CORTEX = 1
    WHITE = 2
    # Grey matter brighter than cortex on T1: thalamus, putamen, pallidum and their like.
    NUCLEUS = 3
    # Hippocampus and amygdala, which are as dark as cortex.
    LIMBIC = 4
    VENTRICLE = 5
    CEREBELLUM = 6
    BRAINSTEM = 7
    PONS = 8


@dataclass(frozen=True)
class Atlas:
    """Images on one grid. `grey` and `white` are probabilities; `parts` holds `Part` values."""

    template: Volume
    labels: Volume
    parts: Volume
    grey: Volume
    white: Volume
    commissures_mm: np.ndarray

    def part_of_each_label(self) -> np.ndarray:
        """Indexed by region number: the `Part` that most of the region lies in."""
        inside = (self.labels.data > 0) & (self.parts.data > 0)
        pairs = self.labels.data[inside].astype(np.intp) * len(Part) + self.parts.data[inside]
        counts = np.bincount(pairs, minlength=(int(self.labels.data.max()) + 1) * len(Part))
        return counts.reshape(-1, len(Part)).argmax(axis=1).astype(np.uint8)
