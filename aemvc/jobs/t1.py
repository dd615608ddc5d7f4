"""Intake of a T1: read and check it, and keep a copy of bounded size in its settled geometry."""

from pathlib import Path

import numpy as np

from aemvc.cohort.files import ScanSource
from aemvc.imaging.intake import read_t1
from aemvc.imaging.volume import Volume
from aemvc.jobs.images import save, step_for
from aemvc.jobs.intake import files_read, voxels_read
from aemvc.jobs.status import Findings, Record, stage, write_json


@stage(inputs=files_read)
def run(scan: Path, image_id: str, request: Record, out: Path) -> Findings:
    files = ScanSource(scan, image_id or None).files()
    t1 = read_t1(files, orientation=request["t1_orientation"])
    native = Volume(np.asarray(t1.image.dataobj), t1.image.affine)
    write_json(out / "grid.json", {"shape": native.shape, "affine": native.affine.tolist()})
    conformed = native.in_ras_order().shrunk(1)
    save(out / "t1.nii.gz", conformed, step=step_for(conformed))
    return Findings(notes=t1.notes, inputs=voxels_read(conformed))
