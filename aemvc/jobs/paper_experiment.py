"""Run some repeats of one of the paper's experiments."""

from pathlib import Path

from aemvc.jobs.cohort_tables import load_cohort
from aemvc.learn import store
from aemvc.learn.experiments import run_paper_part
from aemvc.learn.parts import Part


def run(mri: Path, pet: Path, cohort: Path, settings: dict, part: str, out: Path) -> None:
    people, protocol = load_cohort(mri, pet, cohort, settings)
    store.save(out, run_paper_part(people, protocol, Part.parse(part)))
