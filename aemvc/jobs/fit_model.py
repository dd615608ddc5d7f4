"""Fit aemvc-plus on all labelled people, and save it for `aemvc predict`."""

from pathlib import Path

from aemvc.jobs.cohort_tables import load_cohort
from aemvc.learn import store
from aemvc.learn.diagnosis import supported_tasks
from aemvc.learn.model import Model
from aemvc.learn.provenance import read_provenance


def run(mri: Path, pet: Path, cohort: Path, settings: dict, out: Path) -> None:
    people, protocol = load_cohort(mri, pet, cohort, settings)
    tasks = supported_tasks(people, protocol)
    store.save(out, Model.fit(people, tasks, protocol, read_provenance(mri)))
