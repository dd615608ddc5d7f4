"""Dice and volumes of our regions against FreeSurfer or Neuromorphometrics labels."""

import numpy as np

from aemvc.bundle import ROOT
from aemvc.tables import read_tsv

ROI = {(r["name"], r["hemisphere"]): int(r["roi"]) for r in read_tsv(ROOT / "atlas" / "rois.tsv")}
SIDES = ("left", "right")


def _cortex(desikan, neuromorphometrics_right):
    return {
        "freesurfer": [[offset + n for n in desikan] for offset in (1000, 2000)],
        "neuromorphometrics": [[n + odd for n in neuromorphometrics_right] for odd in (1, 0)],
    }


def _deep(freesurfer, neuromorphometrics):
    return {"freesurfer": freesurfer, "neuromorphometrics": neuromorphometrics}


# Each protocol's numbers for a region, left then right.
DEEP = {
    "amygdala": _deep((18, 54), (32, 31)),
    "caudate nucleus": _deep((11, 50), (37, 36)),
    "globus pallidus": _deep((13, 52), (56, 55)),
    "hippocampal formation": _deep((17, 53), (48, 47)),
    "lateral ventricle": _deep(([4, 5, 31], [43, 44, 63]), ([50, 52], [49, 51])),
    "putamen": _deep((12, 51), (58, 57)),
    "thalamus": _deep((10, 49), (60, 59)),
}
CORTEX = {
    "cingulate region": _cortex([2, 10, 23, 26], [100, 138, 166]),
    "inferior frontal gyrus": _cortex([18, 19, 20], [162, 164, 204]),
    "inferior temporal gyrus": _cortex([9], [132]),
    "insula": _cortex([35], [102, 172]),
    "lateral occipitotemporal gyrus": _cortex([7], [122]),
    "middle frontal gyrus": _cortex([3, 27], [142]),
    "middle temporal gyrus": _cortex([15], [154]),
    "parahippocampal gyrus": _cortex([16], [170]),
    "postcentral gyrus": _cortex([22], [148, 176]),
    "precentral gyrus": _cortex([24], [150, 182]),
    "precuneus": _cortex([25], [168]),
    "superior temporal gyrus": _cortex([30, 34], [180, 184, 200, 206]),
    "supramarginal gyrus": _cortex([31], [194]),
}
MEDIAL_TEMPORAL = {
    **{name: DEEP[name] for name in ("hippocampal formation", "amygdala")},
    "entorhinal cortex": _cortex([6], [116]),
    **{name: CORTEX[name] for name in ("parahippocampal gyrus", "lateral occipitotemporal gyrus")},
}
TEMPORAL_HORN = {"freesurfer": [5, 44], "neuromorphometrics": [49, 50]}


def mean_dice(labels, truth, protocol, regions):
    """Over `regions` and both sides; NaN where the reference does not have them."""
    either = (labels > 0) | (truth > 0)
    labels, truth = labels[either], truth[either]
    scores = []
    for name, numbers in regions.items():
        for side, wanted in zip(SIDES, numbers[protocol], strict=True):
            ours, theirs = labels == ROI[name, side], np.isin(truth, wanted)
            if not theirs.any():
                return np.nan
            scores.append(2 * np.sum(ours & theirs) / (ours.sum() + theirs.sum()))
    return float(np.mean(scores))


def ours_of(labels, name):
    return np.isin(labels, [ROI[name, side] for side in SIDES])


def theirs_of(truth, protocol, numbers):
    return np.isin(truth, np.hstack(numbers[protocol]))
