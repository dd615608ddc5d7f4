"""The saved model: aemvc-plus for each task, and what it needs to judge a new person."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from aemvc import __version__
from aemvc.errors import InputError
from aemvc.learn import store
from aemvc.learn.calibration import Calibrator
from aemvc.learn.confounds import ConfoundRemover
from aemvc.learn.covariates import Design
from aemvc.learn.crossval import at_prevalence, decide, make_preparation, method_seed
from aemvc.learn.dataset import Dataset, Task
from aemvc.learn.experts import Expert
from aemvc.learn.kernels import GaussianKernel, LinearKernel
from aemvc.learn.plus import AEMVCPlus, Mixture
from aemvc.learn.preparation import Preparation
from aemvc.learn.protocol import Protocol
from aemvc.learn.provenance import Provenance, is_simulated
from aemvc.learn.selection import ChiSquareSelector, ClippedScaler, ViewScaler
from aemvc.learn.summaries import Row, flag, probability_cells
from aemvc.learn.training_range import TrainingRange


@dataclass
class TaskModel:
    """One task's classifier, fitted on all of its people."""

    classes: list[str]
    class_shares: np.ndarray
    preparation: Preparation
    classifier: AEMVCPlus
    training_range: TrainingRange

    @classmethod
    def fit(cls, task: Task, protocol: Protocol) -> Self:
        preparation = make_preparation(protocol)
        classifier = AEMVCPlus(n_features=protocol.n_features, seed=method_seed(protocol, 0))
        classifier.fit(preparation.fit_transform(task.people, task.y), task.y)
        shares = task.class_sizes / len(task.y)
        return cls(task.classes, shares, preparation, classifier, TrainingRange().fit(task.people))


@dataclass
class Model:
    """`provenance` says how the features were made; it is None for tables of unknown origin."""

    tasks: dict[str, TaskModel]
    columns: tuple[list[str], list[str]]
    provenance: Provenance | None
    aemvc_version: str = __version__

    @classmethod
    def fit(
        cls, people: Dataset, tasks: list[Task], protocol: Protocol, provenance: Provenance | None
    ) -> Self:
        fitted = {task.name: TaskModel.fit(task, protocol) for task in tasks}
        return cls(fitted, people.columns, provenance)

    @property
    def simulated(self) -> bool:
        return is_simulated(self.provenance)

    @property
    def pet_resolution(self) -> str | None:
        return (self.provenance or {}).get("pet_resolution")

    def prediction_rows(self, task: str, people: Dataset) -> Iterator[Row]:
        if not len(people.subjects):
            return
        model = self.tasks[task]
        views = model.preparation.transform(people)
        equal_priors = model.classifier.predict_proba(views)
        predicted = decide(equal_priors, model.class_shares)
        used = model.classifier.views_used(views)
        for person, probabilities in enumerate(at_prevalence(equal_priors, model.class_shares)):
            yield probability_cells(model.classes, probabilities) | {
                "task": task,
                "method": "aemvc-plus",
                "subject": people.subjects[person],
                "predicted": None if used[person] == "none" else model.classes[predicted[person]],
                "has_pet": flag(people.views.has_pet[person]),
                "views_used": used[person],
            }


STORED_CLASSES = (
    *(Model, TaskModel, TrainingRange, Preparation, ConfoundRemover, Design),
    *(ViewScaler, ClippedScaler, ChiSquareSelector),
    *(AEMVCPlus, Mixture, Calibrator, Expert, GaussianKernel, LinearKernel),
)


def load_model(path: Path) -> Model:
    model = store.load(path, STORED_CLASSES)
    if not isinstance(model, Model):
        raise InputError(f"{path} is not a model. Give diagnosis/model.npz.")
    return model
