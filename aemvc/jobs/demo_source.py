"""Segment the head that the simulated people are made from."""

from pathlib import Path

from aemvc.demo.source import segment_colin27
from aemvc.jobs.atlas_folder import load_atlas
from aemvc.jobs.images import SHARE_STEP, save
from aemvc.jobs.status import Findings, Record, stage


@stage()
def run(atlas: Path, request: Record, out: Path) -> Findings:
    for name, image in segment_colin27(load_atlas(atlas))._asdict().items():
        step = {"head": 1, "grey": SHARE_STEP, "white": SHARE_STEP}.get(name)
        save(out / f"{name}.nii.gz", image, step=step)
    return Findings()
