"""One subject's feature table and pictures."""

import shutil
from pathlib import Path

from aemvc.imaging.features import region_volumes
from aemvc.jobs.images import load
from aemvc.jobs.pictures import draw_pictures
from aemvc.jobs.status import Findings, Record, read_status, stage
from aemvc.tables import read_tsv, write_tsv

COLUMNS = (
    *("roi", "name", "hemisphere", "volume_mm3", "gm_mm3", "gm_per_icv"),
    *("pet_mean", "pet_suvr", "pet_coverage"),
)


@stage()
def run(atlas: Path, with_pet: bool, request: Record, out: Path) -> Findings:
    subject = out.parent
    if not read_status(subject / "regions")["failure"]:
        rows = _volume_rows(subject, atlas)
        aligned = subject / "pet_aligned"
        if with_pet and not read_status(aligned)["failure"]:
            shutil.copyfile(aligned / "pet_to_t1.txt", subject / "pet_to_t1.txt")
            for row, uptake in zip(rows, read_tsv(aligned / "uptake.tsv"), strict=True):
                row |= uptake
        write_tsv(subject / "features.tsv", COLUMNS, rows)
    draw_pictures(subject, out, with_pet=with_pet)
    return Findings()


def _volume_rows(subject: Path, atlas: Path) -> list[Record]:
    regions = read_tsv(atlas / "rois.tsv")
    labels, grey = (load(subject / "regions" / f"{name}.nii.gz") for name in ("labels", "grey"))
    count = max(int(region["roi"]) for region in regions) + 1
    whole_mm3, grey_mm3 = region_volumes(labels, count), region_volumes(labels, count, grey.data)
    icv_mm3 = read_status(subject / "acpc")["measures"]["icv_mm3"]
    return [
        region
        | {
            "volume_mm3": whole_mm3[roi := int(region["roi"])],
            "gm_mm3": grey_mm3[roi],
            "gm_per_icv": grey_mm3[roi] / icv_mm3,
        }
        for region in regions
    ]
