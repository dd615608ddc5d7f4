"""Publish the plan as cohort.tsv and skipped.tsv."""

import shutil
from pathlib import Path

from aemvc.jobs.status import Findings, Record, stage


@stage()
def run(results: Path, request: Record, out: Path) -> Findings:
    planned = results / "work" / "planned"
    shutil.copyfile(planned / "cohort.tsv", out / "cohort.tsv")
    if not request["edited_in_place"]:
        for name in ("cohort.tsv", "skipped.tsv"):
            shutil.copyfile(planned / name, results / name)
        shutil.copyfile(planned / "cohort.tsv", results / "work" / "cohort_as_written.tsv")
    return Findings()
