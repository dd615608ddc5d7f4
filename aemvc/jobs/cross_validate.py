"""Run some repeats of one task's cross-validation, or some of its label shuffles."""

from pathlib import Path

from aemvc.jobs.cohort_tables import load_cohort
from aemvc.learn import store
from aemvc.learn.parts import Part
from aemvc.learn.results import run_part


def run(mri: Path, pet: Path, cohort: Path, settings: dict, part: str, out: Path) -> None:
    people, protocol = load_cohort(mri, pet, cohort, settings)
    store.save(out, run_part(people, protocol, Part.parse(part)))
