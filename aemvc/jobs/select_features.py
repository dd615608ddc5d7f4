"""Write the chi-square ranking of each task."""

from pathlib import Path

from aemvc.jobs.cohort_tables import load_cohort
from aemvc.learn.diagnosis import supported_tasks, write_selection


def run(mri: Path, pet: Path, cohort: Path, settings: dict, out: Path) -> None:
    people, protocol = load_cohort(mri, pet, cohort, settings)
    write_selection(out, supported_tasks(people, protocol), protocol)
