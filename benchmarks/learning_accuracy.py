"""Compare all methods on public two-view tables, at half of the second view missing.

    python benchmarks/learning_accuracy.py TABLES

TABLES holds one folder per data set, each with view1.csv, view2.csv and labels.csv. Every seed
draws at most 360 people, new folds and new hidden rows. The methods were designed on seeds 0 to 5.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from aemvc.learn.crossval import cross_validate, shuffled
from aemvc.learn.dataset import Dataset, Task, make_task
from aemvc.learn.loading import load_dataset
from aemvc.learn.protocol import RIVALS, Protocol
from aemvc.learn.results import Results, repeat_score
from aemvc.learn.summaries import metric_rows

PEOPLE = 360
MAIN = ("aemvc-plus", "aemvc", "impute-logistic", "mri-only")
NEED_FILL = tuple(name for name in RIVALS if name not in ("mciv", "imvwl"))


def draw(people: Dataset, seed: int) -> Task:
    chosen = np.random.default_rng(seed).permutation(len(people.subjects))[:PEOPLE]
    return make_task(people.take(np.sort(chosen)), "all")


def variants(protocol: Protocol) -> Iterator[tuple[str, Protocol]]:
    """The protocol, and the two changes that could help a rival."""
    yield "", protocol
    if rivals := tuple(name for name in protocol.methods if name in NEED_FILL):
        yield ", mean fill", replace(protocol, methods=rivals, fill="mean")
        yield ", all features", replace(protocol, methods=("impute-logistic",), n_features=1000)


def compare(tables: dict[str, Dataset], protocol: Protocol, seeds: range) -> None:
    scores: dict[str, dict[str, list[dict]]] = {}
    for table, people in tables.items():
        for seed in seeds:
            task = draw(people, seed)
            for suffix, variant in variants(replace(protocol, seed=seed)):
                results = Results(table, [cross_validate(task, variant, 0)])
                for row in metric_rows(task, results):
                    scores.setdefault(row["method"] + suffix, {}).setdefault(table, []).append(row)

    def points(method: str, name: str = "balanced_accuracy") -> np.ndarray:
        return 100 * np.array([[row[name] for row in rows] for rows in scores[method].values()])

    print("Balanced accuracy; then aemvc-plus's lead, with a 95% paired interval over seeds")
    print("| Method |", " | ".join(tables), "| Mean | Lead |")
    for method in sorted(scores, key=lambda name: -points(name).mean()):
        cells = [f"{value:.1f}" for value in (*points(method).mean(axis=1), points(method).mean())]
        gaps = points("aemvc-plus") - points(method)
        print(f"| {method} |", " | ".join(cells), f"| {interval(gaps.mean(axis=0))} |")
    for method in MAIN[1:]:
        if method in scores:
            gaps = points("aemvc-plus") - points(method)
            print(f"Lead over {method} by table:", "; ".join(map(interval, gaps)))
    for name in ("accuracy", "brier", "calibration_error"):
        for method in (method for method in MAIN if method in scores):
            print(f"{name} of {method}:", points(method, name).mean(axis=1).round(1))


def interval(values: np.ndarray) -> str:
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{values.mean():+.1f} ({values.mean() - reach:+.1f} to {values.mean() + reach:+.1f})"


def availability_trap(tables: dict[str, Dataset], protocol: Protocol, seeds: range) -> None:
    """Shuffled labels, and the second view missing for 80% of one class and 20% of the other."""
    methods = ("aemvc-plus", "aemvc", "impute-logistic", "availability")
    for table, people in tables.items():
        if len(set(people.labels)) != 2:
            continue
        scores = []
        for seed in seeds:
            settings = replace(protocol, methods=methods, missing_rate=0.0, seed=seed)
            task = shuffled(draw(people, seed), settings, 0)
            hidden = np.random.default_rng([seed, 1]).random(len(task.y)) < np.where(
                task.y, 0.2, 0.8
            )
            task = task._replace(
                people=replace(task.people, views=task.people.views.without_pet(hidden))
            )
            repeat = cross_validate(task, settings, 0)
            scores.append([repeat_score(task.y, repeat, method).value for method in methods])
        for method, values in zip(methods, np.transpose(scores), strict=True):
            print(f"{table}, {method}: mean {values.mean():.3f}, highest {values.max():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110), metavar=("START", "STOP"))
    parser.add_argument("--missing-rate", type=float, default=0.5)
    parser.add_argument("--methods", nargs="+", default=(*MAIN, *RIVALS))
    parser.add_argument(
        "--trap", action="store_true", help=availability_trap.__doc__.replace("%", "%%")
    )
    args = parser.parse_args()
    tables = {
        folder.name: load_dataset(folder / "view1.csv", folder / "view2.csv", folder / "labels.csv")
        for folder in sorted(args.tables.iterdir())
    }
    methods = ("aemvc-plus", *args.methods)
    protocol = Protocol(methods=methods, folds=5, missing_rate=args.missing_rate)
    with threadpool_limits(1):
        (availability_trap if args.trap else compare)(tables, protocol, range(*args.seeds))


if __name__ == "__main__":
    main()
