"""From a corrected brain and a warp to tissues and regions, with the cerebellum set apart."""

from dataclasses import dataclass

from aemvc.imaging.atlas import Atlas, Part
from aemvc.imaging.regions import fit_regions
from aemvc.imaging.tissues import Tissues, segment
from aemvc.imaging.volume import Volume
from aemvc.imaging.warp import Warp


@dataclass(frozen=True)
class Labelled:
    """On the brain's grid. `parts` is zero in fluid; `atlas` is the atlas as it was projected."""

    atlas: Atlas
    tissues: Tissues
    labels: Volume
    grey: Volume
    white: Volume
    parts: Volume
    cerebrum: Volume


def label_brain(brain: Volume, atlas: Atlas, warp: Warp) -> Labelled:
    projected = Atlas(
        warp.pull(atlas.template),
        warp.pull(atlas.labels, order=0),
        warp.pull(atlas.parts, order=0),
        warp.pull(atlas.grey),
        warp.pull(atlas.white),
        atlas.commissures_mm,
    )
    tissues = segment(brain, projected)
    labels, grey = fit_regions(tissues, projected, atlas.part_of_each_label())
    tissue, parts = tissues.grey + tissues.white, projected.parts.data
    images = (labels, grey, tissue - grey, parts * (tissue >= 0.5))
    cerebrum = brain.data * ((parts < Part.CEREBELLUM) | (labels > 0))
    return Labelled(projected, tissues, *map(brain.like, (*images, cerebrum)))
