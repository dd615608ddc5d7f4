"""Gather the parts of the cross-validation into the tables of the diagnosis folder."""

from pathlib import Path

from aemvc.jobs.cohort_tables import load_cohort
from aemvc.learn.diagnosis import write_diagnosis
from aemvc.learn.model import load_model
from aemvc.learn.parts import diagnosis_parts
from aemvc.learn.protocol import TASKS
from aemvc.learn.results import load_parts
from aemvc.report.reliability import draw_reliability


def run(
    mri: Path, pet: Path, cohort: Path, settings: dict, parts: Path, model: Path, out: Path
) -> None:
    people, protocol = load_cohort(mri, pet, cohort, settings)
    results = load_parts(parts, diagnosis_parts(TASKS, protocol))
    write_diagnosis(out, people, protocol, results, load_model(model))
    draw_reliability(out)
