"""The inputs that every learning job starts from."""

from pathlib import Path

from aemvc.learn.dataset import Dataset, check_covariates
from aemvc.learn.loading import load_dataset
from aemvc.learn.protocol import Protocol


def load_cohort(mri: Path, pet: Path, cohort: Path, settings: dict) -> tuple[Dataset, Protocol]:
    protocol = Protocol.from_settings(settings)
    people = load_dataset(mri, pet, cohort, label_column="diagnosis")
    check_covariates(people, protocol)
    return people, protocol
