"""Writing the tables of the diagnosis folder."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from aemvc.learn import summaries
from aemvc.learn.crossval import count_folds, prepare
from aemvc.learn.dataset import Dataset, Task, common_classes, make_task, obstacle, task_names
from aemvc.learn.model import Model
from aemvc.learn.protocol import Protocol
from aemvc.learn.results import Results
from aemvc.learn.selection import best_first
from aemvc.learn.summaries import CLUSTER_COLUMNS, SCORE_COLUMNS, Row, flag
from aemvc.tables import write_tsv

log = logging.getLogger(__name__)

KEYS = ("task", "method", "missing_rate")
METRIC_COLUMNS = (
    *SCORE_COLUMNS,
    *("balanced_accuracy_within_availability", "brier", "calibration_error", "permutation_p"),
    *("positive_class", "n", "n_with_pet", "folds", "repeats"),
)
COMPARISON_COLUMNS = (
    "versus",
    "difference",
    "difference_low",
    "difference_high",
    "p_value",
    "verdict",
)


def selection_rows(task: Task, protocol: Protocol) -> Iterator[Row]:
    """The ranking on all of a task's people. No reported score uses it."""
    selector = prepare(task.people, task.y, protocol).selector_
    views = task.people.views
    for name, view, columns, scores in zip(
        views._fields, views, task.people.columns, selector.scores_, strict=True
    ):
        for rank, column in enumerate([] if np.isnan(view).all() else best_first(scores), 1):
            yield {
                "task": task.name,
                "view": name,
                "feature": columns[column],
                "chi2": scores[column],
                "rank": rank,
                "selected": flag(rank <= protocol.n_features),
            }


def write_selection(path: Path, tasks: Iterable[Task], protocol: Protocol) -> None:
    rows = [row for task in tasks for row in selection_rows(task, protocol)]
    write_tsv(path, ["task", "view", "feature", "chi2", "rank", "selected"], rows)


def availability_rows(task: Task, results: Results) -> Iterator[Row]:
    """Who truly has PET, before any is hidden, and whether that goes with the class."""
    with_pet = np.bincount(task.y, task.people.views.has_pet).astype(int)
    counts = np.array([with_pet, task.class_sizes - with_pet])
    test = stats.fisher_exact if len(task.classes) == 2 else stats.chi2_contingency
    p_value = test(counts).pvalue if counts.any(axis=1).all() else None
    for name, size, count in zip(task.classes, task.class_sizes, with_pet, strict=True):
        yield {
            "diagnosis": name,
            "n": size,
            "n_with_pet": count,
            "share_with_pet": count / size,
            "p_value": p_value,
        }


Summary = Callable[[Task, Results], Iterable[Row]]
TABLES: dict[str, tuple[Summary, Sequence[str]]] = {
    "metrics": (summaries.metric_rows, (*KEYS, *METRIC_COLUMNS)),
    "subgroups": (summaries.subgroup_rows, (*KEYS, "group", "n", *SCORE_COLUMNS)),
    "covariates": (summaries.covariate_rows, ("task", "covariates", "n", *SCORE_COLUMNS)),
    "comparisons": (summaries.comparison_rows, (*KEYS, *COMPARISON_COLUMNS)),
    "clustering": (summaries.clustering_rows, (*KEYS, *CLUSTER_COLUMNS)),
    "confusion": (
        summaries.confusion_rows,
        (*KEYS, "group", "diagnosis", "predicted", "count", "share", "share_low", "share_high"),
    ),
    "calibration": (
        summaries.calibration_rows,
        (*KEYS, "count", "probability", "observed", "observed_low", "observed_high"),
    ),
    "stability": (summaries.stability_rows, ("task", "view", "feature", "share_of_folds")),
    "availability": (
        availability_rows,
        ("task", "diagnosis", "n", "n_with_pet", "share_with_pet", "p_value"),
    ),
}


def write_diagnosis(
    out: Path, people: Dataset, protocol: Protocol, results: dict[str, Results], model: Model
) -> None:
    """Every table but the selection, and summary.json."""
    tasks = supported_tasks(people, protocol)

    def rows(summary: Summary) -> Iterator[Row]:
        for task in tasks:
            keys = {"task": task.name, "missing_rate": float(protocol.missing_rate)}
            yield from (keys | row for row in summary(task, results[task.name]))

    for name, (summary, columns) in TABLES.items():
        write_tsv(out / f"{name}.tsv", columns, rows(summary))
    classes = dict.fromkeys(f"p_{name}" for task in tasks for name in task.classes)
    columns = ["task", "method", "subject", "diagnosis", "predicted", "has_pet", *classes, "fold"]
    write_tsv(
        out / "predictions_by_repeat.tsv", [*columns, "repeat"], rows(summaries.prediction_rows)
    )
    first_repeat = [row for row in rows(summaries.prediction_rows) if row["repeat"] == 1]
    unlabelled = people.take(people.labels == "")
    others = [row for task in model.tasks for row in model.prediction_rows(task, unlabelled)]
    write_tsv(out / "predictions.tsv", columns, first_repeat + others)
    write_summary(out, describe(people, protocol, simulated=model.simulated))


def write_summary(out: Path, summary: dict[str, Any]) -> None:
    (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    for note in summary["notes"]:
        log.info("%s", note)


def holds_summary(folder: Path) -> bool:
    """Whether an evaluation has written its tables into this folder."""
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(summary, dict) and {"simulated", "protocol", "notes"} <= summary.keys()


def supported_tasks(people: Dataset, protocol: Protocol) -> list[Task]:
    tasks = [make_task(people, name) for name in task_names(people)]
    return [task for task in tasks if not obstacle(task, protocol)]


def describe(people: Dataset, protocol: Protocol, *, simulated: bool) -> dict[str, Any]:
    """What was run on whom, and in `notes` everything that was cut short, as sentences."""
    notes = ["The cohort is simulated: its scores say nothing about real people."] * simulated
    notes += people.notes
    if not people.views.has_pet.any():
        notes.append("Nobody has PET, so the first view is used alone.")
    elif people.views.has_pet.all() and not protocol.missing_rate:
        notes.append("Everybody has PET, so there is nothing to complete.")
    if rare := set(people.labels) - {"", *common_classes(people)}:
        notes.append(f"Classes of one person, who is left out: {', '.join(sorted(rare))}.")
    tasks = []
    for name in task_names(people):
        task = make_task(people, name)
        reason = obstacle(task, protocol)
        folds = None if reason else count_folds(task, protocol)
        if reason:
            notes.append(f"{name} is skipped: {reason}.")
        elif protocol.validation == "stratified" and count_folds(task, protocol) < protocol.folds:
            notes.append(f"{name} has {folds} folds, the size of its smallest class.")
        sizes = dict(zip(task.classes, task.class_sizes.tolist(), strict=True))
        tasks.append({"task": name, "class_sizes": sizes, "folds": folds, "skipped": reason})
    summary = {"simulated": simulated, "protocol": asdict(protocol), "tasks": tasks}
    return summary | {"repeats_left_out": people.repeats, "notes": notes}
