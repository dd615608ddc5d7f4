"""One subject's pictures, of whatever its stages left behind."""

from pathlib import Path

import numpy as np

from aemvc.jobs.images import load
from aemvc.report.overlays import Head, subject_pictures

IMAGES = {
    "brain": "acpc/brain",
    "head": "acpc/head",
    "corrected": "bias/brain",
    "grey": "regions/grey",
    "white": "regions/white",
    "labels": "regions/labels",
    "pet": "pet_aligned/pet",
}


def draw_pictures(subject: Path, out: Path, *, with_pet: bool) -> None:
    """Write `<name>.webp` into `out`. A subject that has no brain mask gets no picture."""
    paths = {name: subject / f"{stem}.nii.gz" for name, stem in IMAGES.items()}
    if not with_pet:
        del paths["pet"]
    images = {name: load(path) for name, path in paths.items() if path.exists()}
    if "brain" not in images:
        return
    head = Head(**images, commissures_mm=np.loadtxt(subject / "acpc" / "commissures_mm.txt"))
    for name, picture in subject_pictures(head).items():
        picture.save(out / f"{name}.webp", quality=76, method=2)
