"""The people of an evaluation, read from their tables, and the tasks that they support."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aemvc.errors import InputError
from aemvc.learn.covariates import is_unknown, read_covariates
from aemvc.learn.inputs import FeatureTable, read_features, read_labels
from aemvc.learn.protocol import TASKS, Protocol
from aemvc.learn.views import Views
from aemvc.wording import some

# Kernel methods hold several N x N matrices: about 10 GB at this size.
MAX_PEOPLE = 10_000
MAX_CLASSES = 50
MIN_CLASS_SIZE = 2
STANDARD_CLASSES = {"AD", "MCI", "CN"}


@dataclass(frozen=True)
class Dataset:
    """People in the order of their ids, so that the order of a table's rows changes nothing."""

    subjects: np.ndarray
    views: Views
    columns: tuple[list[str], list[str]]
    labels: np.ndarray  # "" where unknown
    covariates: dict[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "Dataset":
        return replace(
            self,
            subjects=self.subjects[rows],
            views=self.views.take(rows),
            labels=self.labels[rows],
            covariates={name: values[rows] for name, values in self.covariates.items()},
        )


class Task(NamedTuple):
    """One comparison of classes, with only its people. `y` indexes `classes`."""

    name: str
    classes: list[str]
    people: Dataset
    y: np.ndarray

    @property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))


def join_views(mri: FeatureTable, pet: FeatureTable) -> Dataset:
    """Everybody who has at least one view, without labels."""
    subjects = sorted(mri.rows.keys() | pet.rows.keys())
    views = Views(mri.matrix(subjects), pet.matrix(subjects))
    ids = np.array(subjects, dtype=str)
    return Dataset(ids, views, (mri.columns, pet.columns), np.full(len(subjects), ""))


def load_dataset(
    mri: Path,
    pet: Path,
    labels: Path,
    covariates: Path | None = None,
    *,
    label_column: str | None = None,
) -> Dataset:
    """Join the tables by subject. Covariates are those of `covariates`, or else of `labels`."""
    label_column, label_of = read_labels(labels, label_column)
    tables = read_features(mri, label_column), read_features(pet, label_column)
    people = join_views(*tables)
    if len(people.subjects) > MAX_PEOPLE:
        raise InputError(
            f"{mri} and {pet} hold {len(people.subjects)} people; the limit is {MAX_PEOPLE}."
        )
    for path, ids in ((pet, tables[1].rows), (labels, label_of)):
        if ids and tables[0].rows and tables[0].rows.keys().isdisjoint(ids):
            raise InputError(
                f"{path} and {mri} share no subject. The first has {some(ids)}, "
                f"and the second {some(tables[0].rows)}."
            )
    names = np.array([label_of.get(subject, "") for subject in people.subjects], dtype=str)
    if len(classes := set(names) - {""}) > MAX_CLASSES:
        raise InputError(
            f"{labels} has {len(classes)} classes ({some(classes)}); the limit is {MAX_CLASSES}. "
            "Is the class in its second column? If not, name its column with --label-column."
        )
    groups: dict[str, Collection[str]] = {
        "Left out, with a label but no features": [
            subject for subject in label_of.keys() - set(people.subjects) if label_of[subject]
        ],
        "Predicted but not trained on, for want of a label": people.subjects[names == ""],
        "Without the first view": people.subjects[~people.views.has_mri],
        "With empty cells, which get the training mean": {
            subject
            for table in tables
            for subject, row in table.rows.items()
            if np.isnan(row).any()
        },
    }
    notes = [f"{what} ({len(ids)}): {some(ids)}." for what, ids in groups.items() if len(ids)]
    known = read_covariates(covariates or labels, people.subjects, required=bool(covariates))
    return replace(people, labels=names, covariates=known, notes=tuple(notes))


def task_names(people: Dataset) -> tuple[str, ...]:
    """One stray label among CN, MCI and AD does not turn the four tasks into one."""
    classes = common_classes(people) or set(people.labels) - {""}
    return TASKS if set(classes) <= STANDARD_CLASSES else ("all",)


def common_classes(people: Dataset) -> list[str]:
    sizes = Counter(people.labels[people.labels != ""].tolist())
    return sorted((name for name in sizes if sizes[name] >= MIN_CLASS_SIZE), key=str.casefold)


def make_task(people: Dataset, name: str) -> Task:
    """The first class is the positive one. Of two classes in `all`, that is the later by name."""
    if name == "all":
        classes = common_classes(people)
        classes = classes[::-1] if len(classes) == 2 else classes
    else:
        classes = name.split("/")
    members = people.take(np.isin(people.labels, classes))
    y = np.array([classes.index(label) for label in members.labels], dtype=int)
    return Task(name, classes, members, y)


def obstacle(task: Task, protocol: Protocol) -> str | None:
    """Why these people cannot support the task; None if they can."""
    if len(task.classes) < 2:
        return f"it needs two classes of at least {MIN_CLASS_SIZE} people"
    for name, size in zip(task.classes, task.class_sizes, strict=True):
        if size < MIN_CLASS_SIZE:
            return f"{name} has {size} of the {MIN_CLASS_SIZE} people that a class needs"
        if protocol.validation == "site":
            sites = set(task.people.covariates["site"][task.people.labels == name])
            if len(sites) < 2:
                return f"everybody with {name} is from one site, which cannot be left out"
    return None


def check_covariates(people: Dataset, protocol: Protocol) -> None:
    """Refuse settings that need a covariate which these people lack."""
    for setting, name, labelled_only in protocol.covariates_needed():
        among = people.take(people.labels != "") if labelled_only else people
        values = among.covariates.get(name, np.full(len(among.subjects), ""))
        if len(unknown := among.subjects[is_unknown(values)]):
            raise InputError(
                f"The setting {setting} needs everybody's {name}, and it is unknown for "
                f"{len(unknown)} of {len(values)}: {some(unknown)}."
            )
